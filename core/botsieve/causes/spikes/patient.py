"""Single sources that click one store day after day, and hardly any other."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from botsieve.causes.patient_source import PatientLimits
from botsieve.causes.spikes.findings import Finding
from botsieve.causes.spikes.gathering import Flags, Ints
from botsieve.causes.spikes.visits import VisitLog, between, store_rows

_STRAYING = 0.2
"""A loyal visitor makes at most this many clicks elsewhere for each on the store."""
_BUSY_STRAYING = 0.67
"""The same for one who is `_BUSY_DAY` times a day on the store, which no price watcher is."""
_BUSY_DAY = 4
_STANDING_OUT = 3
_MARGIN_H = 72


def patient_sources(
    log: VisitLog, visits: pd.DataFrame, limits: PatientLimits
) -> Iterator[Finding]:
    """Follow a source as one visitor, as one address, and as one browser on one network."""
    loyal = _loyal(visits["all_clicks"], visits["elsewhere"], visits["days"])
    if not loyal.any():
        return
    # Where many keep to one store, as a blog's readers do, it takes more to stand out.
    all_clicks, clicks = visits["all_clicks"].to_numpy(), visits["clicks"].to_numpy()
    visitors = np.bincount(all_clicks[loyal], 1 / visits["days"].to_numpy()[loyal]).cumsum()
    usual = max(int(np.searchsorted(visitors, 0.99 * visitors[-1])), 3)
    fewest = max(limits.patient_clicks, _STANDING_OUT * usual)
    keen = all_clicks >= _STANDING_OUT * usual

    address = visits["address"].to_numpy()
    at_address = np.bincount(address, clicks)
    devoted = np.bincount(address[loyal], clicks[loyal], len(at_address))
    busy = (devoted >= fewest) & (at_address <= (1 + _BUSY_STRAYING) * devoted)
    rows = np.flatnonzero(loyal & (keen | busy[address]))
    candidates = visits.iloc[rows].assign(
        at_address=np.where(busy[address[rows]], at_address[address[rows]], 0),
        keen=keen[rows],
        day=lambda chosen: chosen["hour"] // 24,
    )

    stores, taken = store_rows(candidates), np.zeros(len(rows), bool)
    for members in _sources(candidates, fewest, limits.patient_days):
        if taken[members].mean() >= 0.5:
            continue
        members = members[~taken[members]]
        source = candidates.iloc[members]
        span = stores[int(source["store"].iloc[0])]
        aliases = _aliases(source, candidates.iloc[span], fewest, limits.patient_days)
        found = np.union1d(members, span.start + np.flatnonzero(aliases & ~taken[span]))
        taken[found] = True
        yield _finding(log, candidates.iloc[found], usual)


def _loyal(clicks: "pd.Series[int]", elsewhere: "pd.Series[int]", days: "pd.Series[int]") -> Flags:
    busy = clicks.to_numpy() >= _BUSY_DAY * days.to_numpy()
    straying = np.where(busy, np.float32(_BUSY_STRAYING), np.float32(_STRAYING))
    return np.asarray(elsewhere.to_numpy() <= straying * clicks.to_numpy())


def _sources(candidates: pd.DataFrame, fewest: int, days: int) -> Iterator[Ints]:
    """Yield the positions of each source's visits: the surest kinds first, then the largest."""
    numbered = candidates.astype({"clicks": int}).reset_index(drop=True)
    ways = (
        (numbered["all_clicks"] >= fewest, ["visitor"]),
        (numbered["at_address"] > 0, ["address"]),
        (numbered["keen"], ["agent", "network"]),
    )
    for chosen, keys in ways:
        pool = numbered[chosen]
        groups = pool.groupby(["store", *keys])
        sizes = groups.agg(
            clicks=("clicks", "sum"), days=("day", "nunique"), whole=("at_address", "max")
        ).reset_index(drop=True)
        enough = (sizes["clicks"] >= fewest) & (sizes["days"] >= days)
        if keys == ["address"]:
            enough &= _loyal(sizes["clicks"], sizes["whole"] - sizes["clicks"], sizes["days"])
        group = groups.ngroup().to_numpy()
        for number in sizes[enough].sort_values("clicks", ascending=False, kind="stable").index:
            yield pool.index.to_numpy()[group == number]


def _aliases(source: pd.DataFrame, store: pd.DataFrame, fewest: int, days: int) -> Flags:
    """The same hand on a renewed address or a phone: at the same time, on the same categories."""

    def shares(column: str) -> Flags:
        return np.isin(store[column].to_numpy(), source[column].to_numpy())

    hours = source["hour"].to_numpy()
    alike = between(store, hours.min() - _MARGIN_H, hours.max() + _MARGIN_H) & shares("category")
    slight = (store["all_clicks"].to_numpy() < fewest) | (store["days"].to_numpy() < days)
    same_browser = shares("agent") & shares("network")
    return np.asarray(alike & store["keen"].to_numpy() & (slight | same_browser))


def _finding(log: VisitLog, visits: pd.DataFrame, usual: int) -> Finding:
    store = log.stores.loc[visits["store"].iloc[0]]
    elsewhere = int(visits.drop_duplicates("visitor")["elsewhere"].sum())
    addresses = visits["address"].nunique()
    who = (
        "one source"
        if addresses == 1
        else f"what looks like one source, on {addresses:,} addresses,"
    )
    evidence = (
        f"Counting the weeks around this month too, {who} clicked {store['name']} "
        f"{visits['clicks'].sum():,} times on "
        f"{visits['day'].nunique()} days from {log.day_of(visits['hour'].min())} to "
        f"{log.day_of(visits['hour'].max())}, and made {elsewhere:,} clicks elsewhere meanwhile. "
        f"Of those who click nowhere else, 99 in 100 make at most {usual:,} clicks."
    )
    busiest = visits["visitor"].iloc[visits["all_clicks"].to_numpy().argmax()]
    return Finding("patient_source", store["store_id"], str(busiest), visits, evidence)
