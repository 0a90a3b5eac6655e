"""Logs with the W3C's field names: those of IIS, and CloudFront's as text or as JSON."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from botsieve.ingest.formats.batches import Batch, Unreadable, column_names, text_table
from botsieve.ingest.sources.files import Block
from botsieve.ingest.vectors import map_distinct

_FIELDS = "#Fields:"
_W3C_NAMES = {
    "c-ip": "ip",
    "cs-username": "user_id",
    "cs-method": "method",
    "sc-status": "status",
    "cs(referer)": "referrer",
    "cs(user-agent)": "user_agent",
    "cs-uri": "url",
    "cs-uri-stem": "url",
    "cs-uri-query": "query_string",
    "cs(x-forwarded-for)": "forwarded_for",
    # The W3C format is in UTC by definition.
    "date": "utc_date",
    "time": "utc_time",
}
# CloudFront escapes every field once more, and its older logs escape the user agent twice.
_CLOUDFRONT_DECODERS: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(["url", "query_string", "referrer"], lambda text: text.replace("%25", "%")),
    "forwarded_for": unquote,
    "user_agent": lambda text: unquote(unquote(text)),
}
_IIS_DECODERS: dict[str, Callable[[str], str]] = {
    # A space is written as +. The + that crawlers put before their home page is their own.
    "user_agent": lambda text: re.sub(r"\+(?!https?://)|(?<![+(])\+", " ", text.strip('"')),
    **dict.fromkeys(["forwarded_for", "x-forwarded-for"], lambda text: text.replace("+", " ")),
}


def is_w3c(lines: Sequence[str]) -> bool:
    return any(line.startswith(_FIELDS) for line in lines)


def read_w3c(blocks: Iterable[Block]) -> Iterator[Batch]:
    """Read each row by the #Fields line above it."""
    fields: list[str] = []
    for block in blocks:
        section: list[tuple[int, str]] = []
        for number, line in enumerate(block.lines(), block.first_line):
            if line.startswith(_FIELDS):
                if section:
                    yield _w3c_batch(fields, section, block.share_read)
                fields, section = line.removeprefix(_FIELDS).lower().split(), []
            elif line.strip() and not line.startswith("#"):
                section.append((number, line))
        if section:
            yield _w3c_batch(fields, section, block.share_read)


def _w3c_batch(fields: list[str], section: list[tuple[int, str]], share_read: float) -> Batch:
    rows, numbers, unreadable = [], [], []
    for number, line in section:
        cells = line.strip().split("\t" if "\t" in line else " ")
        if len(cells) != len(fields):
            cells = re.findall(r'"[^"]*"|\S+', line)
        if len(cells) == len(fields):
            rows.append(cells)
            numbers.append(number)
        else:
            cause = f"The row does not fit #Fields: {len(cells)} fields, not {len(fields)}"
            unreadable.append(Unreadable(number, cause, line))
    cells_read = decoded(text_table(column_names(fields), rows))
    return Batch(cells_read, np.array(numbers, np.int64), share_read, unreadable)


def decoded(cells: pa.Table) -> pa.Table:
    """Under Botsieve's own names, and with the server's escapes undone."""
    fields = [name.lower() for name in cells.column_names]
    table = cells.rename_columns(column_names(_W3C_NAMES.get(field, field) for field in fields))
    decoders = _CLOUDFRONT_DECODERS if "x-edge-location" in fields else _IIS_DECODERS
    for position, name in enumerate(table.column_names):
        if name in decoders:
            table = table.set_column(position, name, map_distinct(table[name], decoders[name]))
    return table
