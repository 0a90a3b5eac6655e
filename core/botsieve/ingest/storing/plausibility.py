"""Remarks on a file whose rows could be read, and look wrong all the same."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.fields.numbers import parse_degrees
from botsieve.ingest.fields.rows import Rows
from botsieve.ingest.vectors import Column, plain, tally

_ROWS_JUDGED = 10_000
_FEWEST_ROWS, _FEWEST_VISITORS = 20, 3
_NEARLY_ALL, _MANY = 0.9, 0.3
_LOOKS = {"url": r"^(https?://[^/]+)?/", "user_agent": "^Mozilla/"}


def doubts(rows: Rows, kept: pa.Table) -> Iterator[str]:
    """Of a file's first batch, and the rows that came of it. No remark names a visitor."""
    if "network_kind" in kept.column_names and (kept := kept[:_ROWS_JUDGED]):  # not of orders
        yield from _proxy(rows, kept)
        yield from _one_user(rows, kept)
        yield from _overlooked_columns(rows)
        yield from _swapped_coordinates(rows)


def _proxy(rows: Rows, kept: pa.Table) -> Iterator[str]:
    kinds, addresses = tally(plain(kept["network_kind"])), tally(plain(kept["ip"]))
    named = len(pc.unique(rows["forwarded_for"]).drop_null())
    visitors = max(named, len(pc.unique(rows["user_agent"])))
    busiest = sum(count for _, count in addresses.most_common(1 + 3 * bool(named)))
    if kinds["cdn"] >= _MANY * len(kept):
        seen = f"{kinds['cdn'] / len(kept):.0%} of the rows have a CDN's address"
    elif busiest >= _NEARLY_ALL * len(kept) and visitors >= _FEWEST_VISITORS * len(addresses):
        seen = "the visitors share an address that is likely to be your proxy's"
    else:
        return
    remedy = (
        f"The column {rows.columns['forwarded_for']} names them: list that network under Trusted "
        "proxies (import.trusted_proxies), take this import back and import the file again."
        if named
        else "Have the server log X-Forwarded-For too."
    )
    yield f"In {rows.file_name}, {seen}, so the visitors' own are unknown. {remedy}"


def _one_user(rows: Rows, kept: pa.Table) -> Iterator[str]:
    users = rows["user_id"]
    same = not users.null_count and len(pc.unique(users)) == 1
    if same and len(pc.unique(kept["ip"])) >= _FEWEST_ROWS:
        yield (
            f"In {rows.file_name}, every address has the same user. If {rows.columns['user_id']} "
            "is no visitor's id, take this import back and map the user to no column."
        )


def _overlooked_columns(rows: Rows) -> Iterator[str]:
    cells, read = rows.batch.cells[:_ROWS_JUDGED], rows.columns.keys()
    lacking = {"url": read.isdisjoint({"url", "request"}), "user_agent": "user_agent" not in read}
    # A table that names the stores needs no URL, and may well have a landing page's.
    lacking["url"] &= read.isdisjoint({"store_id", "store_name", "action", "lat"})
    for name in (name for name in cells.column_names if name not in rows.columns.values()):
        for field in filter(lacking.get, _LOOKS):
            if _holds_for_many(pc.match_substring_regex(plain(cells[name]), _LOOKS[field])):
                yield (
                    f"In {rows.file_name}, the column {name} looks like the field {field}, and was "
                    "not read. If it is that, take this import back and map it."
                )


def _swapped_coordinates(rows: Rows) -> Iterator[str]:
    for lat, lon in ("lat", "lon"), ("place_lat", "place_lon"):
        north, east = (pc.abs(parse_degrees(rows[field])) for field in (lat, lon))
        fits_swapped = pc.and_(pc.less_equal(north, 180), pc.less_equal(east, 90))
        if _holds_for_many(pc.and_(pc.greater(north, 90), fits_swapped)):
            yield (
                f"In {rows.file_name}, {rows.columns[lat]} and {rows.columns[lon]} look swapped: "
                "a latitude cannot exceed 90. Take this import back, and map each to the other."
            )


def _holds_for_many(condition: Column) -> bool:
    return bool((pc.mean(condition).as_py() or 0) >= _MANY)
