"""A workspace may hold only an extract: the flagged sources of logs that a cluster has scored.

Whatever counts, compares with or learns from ordinary traffic would be wrong there. `ACTIONS`
says what that is, and `Workspace.require` refuses it.
"""

import pandas as pd

from botsieve.workspace.queries import Queries
from botsieve.workspace.snapshot import Snapshot


def holds_extract(catalogue: Queries) -> bool:
    return bool(catalogue.parts("log_totals"))


def extracted_from(snapshot: Snapshot) -> dict[str, int]:
    """How many clicks and requests the logs had. Empty for an ordinary workspace."""
    totals = "SELECT table_name, sum(rows) FROM log_totals GROUP BY ALL ORDER BY ALL"
    return dict(snapshot.rows(totals)) if holds_extract(snapshot) else {}


def extract_note(snapshot: Snapshot) -> str:
    """Such as "An extract: 412 of 50,000 clicks". Empty for an ordinary workspace."""
    totals = extracted_from(snapshot)
    shares = [f"{snapshot.count(table):,} of {rows:,} {table}" for table, rows in totals.items()]
    return f"An extract: {' and '.join(shares)}" if shares else ""


def daily_totals(snapshot: Snapshot, table: str) -> pd.DataFrame:
    """Each local `day`, with the rows that the logs had (`scored`) and the extract has (`kept`)."""
    return snapshot.frame(
        f"""
        WITH kept AS (SELECT local(time)::DATE AS day, count(*) AS kept FROM {table} GROUP BY day),
        scored AS (
            SELECT local(time)::DATE AS day, rows AS scored FROM log_totals
            WHERE table_name = $table
        )
        SELECT day, scored, coalesce(kept, 0) AS kept FROM scored LEFT JOIN kept USING (day)
        ORDER BY day
        """,
        table=table,
    )
