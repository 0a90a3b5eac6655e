"""Rows from a database or a frame, written out as a table of text to be read like any file."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from botsieve.ingest.formats.batches import column_names
from botsieve.ingest.formats.parquet import as_text, value_as_text

_FRAME_ROWS = 200_000


def spool(path: Path, header: Iterable[object], batches: Iterable[Sequence[Any]]) -> Path:
    """Each batch is a sequence of columns."""
    schema = pa.schema(dict.fromkeys(column_names(map(str, header)), pa.string()))
    with pq.ParquetWriter(path, schema) as writer:
        for columns in batches:
            writer.write_table(pa.table(list(map(_texts, columns)), schema=schema))
    return path


def spool_frame(path: Path, frame: pd.DataFrame) -> Path:
    """An index that has a name counts as a column."""
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    pieces = (
        frame.iloc[start : start + _FRAME_ROWS] for start in range(0, len(frame), _FRAME_ROWS)
    )
    return spool(path, frame.columns, ([column for _, column in each.items()] for each in pieces))


def _texts(values: Any) -> pa.Array:
    try:
        typed = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # of several kinds, or of one that Arrow lacks
        present = pd.Series(list(values), dtype=object).notna()
        cells = zip(values, present, strict=True)
        return pa.array([value_as_text(v) if there else None for v, there in cells], pa.string())
    if pa.types.is_duration(typed.type):  # how MySQL gives a time of day
        clock = typed.cast(pa.duration("us"), safe=False).to_pylist()
        return pa.array(
            [str(each) if isinstance(each, timedelta) else None for each in clock], "str"
        )
    return as_text(typed.dictionary_decode() if isinstance(typed, pa.DictionaryArray) else typed)
