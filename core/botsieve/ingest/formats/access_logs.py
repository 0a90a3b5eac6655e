"""Web server logs: Apache and nginx, AWS load balancers, and W3C (IIS, CloudFront)."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.formats.batches import Batch, Unreadable, column_names, text_table
from botsieve.ingest.sources.files import Block
from botsieve.ingest.vectors import map_distinct

_QUOTED = r'(?:[^"\\]|\\.)*'
# The virtual host is optional; some sites log the forwarded-for list as the address.
COMBINED = (
    r"^\s*(?:\S*[^\s,] )??(?P<ip>[^\s,]+(?:, ?[^\s,]+)*) [\w-]+ (?P<user_id>\S.*?) +"
    rf'\[(?P<time>[^\]]+)\] "(?P<request>{_QUOTED})" (?P<status>\d{{3}}|-) (?:\d+|-)'
    rf'(?: "(?P<referrer>{_QUOTED})" "(?P<user_agent>{_QUOTED})"'
    r'(?: "(?P<forwarded_for>[^"]*)")?(?:\s.*)?|\s+[^"\s].*|(?: "[^"]*")?\s*)$'
)
# The first field, the connection's type, is absent from Classic Load Balancer logs.
LOAD_BALANCER = (
    r"^(?:[a-z0-9]+ )?(?P<time>\d{4}-\d\d-\d\dT\S+) \S+ (?P<ip>\S+):\d+ \S+ \S+ \S+ \S+ "
    rf'(?P<status>\d{{3}}|-) \S+ \S+ \S+ "(?P<request>{_QUOTED})" "(?P<user_agent>{_QUOTED})"'
)
_ESCAPE = re.compile(rb'\\(?:x([0-9A-Fa-f]{2})|(["\\]))')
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


def fits(pattern: str, lines: Sequence[str]) -> bool:
    """Whether any of the lines is in this format."""
    return bool(pc.any(pc.match_substring_regex(pa.array(lines, pa.string()), pattern)).as_py())


def is_w3c(lines: Sequence[str]) -> bool:
    return any(line.startswith(_FIELDS) for line in lines)


def read_log(blocks: Iterable[Block], pattern: str) -> Iterator[Batch]:
    """Read a log whose lines match `COMBINED` or `LOAD_BALANCER`."""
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
            for name in {"request", "referrer", "user_agent"} & columns.keys():
                columns[name] = map_distinct(columns[name], _unescape)
        # Apache writes an empty user name as two quotation marks.
        if "user_id" in columns:
            columns["user_id"] = pc.utf8_trim(columns["user_id"], '"')
        numbers = block.first_line + np.flatnonzero(matched)
        yield Batch(pa.table(columns), numbers, block.share_read, unreadable)


def _unescape(text: str) -> str:
    """Undo Apache's \\" and nginx's \\x22. The escaped bytes spell UTF-8."""
    if "\\" not in text:
        return text
    raw = _ESCAPE.sub(lambda found: found[2] or bytes([int(found[1], 16)]), text.encode())
    return raw.decode(errors="replace")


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
    table = text_table(column_names(_W3C_NAMES.get(field, field) for field in fields), rows)
    decoders = _CLOUDFRONT_DECODERS if "x-edge-location" in fields else {"user_agent": _iis_agent}
    for position, name in enumerate(table.column_names):
        if name in decoders:
            table = table.set_column(position, name, map_distinct(table[name], decoders[name]))
    return Batch(table, np.array(numbers, np.int64), share_read, unreadable)


def _iis_agent(text: str) -> str:
    # IIS writes a space as +. The + that crawlers put before their home page is their own.
    return re.sub(r"\+(?!https?://)|(?<![+(])\+", " ", text.strip('"'))
