"""Find a table's header among the titles and blank rows that people put above it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from botsieve.ingest.formats.batches import Recogniser, column_names

ROWS_SEARCHED = 100
_DATA = re.compile(r"\s*(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([ T.]\d.*)?|\d{9,}(\.\d+)?)\s*")


@dataclass(frozen=True)
class Header:
    names: list[str]
    rows_before_data: int
    recognised: int
    widths: Collection[int]
    """Those of a whole row. Empty cells at the end may be left off, or added to every row."""


def find_header(rows: Sequence[Sequence[str]], recognises: Recogniser) -> Header:
    """Take the row with the most known names, or else the first that fills the table's width.

    A table whose first full row holds a date or an address has no header. Its columns
    are named by position, so that the user can map them and lose no row.
    """
    known = [sum(map(recognises, row)) for row in rows]
    index = known.index(max(known))
    if known[index] < 2:
        filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
        usual = Counter(count for count in filled if count).most_common(1) or [(0, 0)]
        index = next(i for i, count in enumerate(filled) if count >= min(usual[0][0], 3))
        if any(map(_DATA.fullmatch, rows[index])):
            return Header(column_names([""] * len(rows[index])), index, 0, [len(rows[index])])
    row = rows[index]
    named_width = max((i for i, cell in enumerate(row, 1) if cell.strip()), default=0)
    below = Counter(len(cells) for cells in rows[index + 1 :] if len(cells) >= named_width)
    widths = {*range(named_width, len(row) + 1), *dict(below.most_common(1))}
    return Header(column_names(row), index + 1, known[index], widths)
