"""Parquet files, as text like any other table, so that one set of rules reads the values."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from botsieve.errors import BotsieveError
from botsieve.ingest.formats.batches import Batch, column_names
from botsieve.ingest.sources.files import open_whole

_BATCH_ROWS = 200_000


def read_parquet(path: Path) -> Iterator[Batch]:
    """A row's number, counted from 1, stands in for its line."""
    try:
        with open_whole(path) as content, pq.ParquetFile(content) as file:
            names = column_names(file.schema_arrow.names)
            done = 0
            for rows in file.iter_batches(_BATCH_ROWS):
                cells = pa.table([as_text(column) for column in rows.columns], names=names)
                lines = done + 1 + np.arange(len(rows))
                done += len(rows)
                yield Batch(cells, lines, done / file.metadata.num_rows)
    except (pa.ArrowException, OSError) as error:
        raise BotsieveError(
            f"It is not a whole Parquet file ({error}). Copy or export it again."
        ) from error


def as_text(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_timestamp(kind):
        text = column.cast(pa.timestamp(kind.unit)).cast(pa.timestamp("us"), safe=False)
        return pc.binary_join_element_wise(text.cast(pa.string()), "Z" if kind.tz else "", "")
    if pa.types.is_floating(kind):
        # pandas turns whole-number ids into floats when one is missing.
        whole = pc.and_(pc.equal(column, pc.floor(column)), pc.less(pc.abs(column), 2.0**53))
        digits = column.cast(pa.int64(), safe=False).cast(pa.string())
        return pc.if_else(whole, digits, column.cast(pa.string()))
    try:
        return column.cast(pa.string())
    except pa.ArrowException:
        maps = "lossy" if pa.types.is_map(kind) else None
        values = column.to_pylist(maps_as_pydicts=maps)
        return pa.array([value_as_text(value) for value in values], pa.string())


def value_as_text(value: object) -> str | None:
    if isinstance(value, dict | list):
        return json.dumps(value, default=str)
    if isinstance(value, bytes):
        return value.hex()
    return None if value is None else str(value)
