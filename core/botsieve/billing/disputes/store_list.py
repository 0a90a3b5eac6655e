"""Read a store's own list of clicks or visits: a table, or its server's log. Nothing is stored."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.errors import BotsieveError
from botsieve.ingest.fields.addresses import visitor_addresses
from botsieve.ingest.fields.column_names import Fields, fields_of
from botsieve.ingest.fields.events import ROUNDED_ID
from botsieve.ingest.fields.rows import Rows
from botsieve.ingest.fields.tables import TOTALS, TableFile
from botsieve.ingest.fields.urls import ASSET_TYPES, Urls, split_request_lines
from botsieve.ingest.options import ImportOptions
from botsieve.ingest.vectors import plain, whole

_OF_CLICKS = fields_of("clicks").aliases
_ID_NAMES = "click_id clid click_ref click_reference sub_id subid1 tracking_id klick_id"
LIST_FIELDS = Fields(
    {
        "click_id": _ID_NAMES,
        "time": f"{_OF_CLICKS['time']} visit_time visited_at session_start landing_time "
        "arrival_time start_time started_at first_action_time date_and_time klockslag",
        "date": f"{_OF_CLICKS['date']} visit_date",
        "ip": f"{_OF_CLICKS['ip']} visit_ip user_ip customer_ip",
        "url": f"{_OF_CLICKS['url']} landing_page landing_url landing_page_url page_location "
        "entry_page landing_page_query_string",
        "query_string": _OF_CLICKS["query_string"],
        "request": _OF_CLICKS["request"],
    },
    required=[("click_id", "time", "date", "url", "request")],
    seldom_repeating=["click_id", "time", "date", "ip", "url", "query_string", "request"],
)
_MASKED = re.compile(r"(\.(0|x+)){1,2}$")


@dataclass(frozen=True)
class StoreList:
    name: str
    rows: pd.DataFrame
    """Its `line`, `click_id`, `time` (UTC) and `ip`. Each row has an id or a time."""
    left_out: dict[str, int]
    """The other lines, by why."""
    by_day: bool
    """Whether it has days and no times of day. Each `time` is then the middle of its day."""
    masked_parts: int
    """How many of its IPv4 addresses' four parts have been blanked, as analytics tools do."""


def read_store_list(file: Path, zone: str, options: ImportOptions | None = None) -> StoreList:
    """Times with no offset are in `zone`, unless the options or the file name another."""
    if not file.is_file():
        raise BotsieveError(f"There is no file {file}.")
    table = TableFile(file, LIST_FIELDS, options or ImportOptions(), zone)
    parts, left_out = [], Counter[str]()
    for batch in table.source.batches():
        left_out["unreadable"] += len(batch.unreadable)
        if batch.cells.num_rows:
            table.check_columns(batch)
            parts.append(_usable(table, table.rows(batch), left_out))
    if not any(map(len, parts)):
        others = "".join(f" Lines that are {why}: {count:,}." for why, count in (+left_out).items())
        raise BotsieveError(f"{file.name} has no row with a click id or a time.{others}")
    rows = pd.concat(parts, ignore_index=True)
    if by_day := rows["time"].notna().any() and not rows["has_clock"].any():
        rows["time"] += timedelta(hours=12)
    return StoreList(
        file.name,
        rows.drop(columns="has_clock"),
        +left_out,
        bool(by_day),
        _masked_parts(rows["ip"]),
    )


def _usable(table: TableFile, rows: Rows, left_out: Counter[str]) -> pd.DataFrame:
    targets = pc.coalesce(split_request_lines(rows["request"])[1], rows["url"])
    with_query = pc.binary_join_element_wise("/", pc.utf8_ltrim(rows["query_string"], "?"), "?")
    names = _ID_NAMES.split()
    ids = pc.coalesce(
        rows["click_id"], *(Urls(urls).parameter(names) for urls in (targets, with_query))
    )
    found = pa.table(
        {
            "line": rows.batch.lines,
            "click_id": pc.if_else(pc.match_substring_regex(ids, ROUNDED_ID), None, ids),
            "time": table.times(rows, "time").cast(pa.timestamp("us")),
            "ip": visitor_addresses(rows["ip"], pa.nulls(len(rows), pa.string()), []),
            # A workbook gives a date a clock of its own, at midnight.
            "has_clock": pc.match_substring_regex(
                pc.replace_substring_regex(rows["time"], r"[ T]00:00(:00)?$", ""),
                r":|\d{9}|\d[ T]\d",
            ).fill_null(False),
        }
    ).to_pandas()
    first_cells = pc.utf8_lower(whole(rows.batch.cells[0]))
    blank, header = rows.blanks_and_headers(pa.array(found["time"].isna()))
    kinds = plain(Urls(targets).request_types())
    causes = {
        "": np.asarray(pc.or_(pc.or_(blank, header), pc.is_in(first_cells, pa.array(TOTALS)))),
        "images, styles or scripts": np.asarray(pc.is_in(kinds, pa.array(ASSET_TYPES))),
        "without a readable id or time": found[["click_id", "time"]].isna().all(axis="columns"),
    }
    why = np.select(list(causes.values()), list(causes), "kept")
    left_out.update(why[(why != "kept") & (why != "")].tolist())
    return found[why == "kept"]


def _masked_parts(addresses: "pd.Series[str]") -> int:
    dotted = (each for each in addresses.dropna().unique() if each.count(".") == 3)
    ends = (_MASKED.search(each) for each in dotted)
    return min((end[0].count(".") if end else 0 for end in ends), default=0)
