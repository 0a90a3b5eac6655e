"""A simulated world as files, one for each month."""

from collections.abc import Iterable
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
from botsieve.simulate.world import World

Format = Literal["parquet", "csv"]


def write_world(
    world: World,
    folder: Path,
    *,
    truth: bool = False,
    format: Format = "parquet",
    progress: Progress = silent,
) -> list[Path]:
    """Write `clicks-YYYY-MM` files into the folder, and return their paths.

    The click files never hold the truth. With `truth`, it goes into `truth-YYYY-MM` files beside
    them, by `click_id`.
    """
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    for done, (month, chunks) in enumerate(groupby(simulate_clicks(world), key=_month_of)):
        progress(done / world.months, f"Simulating {month}")
        written += _write_month(chunks, folder, month, format, truth)
    return written


def _month_of(chunk: pd.DataFrame) -> str:
    return f"{chunk['tidpunkt'].iloc[0]:%Y-%m}"


def _write_month(
    chunks: Iterable[pd.DataFrame], folder: Path, month: str, format: Format, truth: bool
) -> list[Path]:
    writers: dict[Path, Any] = {}
    with ExitStack() as stack:
        for chunk in chunks:
            parts = {"clicks": chunk.drop(columns=TRUTH_COLUMNS)}
            if truth:
                parts["truth"] = chunk[["click_id", *TRUTH_COLUMNS]]
            for name, part in parts.items():
                path = folder / f"{name}-{month}.{format}"
                table = _as_table(part, format)
                if path not in writers:
                    writers[path] = stack.enter_context(_open_writer(path, table.schema, format))
                writers[path].write_table(table)
    return list(writers)


def _as_table(frame: pd.DataFrame, format: Format) -> pa.Table:
    if format == "csv" and "tidpunkt" in frame:
        frame = frame.assign(tidpunkt=frame["tidpunkt"].dt.as_unit("s"))
    return pa.Table.from_pandas(frame, preserve_index=False)


def _open_writer(path: Path, schema: pa.Schema, format: Format) -> Any:
    if format == "csv":
        return pyarrow.csv.CSVWriter(str(path), schema)
    # Ids and times only rise, so their differences take a fraction of a dictionary's room.
    rising = {"click_id", "tidpunkt"} & set(schema.names)
    return pyarrow.parquet.ParquetWriter(
        path,
        schema,
        compression="zstd",
        use_dictionary=[name for name in schema.names if name not in rising],
        column_encoding=dict.fromkeys(rising, "DELTA_BINARY_PACKED"),
    )
