"""A week's requests in batches of whole users, so that memory does not grow with the week."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection

from botsieve.workspace import Period
from botsieve.workspace.storage.catalogue import literal

BATCH_REQUESTS = 500_000
POSITIONS = ("lat", "lon", "place_lat", "place_lon")
PARAMETERS = "STRUCT(key VARCHAR, value VARCHAR)[]"

_OPTIONAL_COLUMNS = {
    **dict.fromkeys(POSITIONS, "DOUBLE"),
    **dict.fromkeys(("url", "method", "request_type", "action", "referrer"), "VARCHAR"),
    **dict.fromkeys(("topic", "place_id", "ip", "country"), "VARCHAR"),
    "status": "SMALLINT",
    "hosting": "BOOLEAN",
    "params": PARAMETERS,
}


def user_batches(
    cursor: DuckDBPyConnection, week: Period, batches: int | None = None
) -> Iterator[pa.Table]:
    """The week's rows of the cursor's `requests`, with all of a user's rows in one batch.

    Only `user_id` and `time` must be there. In a batch, `time_s` counts from the week's start.
    Where the cursor has only some of the week's batches, give the number of all `batches`.
    """
    batches = batches or math.ceil(request_count(cursor, week) / BATCH_REQUESTS)
    if batches <= 1:
        yield cursor.sql(_slim_rows(cursor), params=week.bounds).to_arrow_table()
    else:
        # Dealt out in one pass: a pass for each batch would take the square of the week's size.
        with TemporaryDirectory(prefix="botsieve-") as folder:
            cursor.execute(
                f"""
                COPY (SELECT *, hash(user_id) % {batches} AS batch FROM ({_slim_rows(cursor)}))
                TO {literal(folder)} (FORMAT parquet, PARTITION_BY batch)
                """,
                week.bounds,
            )
            for batch in sorted(Path(folder).iterdir()):
                files = [str(file) for file in batch.iterdir()]
                yield cursor.read_parquet(files, hive_partitioning=False).to_arrow_table()


def some_users(cursor: DuckDBPyConnection, week: Period, requests: int) -> pa.Table:
    """One batch of about that many requests, by users chosen without regard to what they do."""
    share = min(1, requests / max(1, request_count(cursor, week)))
    chosen = f"{_slim_rows(cursor)} AND hash(user_id) / 2 ** 64 <= {share}"
    return cursor.sql(chosen, params=week.bounds).to_arrow_table()


def request_count(cursor: DuckDBPyConnection, week: Period) -> int:
    counted = "SELECT count(*) FROM requests WHERE time >= $start AND time < $end"
    return int(cursor.execute(counted, week.bounds).fetchall()[0][0])


def joined_batch(cursor: DuckDBPyConnection, week: Period, members: pd.DataFrame) -> pa.Table:
    """A batch of the members' requests, each under its `group_id` in place of its `user_id`."""
    joined = f"""
        SELECT * EXCLUDE (group_id) REPLACE (group_id AS user_id)
        FROM ({_slim_rows(cursor)}) JOIN members USING (user_id)
    """
    return cursor.register("members", members).sql(joined, params=week.bounds).to_arrow_table()


def column_or_null(cursor: DuckDBPyConnection) -> Callable[[str], str]:
    """Gives SQL for a column of the cursor's `requests`, which may lack it."""
    present = {name for name, *_ in cursor.execute("DESCRIBE requests").fetchall()}
    return lambda name: name if name in present else "NULL"


def _slim_rows(cursor: DuckDBPyConnection) -> str:
    """Long texts are only ever compared with each other, so their hashes will do."""
    column = column_or_null(cursor)
    columns = [f"{column(name)}::{kind} AS {name}" for name, kind in _OPTIONAL_COLUMNS.items()]
    return f"""
        SELECT * EXCLUDE (time, referrer) REPLACE (
                if(url IS NULL, NULL, hash(url)) AS url,
                list_transform(params, lambda p: {{key: p.key, value: hash(p.value)}}) AS params
            ),
            (epoch_us(time) - epoch_us($start::TIMESTAMP)) / 1e6 AS time_s,
            referrer IS NOT NULL AS referred
        FROM (SELECT user_id::VARCHAR AS user_id, time, {", ".join(columns)} FROM requests)
        WHERE time >= $start AND time < $end
    """
