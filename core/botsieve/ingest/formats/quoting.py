"""Tell the rows of delimited text from its lines, where quotation marks make the two differ.

Arrow numbers rows and not lines, and lets one stray quotation mark swallow all the lines up to
the next. So the lines that leave a quotation open are looked at before Arrow gets them.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.formats.batches import Unreadable
from botsieve.ingest.sources.files import Block

_MAX_LINES_IN_ROW = 200
_OPENED = ' *"(?:[^"]|"")*'


@dataclass(frozen=True)
class WholeRows:
    """Text in which every quotation is closed."""

    content: bytes
    lines: npt.NDArray[np.int64]
    """The line on which each row begins."""
    share_read: float
    unclosed: list[Unreadable]
    """The lines that were taken out."""


def whole_rows(blocks: Iterable[Block], delimiter: str, width: int) -> Iterator[WholeRows]:
    """A row that runs over the end of a block comes with the next."""
    rest = None
    for block in blocks:
        if rest:
            block = Block(rest.content + block.content, rest.first_line, block.share_read)
        rows, rest = _cut(block, delimiter, width, is_last=False)
        yield rows
    if rest:
        yield _cut(rest, delimiter, width, is_last=True)[0]


def _cut(
    block: Block, delimiter: str, width: int, *, is_last: bool
) -> tuple[WholeRows, Block | None]:
    numbers = block.first_line + np.arange(block.line_count)
    if not (open_lines := _open_lines(block, delimiter)):
        return WholeRows(block.content, numbers, block.share_read, []), None

    lines, unclosed, rest = block.lines(), [], None
    begins_row, kept = np.ones((2, len(lines)), bool)
    for index in open_lines:
        if not begins_row[index]:
            continue
        following = lines[index : index + _MAX_LINES_IN_ROW]
        if count := _lines_in_row(following, delimiter, width):
            begins_row[index + 1 : index + count] = False
        elif is_last or len(following) == _MAX_LINES_IN_ROW:
            cause = "A quotation mark is opened and not closed"
            unclosed.append(Unreadable(block.first_line + index, cause, lines[index]))
            kept[index] = False
        else:
            rest = Block(_joined(following), block.first_line + index, block.share_read)
            kept[index:] = False
            break
    content = _joined(lines[index] for index in np.flatnonzero(kept).tolist())
    return WholeRows(content, numbers[begins_row & kept], block.share_read, unclosed), rest


def _open_lines(block: Block, delimiter: str) -> list[int]:
    """The indices of the lines that end inside a quotation, if they begin a row."""
    if b'"' not in block.content:
        return []
    cell = (
        f'(?:{_OPENED}"(?:[^"{delimiter}][^{delimiter}]*)?| *(?:[^ "{delimiter}][^{delimiter}]*)?)'
    )
    lines = pc.split_pattern(pa.array([block.content], pa.binary()), "\n").values
    is_open = pc.match_substring_regex(lines, f"^(?:{cell}[{delimiter}])*{_OPENED}$")
    return np.flatnonzero(is_open).tolist()


def _lines_in_row(lines: list[str], delimiter: str, width: int) -> int | None:
    """How many of the lines the first row takes. None if its quotation marks are stray ones."""
    cell = f'(?:{_OPENED}+"| *+(?!")[^{delimiter}\\n]*+)'
    row = re.match(f"{cell}(?:[{delimiter}]{cell})*+\\n", "\n".join(lines) + "\n")
    if not row:
        return None
    count = row[0].count("\n")
    # Two stray marks can make one cell of what are whole rows.
    are_whole_rows = all(line.count(delimiter) >= width - 1 > 0 for line in lines[:count])
    return None if are_whole_rows else count


def _joined(lines: Iterable[str]) -> bytes:
    return "\n".join([*lines, ""]).encode()
