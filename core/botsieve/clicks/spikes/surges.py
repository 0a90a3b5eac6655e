"""The questions put to every store: is there more traffic, or more of one kind of visitor?"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from botsieve.clicks.spikes import scan
from botsieve.clicks.spikes.scan import Series, Window
from botsieve.clicks.spikes.visits import Flags, Floats, Ints, Standing

Test = Callable[[pd.DataFrame], Flags]

_VOLUME_DRIFT = 0.2
_VOLUME_LIFT = 1.5
_MIX_DRIFT = 0.03
_SITE_PRIOR_VISITS = 200


def standing(*kinds: Standing) -> Test:
    return lambda visits: np.isin(visits["standing"].to_numpy(), kinds)


def _both(first: Test, second: Test) -> Test:
    return lambda visits: first(visits) & second(visits)


def _at_night(visits: pd.DataFrame) -> Flags:
    return visits["hour"].to_numpy() % 24 < 6


def _insistent(visits: pd.DataFrame) -> Flags:
    return (visits["varied"] & (visits["days"] > 1)).to_numpy()


def _heavy(visits: pd.DataFrame) -> Flags:
    return (visits["all_clicks"] >= np.where(visits["days"] > 1, 6, 10)).to_numpy()


_OUTSIDERS = (Standing.KNOWN_ADDRESS, Standing.STRANGER)
_LONERS = (Standing.REGULAR, *_OUTSIDERS)
comparing = standing(Standing.REGULAR_COMPARING, Standing.NEWCOMER_COMPARING)
_alone = standing(*_LONERS)


@dataclass(frozen=True)
class Lens:
    """A kind of visit whose share of a store's traffic a sale leaves as it is."""

    who: str
    """Completes "visits ..."."""
    hit: Test
    trial: Test
    kin: tuple[Test, ...]
    """Kinds of visit that come along if the hits are people. Each must be missing in an attack."""
    suspects: tuple[Standing, ...]
    lift: float
    by: str | None = None
    """The column that cuts the store into slices."""
    step_h: int = 1


def _of_outsiders(who: str, kinds: tuple[Standing, ...], hit: Test | None = None) -> Lens:
    """A campaign brings newcomers who compare, and a newsletter regulars who do not."""
    known = [kind for kind in _LONERS if kind not in kinds]
    kin = (standing(Standing.NEWCOMER_COMPARING), standing(*known))
    hits = _both(standing(*kinds), hit) if hit else standing(*kinds)
    return Lens(who, hits, standing(*Standing), kin, kinds, lift=1.25)


def _of_loners(who: str, trait: Test = _alone, by: str | None = None, step_h: int = 1) -> Lens:
    """People from one place, or at an odd hour, still compare stores."""
    return Lens(
        who, _both(_alone, trait), _alone, (_both(comparing, trait),), _LONERS, 3, by, step_h
    )


def _anyone(visits: pd.DataFrame) -> Flags:
    return np.ones(len(visits), bool)


_NEVER_ELSEWHERE = (
    _of_outsiders("by visitors who never clicked another store", _OUTSIDERS),
    _of_outsiders("from addresses that never clicked another store", (Standing.STRANGER,)),
    _of_outsiders(
        "by visitors who kept returning but never clicked another store", _OUTSIDERS, _insistent
    ),
)
LENSES = (
    *_NEVER_ELSEWHERE,
    *(replace(lens, by="category") for lens in _NEVER_ELSEWHERE),
    _of_loners("from one country that went to no other store", _anyone, by="country"),
    _of_loners("from one network that went to no other store", _anyone, by="network"),
    _of_loners("with one kind of browser that went to no other store", _anyone, by="agent"),
    _of_loners("at night that went to no other store", _at_night, step_h=24),
    _of_loners("by heavy clickers who went to no other store", _heavy),
)


@dataclass(frozen=True)
class Surge:
    """A window in which a slice of a store had too many visits: a lens's hits, or else any."""

    store: int
    lens: Lens | None
    by: str | None
    value: int
    window: Window

    def covers(self, visits: pd.DataFrame) -> Flags:
        """Which of the store's visits lie in the window and the slice."""
        hours = visits["hour"].to_numpy()
        inside = (hours >= self.window.start) & (hours < self.window.end)
        return inside & (visits[self.by].to_numpy() == self.value) if self.by else inside


def find_surges(visits: pd.DataFrame) -> list[Surge]:
    """Scan every store through every lens, and for sheer volume. `visits` is ordered by store."""
    site = _Site(visits)
    found: list[Surge] = []
    for by in (None, "category"):
        found += site.scan(dict(site.volumes(by)), None, by)
    for lens in LENSES:
        found += site.scan(dict(site.mixes(lens)), lens, lens.by)
    return sorted(found, key=lambda surge: -surge.window.score)


def volume_drift(visits: pd.DataFrame) -> float:
    """How far a store's ordinary day strays from its norm, as a share of it."""
    return scan.drift([series for _, series in _Site(visits).volumes(None)], _VOLUME_DRIFT)


def store_rows(visits: pd.DataFrame) -> dict[int, slice]:
    stores = visits["store"].to_numpy()
    edges = [0, *(np.flatnonzero(stores[1:] != stores[:-1]) + 1).tolist(), len(stores)]
    return {int(stores[a]): slice(a, b) for a, b in zip(edges, edges[1:], strict=False)}


class _Site:
    """The visits on one grid of hours, which begins at a midnight."""

    def __init__(self, visits: pd.DataFrame) -> None:
        hours = visits["hour"].to_numpy().astype(np.int64)
        self.visits, self.rows = visits, store_rows(visits)
        self.first = int(hours.min()) // 24 * 24
        self.hours = hours - self.first
        self.days = int(self.hours.max()) // 24 + 1
        self.span_h = int(np.ptp(hours)) + 1

    def scan(
        self, family: dict[tuple[int, int], Series], lens: Lens | None, by: str | None
    ) -> Iterator[Surge]:
        drift = scan.drift(list(family.values()), _MIX_DRIFT if lens else _VOLUME_DRIFT)
        lift, step_h = (lens.lift, lens.step_h) if lens else (_VOLUME_LIFT, 1)
        bar = scan.bar(len(family) * self.span_h // step_h)
        for (store, value), series in family.items():
            for found in scan.windows(
                series, drift=drift, bar=bar, lift=lift, step_h=step_h, span_h=self.span_h
            ):
                window = replace(found, start=found.start + self.first, end=found.end + self.first)
                yield Surge(store, lens, by, value, window)

    def volumes(self, by: str | None) -> Iterator[tuple[tuple[int, int], Series]]:
        """A slice's visits among the site's, from the store's first day to its last."""
        site, values = self._by_hour(self.hours), self._values(by)
        for store, rows in self.rows.items():
            hours = self.hours[rows]
            trials = site.copy()
            trials[: hours[0] // 24 * 24] = trials[(hours[-1] // 24 + 1) * 24 :] = 0
            for value, hits in _slices(values[rows], hours):
                share = np.full(self.days, len(hits) / (trials.sum() + 1))
                yield (store, value), Series(hits, trials, share)

    def mixes(self, lens: Lens) -> Iterator[tuple[tuple[int, int], Series]]:
        """A slice's hits among the store's trials, beside the same share in the other stores."""
        hit, trial, values = lens.hit(self.visits), lens.trial(self.visits), self._values(lens.by)
        site_hits = dict(_slices(values[hit], self.hours[hit]))
        # A sale can favour a category, so there the trials are the category's own.
        pools = values if lens.by == "category" else np.zeros_like(values)
        site_trials = {
            pool: self._by_day(hours) for pool, hours in _slices(pools[trial], self.hours[trial])
        }
        hits_by_day = {value: self._by_day(hours) for value, hours in site_hits.items()}
        for store, rows in self.rows.items():
            hours, tried = self.hours[rows], trial[rows]
            own = dict(_slices(pools[rows][tried], hours[tried]))
            trials: dict[int, Floats] = {}
            for value, hits in _slices(values[rows][hit[rows]], hours[hit[rows]]):
                pool = value if lens.by == "category" else 0
                if pool not in trials:
                    trials[pool] = self._by_hour(own[pool])
                others = site_trials[pool] - trials[pool].reshape(-1, 24).sum(axis=1)
                theirs = hits_by_day[value] - self._by_day(hits)
                overall = (theirs.sum() + len(hits) / (len(own[pool]) + 1)) / (others.sum() + 1)
                share = (theirs + _SITE_PRIOR_VISITS * overall) / (others + _SITE_PRIOR_VISITS)
                yield (store, value), Series(hits, trials[pool], share)

    def _values(self, by: str | None) -> Ints:
        return self.visits[by].to_numpy() if by else np.zeros(len(self.hours), np.int8)

    def _by_hour(self, hours: Ints) -> Floats:
        return np.bincount(hours, minlength=self.days * 24).astype(float)

    def _by_day(self, hours: Ints) -> Floats:
        return np.bincount(hours // 24, minlength=self.days).astype(float)


def _slices(values: Ints, hours: Ints) -> Iterator[tuple[int, Ints]]:
    """Yield the hours of each value that has enough of them to make a surge."""
    order = np.argsort(values, kind="stable")
    values, hours = values[order], hours[order]
    edges = np.flatnonzero(np.r_[True, values[1:] != values[:-1], True])
    for at in np.flatnonzero(np.diff(edges) >= scan.FEWEST_HITS):
        yield int(values[edges[at]]), hours[edges[at] : edges[at + 1]]
