"""The few operations on Arrow columns that Arrow lacks.

Most text in a log repeats. Such a column is kept coded, as a dictionary and indices into it, so
that work on it costs by the distinct value and not by the row.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

Column = Any  # pa.Array or pa.ChunkedArray; pyarrow ships no types.


def whole(column: Column) -> pa.Array:
    """In one piece, copied only if it is in several."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def coded(column: Column) -> pa.DictionaryArray:
    return whole(column.dictionary_encode())


def plain(column: Column) -> Column:
    is_coded = pa.types.is_dictionary(column.type)
    return column.cast(column.type.value_type) if is_coded else column


def recode(column: Column, change: Callable[[pa.Array], Column]) -> pa.DictionaryArray:
    """Apply a function of whole columns to the distinct values only."""
    old = coded(column)
    return coded(change(old.dictionary)).take(old.indices)


def map_distinct(column: Column, function: Callable[[Any], Any], kind: Any = None) -> pa.Array:
    """Apply `function` to every value that is not null. The result is text unless `kind` says."""
    encoded = coded(column)
    results = [function(value) for value in encoded.dictionary.to_pylist()]
    return pa.array(results, kind or pa.string()).take(encoded.indices)


def first_of(column: Column, fallback: Callable[[], Column]) -> Column:
    """The column, with its gaps filled from a fallback that is made only if there are any."""
    if not column.null_count and len(column):
        return column
    other = fallback()
    if column.null_count == len(column):
        return other
    return column if other.null_count == len(other) else pc.coalesce(plain(column), plain(other))


def only(condition: Column, column: Column) -> Column:
    """The column where the condition holds, and null elsewhere."""
    return pc.if_else(condition, column, pa.scalar(None, column.type))


def tally(column: Column) -> Counter[str]:
    """How often each text occurs, the commonest first."""
    counts = pc.value_counts(column.drop_null()).to_pylist()
    return Counter(dict(sorted(((c["values"], c["counts"]) for c in counts), key=lambda c: -c[1])))


def may_contain(texts: pa.Array, *characters: str) -> bool:
    """False only if no text has any of the characters. One scan of the bytes, so very cheap."""
    buffer = texts.buffers()[2]
    content = b"" if buffer is None else buffer.to_pybytes()
    return any(character.encode()[0] in content for character in characters)
