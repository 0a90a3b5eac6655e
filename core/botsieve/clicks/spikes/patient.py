"""Single sources that click one store day after day, and hardly any other."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from botsieve.clicks.settings import SpikeSettings
from botsieve.clicks.spikes.findings import Finding
from botsieve.clicks.spikes.visits import VisitLog

_STRAYING = 0.2
"""A loyal visitor makes at most this many clicks elsewhere for each on the store."""
_BUSY_STRAYING = 0.67
"""The same for one who is `_BUSY_DAY` times a day on the store, which no price watcher is."""
_BUSY_DAY = 4
_MARGIN_H = 72


def patient_sources(
    log: VisitLog, visits: pd.DataFrame, limits: SpikeSettings
) -> Iterator[Finding]:
    """Follow a source as one visitor, as one address, and as one browser on one network."""
    loyal = _loyal(visits)
    if loyal.empty:
        return
    # Where many keep to one store, as a blog's readers do, it takes more to stand out.
    visitors = np.bincount(loyal["all_clicks"], 1 / loyal["days"]).cumsum()
    keen = max(int(np.searchsorted(visitors, 0.99 * visitors[-1])), 3)
    fewest = max(limits.patient_clicks, 3 * keen)
    at_address = np.bincount(visits["address"], visits["clicks"])[loyal["address"]]
    candidates = loyal[(at_address >= fewest) | (loyal["all_clicks"] >= 3)]
    candidates = candidates.assign(
        at_address=at_address[(at_address >= fewest) | (loyal["all_clicks"] >= 3)],
        keen=candidates["all_clicks"] >= 3 * keen,
        day=candidates["hour"] // 24,
    )
    taken = pd.Series(False, candidates.index)
    for source in _sources(candidates, fewest, limits.patient_days):
        if len(own := source[~taken[source.index]]) * 2 <= len(source):
            continue
        store = candidates[(candidates["store"] == own["store"].iloc[0]) & ~taken]
        found = store[store.index.isin(own.index) | _aliases(own, store, fewest)]
        taken[found.index] = True
        yield _finding(log, found, keen)


def _loyal(visits: pd.DataFrame) -> pd.DataFrame:
    clicks, elsewhere = visits["all_clicks"].to_numpy(), visits["elsewhere"].to_numpy()
    busy = clicks >= _BUSY_DAY * visits["days"].to_numpy()
    straying = np.where(busy, np.float32(_BUSY_STRAYING), np.float32(_STRAYING))
    return visits[elsewhere <= straying * clicks]


def _sources(candidates: pd.DataFrame, fewest: float, days: int) -> Iterator[pd.DataFrame]:
    ways = (
        (candidates[candidates["all_clicks"] >= fewest], ["visitor"]),
        (candidates[candidates["at_address"] >= fewest], ["address"]),
        (candidates[candidates["keen"]], ["agent", "network"]),
    )
    for pool, keys in ways:
        groups = pool.astype({"clicks": int}).groupby(["store", *keys])
        sizes = groups.agg(
            clicks=("clicks", "sum"), days=("day", "nunique"), whole=("at_address", "max")
        )
        enough = (sizes["clicks"] >= fewest) & (sizes["days"] >= days)
        if keys == ["address"]:
            enough &= sizes["whole"] <= (1 + _BUSY_STRAYING) * sizes["clicks"]
        for key in sizes[enough].sort_values("clicks", ascending=False, kind="stable").index:
            yield groups.get_group(key)


def _aliases(source: pd.DataFrame, store: pd.DataFrame, fewest: float) -> "pd.Series[bool]":
    """The same hand on a renewed address or a phone: at the same time, on the same categories."""
    hours = source["hour"]
    alike = store["hour"].between(hours.min() - _MARGIN_H, hours.max() + _MARGIN_H)
    alike &= store["category"].isin(source["category"])
    same_browser = store["agent"].isin(source["agent"]) & store["network"].isin(source["network"])
    same_line = store["address"].isin(source["address"]) & same_browser
    return same_line | (alike & store["keen"] & ((store["all_clicks"] < fewest) | same_browser))


def _finding(log: VisitLog, visits: pd.DataFrame, keen: float) -> Finding:
    store = log.stores.loc[visits["store"].iloc[0]]
    elsewhere = int(visits.drop_duplicates("visitor")["elsewhere"].sum())
    addresses = visits["address"].nunique()
    who = (
        "One source"
        if addresses == 1
        else f"What looks like one source, on {addresses:,} addresses,"
    )
    evidence = (
        f"{who} clicked {store['name']} {visits['clicks'].sum():,} times on "
        f"{visits['day'].nunique()} days "
        f"from {log.day_of(visits['hour'].min())} to {log.day_of(visits['hour'].max())}, and "
        f"other stores {elsewhere:,} times meanwhile. Of those who keep to one store, 99 in 100 "
        f"make at most {keen:,.0f} clicks."
    )
    busiest = visits.loc[visits["all_clicks"].idxmax(), "visitor"]
    return Finding("patient_source", store["store_id"], str(busiest), visits, evidence)
