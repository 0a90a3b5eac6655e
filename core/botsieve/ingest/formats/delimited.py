"""CSV and its relatives. CleverCSV finds the delimiter, and Arrow splits the rows into cells."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator

import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.csv

from botsieve.ingest import limits
from botsieve.ingest.formats.batches import Batch, Recogniser, Unreadable, text_table
from botsieve.ingest.formats.headers import ROWS_SEARCHED, Header, find_header
from botsieve.ingest.formats.quoting import WholeRows, whole_rows
from botsieve.ingest.sources.files import Block

_DELIMITERS = ",;\t|"
_SNIFFED_CHARACTERS = 50_000


def read_delimited(blocks: Iterable[Block], recognises: Recogniser) -> Iterator[Batch]:
    blocks = iter(blocks)
    first = next(blocks)
    top_lines = first.content.split(b"\n", ROWS_SEARCHED)[:-1]
    top = Block(b"\n".join([*top_lines, b""]), first.first_line, 0)
    delimiter = _find_delimiter(top, recognises)
    header, header_lines = _find_header(top, delimiter, recognises)

    content = first.content.split(b"\n", header_lines)[-1]
    body = Block(content, first.first_line + header_lines, first.share_read)
    for rows in whole_rows(itertools.chain([body], blocks), delimiter, len(header.names)):
        yield _batch(rows, delimiter, header)


def _find_delimiter(top: Block, recognises: Recogniser) -> str:
    # Below a title, the semicolons of user agents could win. So only the header's marks compete.
    known = {line: sum(map(recognises, re.split(f"[{_DELIMITERS}]", line))) for line in top.lines()}
    header = max(known, key=known.__getitem__)
    candidates = [mark for mark in _DELIMITERS if mark in header or known[header] < 2]
    sample = top.content.decode()[:_SNIFFED_CHARACTERS].replace("\0", "")  # it refuses NUL
    dialect = clevercsv.Sniffer().sniff(sample, candidates)
    return (dialect and dialect.delimiter) or candidates[0]


def _find_header(top: Block, delimiter: str, recognises: Recogniser) -> tuple[Header, int]:
    """The header, and the number of lines before the data."""
    by_line: dict[int, list[str]] = {}
    for rows in whole_rows([top], delimiter, width=0):
        single, misfits = _parse(rows.content, delimiter, width=1)
        numbers = np.delete(np.arange(len(rows.lines)), [row.number - 1 for row in misfits]) + 1
        # A row far too wide is not worth splitting: it is there to be refused, or rejected.
        cells = {row.number: ["?"] * row.actual_columns for row in misfits}
        cells |= _cells(misfits, delimiter, lambda width: width <= limits.MAX_COLUMNS)
        cells |= zip(numbers.tolist(), ([text] for text in single[0].to_pylist()), strict=True)
        by_line |= {row.line: [] for row in rows.unclosed}
        by_line |= {line: cells[n] for n, line in enumerate(rows.lines.tolist(), 1)}
    lines = sorted(by_line)
    header = find_header([by_line[line] for line in lines], recognises)
    ends = [*lines, top.first_line + top.line_count]
    return header, ends[header.rows_before_data] - top.first_line


def _batch(rows: WholeRows, delimiter: str, header: Header) -> Batch:
    width = len(header.names)
    table, misfits = _parse(rows.content, delimiter, width)
    table = table.rename_columns(header.names)
    lines = np.delete(rows.lines, [row.number - 1 for row in misfits])

    cells = _cells(misfits, delimiter, header.widths.__contains__)
    padded, unreadable = {}, list(rows.unclosed)
    for row in misfits:
        line = int(rows.lines[row.number - 1])
        if row.number in cells and not "".join(cells[row.number][width:]).strip():
            padded[line] = (cells[row.number] + [""] * width)[:width]
        elif row.text.strip(f'{delimiter}" \t\n\xa0'):
            cause = f"The row does not fit the header: {row.actual_columns} columns, not {width}"
            unreadable.append(Unreadable(line, cause, row.text))
    if padded:
        lines = np.concatenate([lines, list(padded)])
        table = pa.concat_tables([table, text_table(header.names, list(padded.values()))])
        table, lines = table.take(np.argsort(lines)), np.sort(lines)
    return Batch(table, lines, rows.share_read, sorted(unreadable, key=lambda row: row.line))


def _cells(
    misfits: list[pyarrow.csv.InvalidRow], delimiter: str, is_wanted: Callable[[int], bool]
) -> dict[int, list[str]]:
    """By their number, the cells of the rows that have a wanted width."""
    cells: dict[int, list[str]] = {}
    for width in filter(is_wanted, {row.actual_columns for row in misfits}):
        rows = [row for row in misfits if row.actual_columns == width]
        table = _parse("".join(f"{row.text}\n" for row in rows).encode(), delimiter, width)[0]
        values = map(list, zip(*table.to_pydict().values(), strict=True))
        cells |= zip((row.number for row in rows), values, strict=True)
    return cells


def _parse(
    content: bytes, delimiter: str, width: int
) -> tuple[pa.Table, list[pyarrow.csv.InvalidRow]]:
    """The rows of this width as text, and the others, which are numbered from 1 among all."""
    names, misfits = [str(position) for position in range(width)], []
    if not content:
        return text_table(names, []), []
    if b' "' in content:  # Arrow would take a quotation mark after a space for part of the text
        quoted = f'(^|[{delimiter}\\n]) *("(?:[^"]|"")*+")'
        content = re.sub(quoted.encode(), rb"\1\2", content)

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        misfits.append(row)
        return "skip"

    table = pyarrow.csv.read_csv(
        pa.py_buffer(content),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False
        ),
    )
    return table, misfits
