"""CSV and its relatives.

Arrow reads a block in which every line is one whole row, which is nearly every block.
Any other goes row by row through `csv`, so that a fault costs one line and has a number.
"""

import csv
import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from botsieve.ingest import limits
from botsieve.ingest.formats.batches import Batch, Recogniser, Unreadable, text_table
from botsieve.ingest.formats.headers import ROWS_SEARCHED, Header, find_header
from botsieve.ingest.sources.files import Block

_DELIMITERS = ",;\t|"
_MAX_LINES_IN_ROW = 200

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES + 1))


def read_delimited(blocks: Iterable[Block], recognises: Recogniser) -> Iterator[Batch]:
    blocks = iter(blocks)
    first = next(blocks)
    delimiter, header, header_lines = _find_layout(first, recognises)
    body = first.content.split(b"\n", header_lines)[-1]
    first = Block(body, first.first_line + header_lines, first.share_read)

    # A quoted cell may run over a block's end. Its lines then wait for the next block.
    waiting: list[str] = []
    next_line = first.first_line
    for block in itertools.chain([first], blocks):
        batch = None if waiting else _read_regular(block, delimiter, header)
        if batch is None:
            lines = waiting + block.lines()
            first_line = block.first_line - len(waiting)
            batch, used = _read_rows(lines, first_line, delimiter, header, block.share_read)
            waiting, next_line = lines[used:], first_line + used
        yield batch
    if waiting:
        yield _read_rows(waiting, next_line, delimiter, header, 1.0, at_end=True)[0]


def _find_layout(block: Block, recognises: Recogniser) -> tuple[str, Header, int]:
    """The delimiter, the header, and the number of lines before the data."""
    lines = [line.decode() for line in block.content.split(b"\n", ROWS_SEARCHED)[:-1]]
    layouts = []
    for delimiter in _DELIMITERS:
        rows, ends = [], [0]
        while ends[-1] < len(lines):
            cells, taken = _split_row(lines, ends[-1], delimiter)
            rows.append(cells or [])
            ends.append(ends[-1] + taken)
        header = find_header(rows, recognises)
        fitting = sum(len(row) == len(header.names) > 1 for row in rows)
        merit = (header.recognised, fitting, len(header.names))
        layouts.append((merit, (delimiter, header, ends[header.rows_before_data])))
    return max(layouts, key=lambda layout: layout[0])[1]


def _read_regular(block: Block, delimiter: str, header: Header) -> Batch | None:
    content = block.content
    last_line = content[content.rfind(b"\n", 0, -1) + 1 : -1].decode()
    if _split_line(last_line, delimiter) is None:
        return None
    try:
        cells = pyarrow.csv.read_csv(
            pa.py_buffer(content),
            pyarrow.csv.ReadOptions(column_names=header.names, use_threads=False, block_size=2**21),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(header.names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    # Arrow takes a quotation mark after a space for part of the text.
    padded = (pc.any(pc.starts_with(column, ' "')).as_py() for column in cells.columns)
    if len(cells) != block.line_count or (b'"' in content and any(padded)):
        return None
    return Batch(cells, block.first_line + np.arange(len(cells)), block.share_read)


def _read_rows(
    lines: Sequence[str],
    first_line: int,
    delimiter: str,
    header: Header,
    share_read: float,
    *,
    at_end: bool = False,
) -> tuple[Batch, int]:
    """The rows in `lines`, and how many of the lines they account for."""
    width = len(header.names)
    rows, numbers, unreadable = [], [], []
    index = 0
    while index < len(lines):
        cells, taken = _split_row(lines, index, delimiter)
        if cells is None and not at_end and len(lines) - index < _MAX_LINES_IN_ROW:
            break
        line = first_line + index
        if cells is None or _swallows_rows(lines[index : index + taken], delimiter, width):
            cause = "A quotation mark is opened and not closed"
            unreadable.append(Unreadable(line, cause, lines[index]))
            taken = 1
        elif len(cells) in header.widths and not "".join(cells[width:]).strip():
            rows.append((cells + [""] * width)[:width])
            numbers.append(line)
        elif "".join(cells).strip():
            cause = f"The row does not fit the header: {len(cells)} columns, not {width}"
            unreadable.append(Unreadable(line, cause, "\n".join(lines[index : index + taken])))
        index += taken
    table = text_table(header.names, rows)
    return Batch(table, np.array(numbers, np.int64), share_read, unreadable), index


def _split_line(line: str, delimiter: str) -> list[str] | None:
    """One line's cells, or None if it ends inside quotes."""
    if '"' not in line:
        return line.split(delimiter)
    cells = next(csv.reader([line + "\n"], delimiter=delimiter, skipinitialspace=True))
    return None if cells[-1].endswith("\n") else cells


def _split_row(lines: Sequence[str], index: int, delimiter: str) -> tuple[list[str] | None, int]:
    """The cells of the row that starts at `index`, and the number of lines that it takes."""
    if (cells := _split_line(lines[index], delimiter)) is not None:
        return cells, 1
    following = (line + "\n" for line in lines[index : index + _MAX_LINES_IN_ROW])
    reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return None, 1


def _swallows_rows(lines: Sequence[str], delimiter: str, width: int) -> bool:
    """Whether two stray quotation marks have made one cell of what are whole rows."""
    return len(lines) > 1 and all(line.count(delimiter) >= width - 1 > 0 for line in lines)
