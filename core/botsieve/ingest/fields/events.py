"""From a batch of text to typed clicks, requests or orders. Each row is kept, rejected or skipped.

Most columns are read as `columns/tables.py` defines them. Those that are named here depend on
other fields or on settings.
"""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cache, partial

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.columns import values
from botsieve.columns.definition import EventTable, Holds, StoredColumn
from botsieve.columns.tables import TABLES
from botsieve.ingest.fields.addresses import visitor_addresses
from botsieve.ingest.fields.column_names import fields_of
from botsieve.ingest.fields.conversions import LOSSES, read_conversions
from botsieve.ingest.fields.coordinates import Point, plain_points, read_points
from botsieve.ingest.fields.countries import country_code
from botsieve.ingest.fields.kept import read_kept
from botsieve.ingest.fields.log_lines import HTTP_METHODS, judge_lines, request_types
from botsieve.ingest.fields.rows import Rows
from botsieve.ingest.fields.secret_values import Secrets
from botsieve.ingest.fields.tables import TableFile
from botsieve.ingest.fields.tags import read_tags
from botsieve.ingest.fields.urls import Urls, split_request_lines
from botsieve.ingest.formats.batches import Batch, Unreadable
from botsieve.ingest.options import TableName
from botsieve.ingest.settings import ImportSettings
from botsieve.ingest.vectors import (
    Column,
    coded,
    first_of,
    map_distinct,
    may_contain,
    only,
    plain,
    recode,
    tally,
)

_TARGETS = ("store", "product", "category", "top_category")
_TARGET_FIELDS = ("offer_id", *(f"{t}_{part}" for t in _TARGETS for part in ("id", "name")))
_DEGREES = ("lat", "lon", "place_lat", "place_lon")  # read in pairs
_VAGUE_PARAMETERS = {"location", "loc", "where", "near", "ll", "latlng"}
_NOBODY = r"(?i)^(0[0-]{7,}|undefined|anon(ymous)?|unknown|guest|nil|\((null|none|not set)\))$"
_NOBODY_OR_A_NUMBER = pa.array(["0", "-1"])
ROUNDED_ID = r"^\d([.,]\d+)?E\+\d\d$"
_REFUNDS = "refunds, whose value is below zero"


@dataclass(frozen=True)
class Events:
    """What came of one batch."""

    batch: Batch
    kept: pa.Table
    """With the sound lines that are no clicks, each with its cause in `skipped`.

    Identical lines are numbered, and a click's id must not change with what counts as one.
    """
    rejected: list[Unreadable]
    skipped: Counter[str]
    lost_values: Counter[str]
    """For each field that a row can do without, the kept rows whose value was of no use."""
    replaced_characters: int
    unused_columns: list[str]
    evidence: "Events | None" = None
    """Where clicks were read from a server's log: all its lines, as requests."""


@dataclass(frozen=True)
class _Reading:
    columns: dict[str, Column]
    content: list[Column]
    """What makes a row itself, as the file has it: no label, and nothing that settings derive."""
    skipped: Column


def read_events(
    file: TableFile, batch: Batch, table: TableName, settings: ImportSettings, secrets: Secrets
) -> Events:
    rows = file.rows(batch)
    events, digests = _read_rows(file, rows, table, settings, secrets)
    if table == "clicks" and _is_log(rows):
        lines = file.rows(batch, fields_of("requests"))
        evidence, _ = _read_rows(file, lines, "requests", settings, secrets, click_digests=digests)
        return replace(events, evidence=evidence)
    return events


def _targets_are_in_urls(rows: Rows) -> bool:
    fields = rows.columns.keys()
    return bool(fields & {"url", "request"}) and fields.isdisjoint(_TARGET_FIELDS)


def _is_log(rows: Rows) -> bool:
    """A table with stores, products, click ids or prices lists clicks. A server's log has none."""
    return _targets_are_in_urls(rows) and rows.columns.keys().isdisjoint({"click_id", "price"})


def _read_rows(
    file: TableFile,
    rows: Rows,
    table: TableName,
    settings: ImportSettings,
    secrets: Secrets,
    click_digests: Column | None = None,
) -> tuple[Events, Column]:
    """Also gives the digest of every row, kept or not."""
    batch, definition = rows.batch, TABLES[table]
    columns = _shared_columns(file, rows, settings)
    content = [columns[name] for name in ("time", "ip", "user_id", "url", "user_agent")]
    columns["user_id"] = _without_placeholders(columns["user_id"], columns["ip"])
    nobodies = pc.and_(rows.is_filled("user_id"), columns["user_id"].is_null()).true_count
    if table == "orders":
        columns["order_value"] = file.amounts_at_home(rows, "order_value")
    for column in definition.columns[1:]:
        if column.in_files and column.name not in columns and column.name not in _DEGREES:
            columns[column.name] = _read_column(file, rows, column)
        if column.in_files and column.holds is Holds.URL:
            texts, hide = columns[column.name], secrets.hide
            columns[column.name] = recode(texts, hide) if column.repeats else hide(texts)
    if table == "clicks":
        own = _click_columns(rows, columns, settings)
        columns |= read_tags(columns, secrets.hide(rows["landing_url"]))
        columns |= read_conversions(file, rows)
        columns["own"] = read_kept(batch, file.kept, secrets.hide)
    elif table == "requests":
        own = _request_columns(rows, columns, settings)
    else:
        own = _order_columns(rows, columns)
    columns |= own.columns
    faults = _faults(rows, columns, table)
    blank, header = rows.blanks_and_headers(columns["time"].is_null())

    left = ~np.asarray(blank) & ~np.asarray(header)
    sound, is_skipped = left & np.asarray(faults.is_null()), np.asarray(own.skipped.is_valid())
    faulty = left & ~sound & ~is_skipped
    skipped = tally(own.skipped.filter(left & ~sound))
    skipped["repeated headers"] = pc.and_not(header, blank).true_count

    given_ids: Column = columns.get("given_id", rows[definition.id_column])
    no_digests = pa.nulls(len(rows), pa.string())
    columns |= {
        "label": only(pc.not_equal(columns["label"], values.UNKNOWN_LABEL), columns["label"]),
        "given_id": given_ids,
        "digest": _digests(content + own.content) if given_ids.null_count else no_digests,
        "click_digest": no_digests if click_digests is None else click_digests,
        "skipped": own.skipped,
        "line": pa.array(batch.lines),
    }
    kept, used = pa.table(columns), {*rows.columns.values(), *file.kept.values()}
    events = Events(
        batch,
        kept if sound.all() else kept.filter(sound),
        [
            Unreadable(row.line, secrets.hide_in(row.cause), secrets.hide_in(row.text))
            for row in [*batch.unreadable, *_rejections(batch, faults, faulty)]
        ],
        +skipped,
        _lost_values(rows, columns, definition, sound & ~is_skipped)
        + Counter({"user id, a placeholder such as anonymous or zeros": nobodies}),
        sum(map(_replaced_characters, rows.values.values())),
        [name for name in batch.cells.column_names if name not in used],
    )
    return events, columns["digest"]


def _read_column(file: TableFile, rows: Rows, column: StoredColumn) -> Column:
    kind = _arrow_type(column.type)
    if column.read:
        return map_distinct(rows.coded(column.name), column.read, kind)
    if pa.types.is_decimal(kind):
        return file.amounts(rows, column.name)
    if pa.types.is_timestamp(kind):
        return file.times(rows, column.name).cast(kind)
    if pa.types.is_string(kind):
        return rows.coded(column.name) if column.repeats else rows[column.name]
    raise TypeError(f"The column {column.name} is {column.type}, so its definition needs `read`.")


@cache
def _arrow_type(sql_type: str) -> pa.DataType:
    with duckdb.cursor() as cursor:
        return cursor.sql(f"SELECT NULL::{sql_type}").to_arrow_table()[0].type


def _shared_columns(file: TableFile, rows: Rows, settings: ImportSettings) -> dict[str, Column]:
    method, url, protocol = split_request_lines(rows["request"])
    proxies = [str(network) for network in settings.trusted_proxies]
    return {
        "time": file.times(rows, "time").cast(pa.timestamp("us")),
        "ip": visitor_addresses(rows["ip"], rows["forwarded_for"], proxies),
        "user_id": rows["user_id"],
        "url": first_of(url, lambda: _with_query(rows["url"], rows["query_string"])),
        "method": recode(first_of(rows.coded("method"), lambda: method), pc.ascii_upper),
        "protocol": coded(
            map_distinct(first_of(rows.coded("protocol"), lambda: protocol), values.protocol)
        ),
        "user_agent": rows.coded("user_agent"),
        "country": map_distinct(rows.coded("country"), country_code),
        "simulated": map_distinct(rows.coded("simulated"), values.flag, pa.bool_()).fill_null(
            False
        ),
    }


def _without_placeholders(users: Column, addresses: Column) -> Column:
    """Where there is no address to fall back on, 0 is more likely to be the first user."""
    if users.null_count == len(users):
        return users
    numbered = pc.and_(pc.is_in(users, _NOBODY_OR_A_NUMBER), addresses.is_valid())
    return only(pc.invert(pc.or_(pc.match_substring_regex(users, _NOBODY), numbered)), users)


def _with_query(urls: Column, queries: Column) -> Column:
    if queries.null_count == len(queries):
        return urls
    joined = pc.binary_join_element_wise(urls, pc.utf8_ltrim(queries, "?"), "?")
    return pc.coalesce(only(pc.invert(pc.match_substring(urls, "?")), joined), urls)


def _click_columns(rows: Rows, shared: dict[str, Column], settings: ImportSettings) -> _Reading:
    price = shared["price"]
    columns = {field: shared[field] for field in _TARGET_FIELDS}
    columns["price"] = only(pc.greater_equal(price, 0), price)
    # A table's own method or status may be something else, such as a way to pay.
    columns["method"] = _http_methods(rows, shared)
    columns["status"] = only(pc.less(shared["status"], 600), shared["status"])
    for target in _TARGETS:
        name = partial(rows.coded, f"{target}_name")
        columns[f"{target}_id"] = first_of(columns[f"{target}_id"], name)
    content = [columns[f"{target}_id"] for target in (*_TARGETS, "offer")]
    if not _targets_are_in_urls(rows):
        return _Reading(columns, content, pa.nulls(len(rows), pa.string()))
    urls = Urls(shared["url"])
    if _is_log(rows):
        lines = columns | {"request_type": _request_types(rows, shared, urls)}
    else:  # someone has picked these rows as clicks, so only their URLs are looked at
        lines = {name: pa.nulls(len(rows), columns[name].type) for name in ("method", "status")}
        lines["request_type"] = urls.request_types()
    judged = judge_lines(urls, lines, settings)
    return _Reading(columns | judged.targets, content, judged.skipped)


def _request_columns(rows: Rows, shared: dict[str, Column], settings: ImportSettings) -> _Reading:
    urls = Urls(shared["url"])
    columns = {
        "user_id": first_of(shared["user_id"], lambda: shared["ip"]),
        "request_type": first_of(
            rows.coded("request_type"), lambda: _request_types(rows, shared, urls)
        ),
        "action": first_of(rows.coded("action"), lambda: urls.actions(settings.action_names)),
        "topic": first_of(
            rows.coded("topic"),
            lambda: first_of(urls.parameter(settings.topic_parameters), urls.sections),
        ),
        "place_id": first_of(
            rows.coded("place_id"),
            lambda: first_of(urls.parameter(settings.place_id_parameters), urls.place_ids),
        ),
        "params": urls.parameters(),
    }
    content = [shared["method"], shared["status"], rows["action"], rows["place_id"]]
    for whose in ("", "place_"):
        own = read_points(rows[f"{whose}lat"], rows[f"{whose}lon"], rows[f"{whose}geohash"])
        from_url = _point_in_url(urls, settings, whose)
        columns[f"{whose}lat"], columns[f"{whose}lon"] = map(pc.coalesce, own, from_url)
        # In millionths of a degree, so that an id does not hang on how floats are printed.
        content += [pc.round(pc.multiply(axis, 1e6)).cast(pa.int64()) for axis in own]
    return _Reading(columns, content, pa.nulls(len(rows), pa.string()))


def _order_columns(rows: Rows, shared: dict[str, Column]) -> _Reading:
    store = first_of(shared["store_id"], lambda: rows.coded("store_name"))
    in_store = pc.binary_join_element_wise(plain(store), rows["order_id"], "/")
    columns = {
        "given_id": pc.coalesce(in_store, rows["order_id"]),
        "store_id": store,
        # Shops write 0 for a guest.
        "user_id": only(
            pc.invert(pc.is_in(shared["user_id"], _NOBODY_OR_A_NUMBER)), shared["user_id"]
        ),
        "from_clicks": pa.repeat(False, len(rows)),
        "label": pa.nulls(len(rows), pa.int8()),
    }
    skipped = only(pc.less(shared["order_value"], 0), pa.repeat(_REFUNDS, len(rows)))
    return _Reading(columns, [shared["click_id"], store, shared["order_value"]], skipped)


def _point_in_url(urls: Urls, settings: ImportSettings, whose: str) -> Point:
    lat, lon, point = (
        set(getattr(settings, f"{whose}{part}_parameters")) for part in ("lat", "lon", "point")
    )
    points = pc.coalesce(
        urls.parameter(point - _VAGUE_PARAMETERS),
        plain_points(urls.parameter(point & _VAGUE_PARAMETERS)),
    )
    return read_points(urls.parameter(lat), urls.parameter(lon), points)


def _request_types(rows: Rows, shared: dict[str, Column], urls: Urls) -> Column:
    purpose = pc.coalesce(*(rows[header] for header in ("sec_purpose", "purpose", "x_moz")))
    types = request_types(urls, shared, purpose)
    return coded(plain(types).fill_null("broken")) if "request" in rows.columns else types


def _http_methods(rows: Rows, shared: dict[str, Column]) -> Column:
    if "method" not in rows.columns:  # any word in a request line is one
        return shared["method"]
    return recode(shared["method"], lambda method: only(pc.is_in(method, HTTP_METHODS), method))


def _faults(rows: Rows, columns: dict[str, Column], table: TableName) -> Column:
    """Why each row cannot be loaded, or null."""
    faults = []

    def add(applies: Column, cause: str, field: str | None = None) -> None:
        if applies.true_count:
            texts = [cause, pc.utf8_slice_codeunits(rows[field], 0, 80)] if field else [cause]
            fault = pc.binary_join_element_wise(*texts, ": ")
            faults.append(pc.if_else(applies, fault, pa.scalar(None, pa.string())))

    add(rows["time"].is_null(), "The time is missing")
    for column in TABLES[table].columns:
        if column.rejection:
            add(_unread(rows, columns, column.name), column.rejection, column.name)
    if table == "clicks":
        add(columns["ip"].is_null(), "The address is missing")
    elif table == "requests":
        add(columns["user_id"].is_null(), "There is neither a user nor an address")
    else:
        nameless = pc.and_(columns["click_id"].is_null(), columns["user_id"].is_null())
        add(nameless, "There is neither a click id nor a user")
    for field, ids in rows.values.items():
        if field.endswith("_id") and may_contain(getattr(ids, "dictionary", ids), "+"):
            rounded = pc.match_substring_regex(rows[field], ROUNDED_ID)
            add(rounded, "A spreadsheet has rounded the id; export it as text", field)
    return pc.coalesce(*faults, pa.nulls(len(rows), pa.string()))


def _unread(rows: Rows, columns: dict[str, Column], field: str) -> Column:
    """Where the file has a value, and nothing came of it."""
    return pc.and_(rows.is_filled(field), columns[field].is_null())


def _lost_values(
    rows: Rows, columns: dict[str, Column], table: EventTable, kept: np.ndarray
) -> Counter[str]:
    lost_values: Counter[str] = Counter()
    for field, loss in ({column.name: column.loss for column in table.columns} | LOSSES).items():
        if loss and field in rows.values:
            lost_values[loss] += int((np.asarray(_unread(rows, columns, field)) & kept).sum())
    return +lost_values


def _rejections(batch: Batch, faults: Column, faulty: np.ndarray) -> list[Unreadable]:
    if not faulty.any():
        return []
    cells = (column.fill_null("") for column in batch.cells.filter(faulty).columns)
    texts = pc.binary_join_element_wise(*cells, ", ").to_pylist()
    causes = faults.filter(faulty).to_pylist()
    return list(map(Unreadable, batch.lines[faulty].tolist(), causes, texts))


def _digests(content: list[Column]) -> Column:
    """80 bits of MD5. Stored ids rest on this recipe, so it must never change."""
    texts = [content[0].cast(pa.int64()), *content[1:]]
    joined = pc.binary_join_element_wise(
        *(text.cast(pa.string()) for text in texts), "\x1f", null_handling="replace"
    )
    with duckdb.cursor() as cursor:
        digests = cursor.from_arrow(pa.table({"text": joined})).select("md5(text)[:20]")
        return digests.to_arrow_table()[0].combine_chunks()


def _replaced_characters(texts: Column) -> int:
    if not may_contain(getattr(texts, "dictionary", texts), "\ufffd"):
        return 0
    return int(pc.sum(pc.count_substring(plain(texts), "\ufffd")).as_py() or 0)
