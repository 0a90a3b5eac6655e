"""The few operations on Arrow columns that Arrow lacks."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

Column = Any  # pa.Array or pa.ChunkedArray; pyarrow ships no types.


def map_distinct(column: Column, function: Callable[[Any], Any], kind: Any = None) -> pa.Array:
    """Apply `function` to every value that is not null. The result is text unless `kind` says."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    encoded = column.dictionary_encode()
    results = [function(value) for value in encoded.dictionary.to_pylist()]
    return pa.array(results, kind or pa.string()).take(encoded.indices)


def only(condition: Column, column: Column) -> Column:
    """The column where the condition holds, and null elsewhere."""
    return pc.if_else(condition, column, pa.scalar(None, column.type))


def may_contain(texts: pa.Array, *characters: str) -> bool:
    """False only if no text has any of the characters. One scan of the bytes, so very cheap."""
    buffer = texts.buffers()[2]
    content = b"" if buffer is None else buffer.to_pybytes()
    return any(character.encode()[0] in content for character in characters)
