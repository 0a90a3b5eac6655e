"""Features beyond the thesis: a source's habits, and its store's traffic."""

from datetime import timedelta
from itertools import cycle, islice

import numpy as np
from numpy.typing import NDArray

from botsieve.clicks.log import ClickLog, Codes, Rows
from botsieve.clicks.sweep import LANES, WIDTH, Window, all_clicks, sweep

HISTORY = timedelta(days=14)
"""How far back a feature looks. None looks further ahead than the thesis's 40 hours."""

Columns = dict[str, NDArray[np.float32]]

_HOUR_US = 3600 * 10**6
_TEN_HOURS: Window = (5 * _HOUR_US, 5 * _HOUR_US)
_EIGHTY_HOURS: Window = (40 * _HOUR_US, 40 * _HOUR_US)
_FORTNIGHT: Window = (HISTORY // timedelta(microseconds=1), 40 * _HOUR_US)


def routine(log: ClickLog, rows: Rows) -> Columns:
    """When the address is active, and on what, over a fortnight."""
    hour = log.local_hour - log.local_hour.min() // 24 * 24
    targets = {
        "hour": hour,
        "day": hour // 24,
        "clock_hour": hour % 24,
        "night": (hour % 24 < 6).astype(np.int32),
    }
    ip = _counts(log, "ip", targets, _FORTNIGHT, rows)
    goods = {key: log.codes[key] for key in ("store", "product")}
    ip |= _counts(log, "ip", goods, _FORTNIGHT, rows)
    at_night = targets["night"][rows] == 1
    return {
        "ip_clicks_14d": ip["clicks"],
        "ip_active_hours_14d": ip["distinct_hour"],
        "ip_active_days_14d": ip["distinct_day"],
        "ip_clock_hours_14d": ip["distinct_clock_hour"],
        "ip_night_share_14d": np.where(at_night, ip["share_night"], 1 - ip["share_night"]),
        "ip_clicks_per_hour_14d": ip["clicks"] / ip["distinct_hour"],
        "ip_same_store_14d": ip["same_store"],
        "ip_share_store_14d": ip["share_store"],
        "ip_same_product_14d": ip["same_product"],
        "ip_variety_14d": ip["distinct_product"] / ip["clicks"],
    }


def network_marks(log: ClickLog, rows: Rows) -> Columns:
    return {mark: log.marks[mark][rows] for mark in ("hosting", "asn_key", "range_key")}


def network(log: ClickLog, rows: Rows) -> Columns:
    """What kind of network it is, by its use. Shares of the site hold when the site is busy."""
    hour = log.local_hour % 24
    targets = {"ip": log.codes["ip"], "night": (hour < 6).astype(np.int32)}
    columns: Columns = {}
    site = all_clicks(log.time_us, *_EIGHTY_HOURS, rows)
    for origin in "range", "asn":
        counts = _counts(log, origin, targets, _EIGHTY_HOURS, rows)
        night = np.where(hour[rows] < 6, counts["share_night"], 1 - counts["share_night"])
        columns[f"{origin}_addresses_80h"] = counts["distinct_ip"]
        columns[f"{origin}_clicks_per_address_80h"] = counts["clicks"] / counts["distinct_ip"]
        columns[f"{origin}_night_share_80h"] = night
        columns[f"{origin}_site_share_80h"] = counts["clicks"] / site
    return columns


def account(log: ClickLog, rows: Rows) -> Columns:
    """The signed-in user's own activity, which tells them from others at a shared address."""
    targets = {"ip": log.codes["ip"], "store": log.codes["store"]}
    user = _counts(log, "user", targets, _FORTNIGHT, rows)
    return {
        "user_clicks_14d": user["clicks"],
        "user_addresses_14d": user["distinct_ip"],
        "user_share_store_14d": user["share_store"],
    }


def store_side(log: ClickLog, rows: Rows) -> Columns:
    """The store's share of the site now against its fortnight, and who is behind it."""
    targets = {key: log.codes[key] for key in ("ip", "asn", "category")}
    now = _counts(log, "store", targets, _TEN_HOURS, rows)
    usual = _counts(log, "store", {"category": targets["category"]}, _FORTNIGHT, rows)
    site_now, site_usual = (all_clicks(log.time_us, *w, rows) for w in (_TEN_HOURS, _FORTNIGHT))
    site_moved = site_now / site_usual
    return {
        "store_surprise_10h": now["clicks"] / (usual["clicks"] * site_moved + 1),
        "store_category_surprise_10h": (
            now["same_category"] / (usual["same_category"] * site_moved + 1)
        ),
        "store_share_ip_10h": now["share_ip"],
        "store_share_asn_10h": now["share_asn"],
    }


def _counts(
    log: ClickLog, origin: str, targets: dict[str, Codes], window: Window, rows: Rows
) -> Columns:
    names = ["clicks"] + [f"{m}_{t}" for t in targets for m in ("same", "share", "distinct")]
    out, lanes = np.empty((len(rows), WIDTH), np.float32), islice(cycle(targets.values()), LANES)
    sweep(log.time_us, log.codes[origin], list(lanes), [window], rows, out)
    return dict(zip(names, out.T, strict=False))
