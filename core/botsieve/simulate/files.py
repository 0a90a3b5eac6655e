"""A simulated world as files, one for each log and month."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from botsieve.progress import Progress, silent
from botsieve.simulate.clicks import TRUTH_COLUMNS, simulate_clicks
from botsieve.simulate.orders import simulate_orders
from botsieve.simulate.requests import simulate_requests
from botsieve.simulate.world import World

Format = Literal["parquet", "csv"]

_RISING_COLUMNS = {"click_id", "tidpunkt", "time"}


def write_world(
    world: World,
    folder: Path,
    *,
    truth: bool = False,
    format: Format = "parquet",
    progress: Progress = silent,
) -> list[Path]:
    """Write `clicks-YYYY-MM` files, and `requests-` or `orders-` with app users or partners.

    The logs never hold the truth. With `truth`, that of the clicks goes into `truth-YYYY-MM` files
    beside them, by `click_id`. Files of the same names are replaced. Returns the paths written.
    """
    folder.mkdir(parents=True, exist_ok=True)
    written: list[Path] = []
    for month, parts in groupby(_parts(world, truth), key=lambda part: part[0]):
        progress(min(len(written) / _file_count(world, truth), 1), f"Simulating {month}")
        writers: dict[Path, Any] = {}
        with ExitStack() as stack:
            for _, log, frame in parts:
                path = folder / f"{log}-{month}.{format}"
                table = _as_table(frame, format)
                if path not in writers:
                    writers[path] = stack.enter_context(_open_writer(path, table.schema, format))
                writers[path].write_table(table)
        written += writers
    return written


def _file_count(world: World, truth: bool) -> int:
    return world.months * (1 + truth + bool(world.app_users) + world.partners)


def _parts(world: World, truth: bool) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Yield a month, a log's name and the next rows of that file."""
    chunks, waiting = [], list[pd.DataFrame]()
    for chunk in simulate_clicks(world):
        month = f"{chunk['tidpunkt'].iloc[0]:%Y-%m}"
        yield month, "clicks", chunk.drop(columns=TRUTH_COLUMNS)
        if truth:
            yield month, "truth", chunk[["click_id", *TRUTH_COLUMNS]]
        if world.partners:  # an order that comes after the last click is not known yet
            orders = pd.concat([*waiting, simulate_orders(world, chunk)])
            due = orders["time"] <= chunk["tidpunkt"].iloc[-1]
            yield month, "orders", orders[due].sort_values("time", kind="stable")
            waiting = [orders[~due]]
        if world.app_users:  # those who are paid to click do so on the partner's page
            chunks.append(chunk[chunk["true_kind"] != "paid_click"])
    if world.app_users:
        clicks = pd.concat(chunks, ignore_index=True)
        requests = simulate_requests(clicks, world.seed, world.app_users)
        for period, rows in requests.groupby(requests["time"].dt.strftime("%Y-%m")):
            yield str(period), "requests", rows.loc[:, ~rows.columns.str.startswith("true_")]


def _as_table(frame: pd.DataFrame, format: Format) -> pa.Table:
    if format == "csv":
        # Whole seconds, where Arrow would print six decimals.
        times = frame.select_dtypes("datetimetz").columns
        frame = frame.assign(**{name: frame[name].dt.as_unit("s") for name in times})
    return pa.Table.from_pandas(frame, preserve_index=False)


def _open_writer(path: Path, schema: pa.Schema, format: Format) -> Any:
    if format == "csv":
        return pyarrow.csv.CSVWriter(str(path), schema)
    # Ids and times only rise, so their differences take a fraction of a dictionary's room.
    rising = _RISING_COLUMNS & set(schema.names)
    return pyarrow.parquet.ParquetWriter(
        path,
        schema,
        compression="zstd",
        compression_level=9,
        use_dictionary=[name for name in schema.names if name not in rising],
        column_encoding=dict.fromkeys(rising, "DELTA_BINARY_PACKED"),
    )
