"""Read a server's log whose lines fit one of the patterns of `log_formats`."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.formats.batches import Batch, Unreadable
from botsieve.ingest.sources.files import Block
from botsieve.ingest.vectors import map_distinct

_ESCAPE = re.compile(rb'\\(?:x([0-9A-Fa-f]{2})|(["\\]))')
_ESCAPED = {"request", "referrer", "user_agent", "http_referer", "http_user_agent"}
_UNREAD_AGENTS = (
    "the lines have user agents in a place where they were not read. Take the import back, and "
    "give your server's log format"
)


def lines_fitting(pattern: str, lines: Sequence[str]) -> int:
    return int(pc.match_substring_regex(pa.array(lines, pa.string()), pattern).true_count)


def read_log(blocks: Iterable[Block], pattern: str) -> Iterator[Batch]:
    for block in blocks:
        lines = block.lines()
        matches = pc.extract_regex(pa.array(lines, pa.string()), pattern)
        matched = matches.is_valid().to_numpy(zero_copy_only=False)
        unreadable = [
            Unreadable(
                block.first_line + index, "The line is not in the log's format", lines[index]
            )
            for index in np.flatnonzero(~matched).tolist()
            if lines[index].strip()
        ]
        cells = pa.Table.from_struct_array(matches.drop_null())
        columns = dict(zip(cells.column_names, cells.columns, strict=True))
        if b"\\" in block.content:
            for name in _ESCAPED & columns.keys():
                columns[name] = map_distinct(columns[name], _unescape)
        # Apache writes an empty user name as two quotation marks.
        for name in {"user_id", "remote_user"} & columns.keys():
            columns[name] = pc.utf8_trim(columns[name], '"')
        lost = b"Mozilla/" in block.content and not _names_a_browser(cells)
        remark = _UNREAD_AGENTS if lost and len(cells) > len(unreadable) else ""
        numbers = block.first_line + np.flatnonzero(matched)
        yield Batch(pa.table(columns), numbers, block.share_read, unreadable, remark=remark)


def _names_a_browser(cells: pa.Table) -> bool:
    agents = (cells[name] for name in cells.column_names if name.endswith("user_agent"))
    return any(pc.any(pc.match_substring(column, "Mozilla/")).as_py() for column in agents)


def _unescape(text: str) -> str:
    """Undo Apache's \\" and nginx's \\x22. The escaped bytes spell UTF-8."""
    if "\\" not in text:
        return text
    raw = _ESCAPE.sub(lambda found: found[2] or bytes([int(found[1], 16)]), text.encode())
    return raw.decode(errors="replace")
