"""The signals of a week's users, in logs that have no coordinates to judge them by."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection

from botsieve.behaviour.facts import LINE_COLUMNS, VISITOR
from botsieve.behaviour.visitors import Visitors
from botsieve.workspace import Period

_NEEDED = {*(name.strip() for name in LINE_COLUMNS.split(",")), "lat", "place_lat"}
_WEB_IMPORTS = """
    SELECT coalesce(import_id, 0) AS import_id FROM requests WHERE time >= $start AND time < $end
    GROUP BY ALL HAVING count(url) > 0 AND count(ip) > 0 AND count(user_agent) + count(referrer) > 0
        AND count(lat) + count(place_lat) < 0.01 * count(*)
"""


@dataclass(frozen=True)
class _Cursor:
    cursor: DuckDBPyConnection

    def arrow(self, sql: str, /, **arguments: Any) -> pa.Table:
        return self.cursor.sql(sql, params=arguments).to_arrow_table()


def signals_of_users(cursor: DuckDBPyConnection, week: Period) -> pd.DataFrame | None:
    """By user: the weights of the visitor that made most of its requests, and that one's `label`.

    None where the cursor's `requests` are no server's log, or lack any of the stored columns.
    """
    tables = _Cursor(cursor)
    if not set(tables.arrow("FROM requests LIMIT 0").column_names) >= _NEEDED:
        return None
    if not (imports := tables.arrow(_WEB_IMPORTS, **week.bounds)["import_id"].to_pylist()):
        return None
    lines = f"""
        FROM requests
        WHERE time >= $start AND time < $end AND url IS NOT NULL
            AND coalesce(import_id, 0) IN {imports}
    """
    visitors = Visitors.of(tables, lines, **week.bounds)
    pairs = tables.arrow(
        f"""
        SELECT user_id, {VISITOR} AS visitor FROM ({lines})
        GROUP BY ALL ORDER BY count(*) DESC, visitor
        """,
        **week.bounds,
    ).to_pandas()
    judged = pairs.join(visitors.weights.assign(label=visitors.labels), on="visitor", how="inner")
    return judged.drop_duplicates("user_id").drop(columns="visitor").set_index("user_id")
