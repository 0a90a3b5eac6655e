"""Read times as people and servers write them, into UTC.

A time with no offset is in the zone that the caller gives. When clocks go back it is
the first of its two instants, and when they go forward it keeps the offset from before
the change. That is the rule of iCalendar (RFC 5545) and of Python's `zoneinfo`.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from typing import Literal
from zoneinfo import ZoneInfo, available_timezones

import pyarrow as pa
import pyarrow.compute as pc

from botsieve.errors import BotsieveError
from botsieve.ingest.vectors import Column, map_distinct, only

DayOrder = Literal["day-first", "month-first", "year-first"]

UTC_TIME = pa.timestamp("us", "UTC")
_EPOCH = datetime(1970, 1, 1)
_EXCEL_DAYS_AT_EPOCH = 25_569
_SECOND_US = 10**6
_DAY_US = 86_400 * _SECOND_US
_QUARTER_HOUR_US = 900 * _SECOND_US
# Exports put 1970, 1900 or 9999 where the time is missing.
_EARLIEST_US, _LATEST_US = 7_305 * _DAY_US, 47_482 * _DAY_US  # 1990 and 2100

# Days, clocks and suffixes each have few distinct values, where whole times have millions.
_PARTS = (
    r"^(?P<day>.{6,}?)(?:[\sT:,_]+(?:kl\.? |at )?(?P<clock>\d{1,2}[:.]\d\d(?:[:.]\d\d)?|\d{6})"
    r"(?:[.,](?P<fraction>\d{1,6})\d*)?(?P<suffix>[\sA-Za-z+-].*)?)?$"
)
# C and Java put the clock before the year: Mon Nov  3 15:04:05 CET 2025.
_CTIME = r"^(\w{3} \w{3} +\d+) ([\d:.]+(?: \S+)?) (\d{4})$"
_NUMERIC_DAY = (
    r"^(?P<first>\d{1,2})(?P<mark>[-/. ]) ?(?P<second>\d{1,2})[-/. ] ?(?P<year>\d{4}|\d\d)"
)
_SUFFIX = re.compile(
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?P<name>[a-z]+(?:/[a-z_/-]+)?)?\s*"
    r"(?:(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?(?:\s*[a-z]+|\s*[(\[].*)?)?",
    re.IGNORECASE,
)
_MONTHS = "jan feb mar|mär apr may|maj|mai jun jul aug sep oct|okt nov dec|des|dez".split()  # noqa: SIM905
# Abbreviations that name several zones, such as CST and IST, are left out on purpose.
_OFFSET_HOURS = {
    **dict.fromkeys(["Z", "UTC", "GMT", "WET"], 0),
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "JST": 9,
    "EST": -5,
    "EDT": -4,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
}
_REGIONS = {
    **dict.fromkeys(["cet", "cest"], "Europe/Paris"),
    **dict.fromkeys(["est", "edt"], "America/New_York"),
    **dict.fromkeys(["pst", "pdt"], "America/Los_Angeles"),
    "eet": "Europe/Athens",
    "jst": "Asia/Tokyo",
}


def time_zone(name: str) -> ZoneInfo:
    if name.strip().lower() not in _zones():
        raise BotsieveError(
            f"{name} is not a time zone. Use a name such as Europe/Stockholm or UTC."
        )
    return ZoneInfo(_zones()[name.strip().lower()])


def zone_in_name(column: str) -> tzinfo | None:
    """The zone of "Time (Europe/London)", "Time (GMT+2)" or time_pst."""
    for word in re.findall(r"[a-z]+/[a-z_/-]+", column.lower()):
        if word in _zones():
            return ZoneInfo(_zones()[word])
    if found := re.search(r"(?:utc|gmt) ?[+-][0-9:]+", column.lower()):
        offset_us = _offset_us(found[0])
        return None if offset_us is None else timezone(timedelta(microseconds=offset_us))
    # Over a whole column, CET or PST stands for the region's clock, summer time included.
    words = re.findall(r"[a-z]+", column.lower())
    return next((ZoneInfo(_REGIONS[word]) for word in words if word in _REGIONS), None)


@cache
def _zones() -> dict[str, str]:
    return {zone.lower(): zone for zone in available_timezones()}


def parse_times(texts: Column, zone: tzinfo, day_order: Callable[[], DayOrder]) -> Column:
    """UTC instants, null where the text is no time.

    `day_order` is asked only if a date such as 03/04/2025 turns up.
    """
    instants = _parse_iso(texts, zone)
    if instants is None:
        # A float with ten digits or more still has its seconds.
        texts = pc.replace_substring_regex(
            texts, r"^(\d)\.(\d{9})(\d*)[eE]\+?(0?9|12)$", r"\1\2.\30"
        )
        numeric = pc.match_substring_regex(texts, r"^\d{5}([.,]\d+)?$|^\d{9,}([.,]\d+)?$")
        instants = pc.coalesce(
            _parse_numbers(only(numeric, texts), zone),
            _parse_written(only(pc.invert(numeric), texts), zone, day_order),
        )
    plausible = pc.and_(pc.greater_equal(instants, _EARLIEST_US), pc.less(instants, _LATEST_US))
    return only(plausible, instants).cast(UTC_TIME)


def find_day_order(columns: Iterable[Column]) -> DayOrder | None:
    """The order shown by the first stretch of dates with a day above 12, if they agree.

    25-03-04 shows nothing: it is how Swedes write 4 March 2025.
    """
    for texts in columns:
        starts = pc.unique(pc.utf8_slice_codeunits(texts, 0, len("31. 12. 2025")))
        days = pc.extract_regex(starts, _NUMERIC_DAY).drop_null().to_pylist()
        days = [day for day in days if day["mark"] != "-" or len(day["year"]) == 4]
        day_first = any(int(day["second"]) <= 12 < int(day["first"]) <= 31 for day in days)
        month_first = any(int(day["first"]) <= 12 < int(day["second"]) <= 31 for day in days)
        if day_first or month_first:
            return None if day_first == month_first else "day-first" if day_first else "month-first"
    return None


def needs_day_order(texts: Column) -> Column:
    return pc.match_substring_regex(texts, _NUMERIC_DAY)


def _parse_iso(texts: Column, zone: tzinfo) -> Column | None:
    """The usual case: the whole column is ISO 8601, all of it with offsets or all without."""
    # A failing cast is slow, as it builds an error for each value. Try a few first.
    sample = texts.drop_null()[:10]
    for kind in (UTC_TIME, pa.timestamp("us")):
        with suppress(pa.ArrowInvalid):
            sample.cast(kind)
            micros = texts.cast(kind).cast(pa.int64())
            return micros if kind.tz else _wall_to_utc(micros, zone)
    return None


def _wall_to_utc(wall: Column, zone: tzinfo) -> Column:
    def offset_us(quarter: int) -> int | None:
        if not 0 < quarter * _QUARTER_HOUR_US < _LATEST_US:
            return None
        offset = zone.utcoffset(_EPOCH + timedelta(minutes=15 * quarter)) or timedelta()
        return offset // timedelta(microseconds=1)

    return pc.subtract(wall, map_distinct(pc.divide(wall, _QUARTER_HOUR_US), offset_us, pa.int64()))


def _parse_numbers(texts: Column, zone: tzinfo) -> Column:
    """Epoch times in any usual unit, Excel's day numbers, and 20250304101500."""
    parts = pc.extract_regex(texts, r"^(?P<whole>\d+)[.,]?(?P<fraction>\d*)$")
    whole, fraction = pc.struct_field(parts, "whole"), pc.struct_field(parts, "fraction")
    length = pc.utf8_length(whole)
    # Whatever the unit, the first 16 digits of a time since 2001 count microseconds.
    digits = pc.binary_join_element_wise(
        pc.if_else(pc.is_in(length, pa.array([9, 12], pa.int32())), "0", ""),
        whole,
        fraction,
        "000000",
        "",
    )
    is_epoch = pc.is_in(length, pa.array([9, 10, 12, 13, 16, 19], pa.int32()))
    epoch = pc.utf8_slice_codeunits(only(is_epoch, digits), 0, 16).cast(pa.int64())
    wall = map_distinct(only(pc.invert(is_epoch), texts), _number_as_wall_us, pa.int64())
    return pc.coalesce(epoch, _wall_to_utc(wall, zone))


def _number_as_wall_us(text: str) -> int | None:
    if re.fullmatch(r"[34567]\d{4}([.,]\d+)?", text):
        days = float(text.replace(",", ".")) - _EXCEL_DAYS_AT_EPOCH
        return round(days * 86_400) * _SECOND_US
    day, clock = _day_us(text[:8], None), _clock_us(text[8:])
    return None if day is None or clock is None or len(text) != 14 else day + clock


def _parse_written(texts: Column, zone: tzinfo, day_order: Callable[[], DayOrder]) -> Column:
    texts = pc.replace_substring(texts, "\u202f", " ")
    parts = pc.extract_regex(pc.replace_substring_regex(texts, _CTIME, r"\1 \3 \2"), _PARTS)
    day, clock, fraction, suffix = (pc.struct_field(parts, index) for index in range(4))
    order = day_order() if pc.any(needs_day_order(pc.unique(day))).as_py() else None
    clock_us = map_distinct(clock, _clock_us, pa.int64())
    half = map_distinct(suffix, _half_of_day, pa.int64())
    on_12_hours = pc.subtract(
        clock_us, pc.multiply(pc.divide(clock_us, _DAY_US // 2), _DAY_US // 2)
    )
    wall = pc.add(
        pc.add(
            map_distinct(day, lambda text: _day_us(text, order), pa.int64()),
            pc.utf8_rpad(fraction, 6, "0").cast(pa.int64()),
        ),
        pc.coalesce(pc.add(on_12_hours, pc.multiply(half, _DAY_US // 2)), clock_us),
    )
    instants = pc.subtract(wall, map_distinct(suffix, _offset_us, pa.int64()))
    zones = map_distinct(suffix, _zone_name)
    for name in pc.unique(zones).drop_null().to_pylist():
        local = _wall_to_utc(only(pc.equal(zones, name), wall), ZoneInfo(name) if name else zone)
        instants = pc.coalesce(instants, local)
    return instants


def _day_us(text: str, order: DayOrder | None) -> int | None:
    numbers = re.findall(r"[0-9]+", text)
    words = [word[:3] for word in re.findall(r"[^\W\d]+", text.lower())]
    months = [i for i, names in enumerate(_MONTHS, 1) if set(names.split("|")) & set(words)]
    if len(numbers) == 1 and len(text) == 8:
        numbers = [text[:4], text[4:6], text[6:]]
    if len(months) == 1 and len(numbers) == 2:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        month = str(months[0])
    elif len(numbers) != 3 or words:
        return None
    elif len(numbers[0]) == 4 or order == "year-first":
        year, month, day = numbers
    elif order == "day-first":
        day, month, year = numbers
    elif order == "month-first":
        month, day, year = numbers
    else:
        return None
    try:
        found = date(int(year) + 2000 * (len(year) == 2), int(month), int(day))
    except (ValueError, OverflowError):
        return None
    return (found - _EPOCH.date()).days * _DAY_US


@lru_cache(maxsize=2**17)
def _clock_us(text: str) -> int | None:
    hours, minutes, seconds = [*map(int, re.findall(r"[0-9]{1,2}", text)), 0, 0, 0][:3]
    total = hours * 3600 + minutes * 60 + seconds
    # 24:00:00 and leap seconds roll over.
    return total * _SECOND_US if minutes < 60 and seconds <= 60 and total <= 86_400 else None


def _half_of_day(suffix: str) -> int | None:
    found = _SUFFIX.fullmatch(suffix)
    return int(found["half"].lower() == "p") if found and found["half"] else None


def _offset_us(suffix: str) -> int | None:
    found = _SUFFIX.fullmatch(suffix)
    if found and found["sign"]:
        minutes = int(found["hours"]) * 60 + int(found["minutes"] or 0)
        return int(f"{found['sign']}{minutes}") * 60 * _SECOND_US
    hours = _OFFSET_HOURS.get((found["name"] or "").upper()) if found else None
    return None if hours is None else hours * 3600 * _SECOND_US


def _zone_name(suffix: str) -> str | None:
    """A zone such as Europe/Oslo; "" if the suffix names neither zone nor offset."""
    found = _SUFFIX.fullmatch(suffix)
    if not found or found["sign"]:
        return None
    name = found["name"] or ""
    return name if not name or ("/" in name and _zones().get(name.lower()) == name) else None
