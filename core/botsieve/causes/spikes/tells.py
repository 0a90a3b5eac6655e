"""What the visitors of a rise do that the site's people do not.

That they are many, new and on one store is no tell: so are the readers of a mailing.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import pdtr, pdtrc

from botsieve.causes.spikes.gathering import Flags, Floats, Ints
from botsieve.causes.spikes.scene import Scene
from botsieve.causes.spikes.visits import between

ORIGINS = {
    "country": ("country", "came from countries that"),
    "network": ("network", "came from networks that"),
    "hosting": ("hosting", "came from data centres, which"),
    "browser": ("agent", "used browsers that"),
}
"""The tells of where a crowd is from, each with its column and its words."""

_CHANCE = 1e-3
_LEEWAY = 3
"""One audience may have so many times the site's share of a country, a network or a browser."""
_RARE = 0.01
_FEWEST_PEOPLE = 100
_MOST_PEOPLE = 10_000
_QUIET_HOURS = 5
_ROUND_THE_CLOCK = _QUIET_HOURS / 24


@dataclass(frozen=True)
class Tell:
    name: str
    stark: bool
    words: str
    """May name the `{share}` of the visitors who show it, and the `{usual}` one."""
    shown_by: "pd.Series[bool]"
    usual: float = 0.0

    def sentence(self, visits: pd.DataFrame) -> str:
        """With the share among these of the crowd's visits."""
        share = self.shown_by[visits.index].groupby(visits["visitor"]).mean().mean()
        usual = f"{self.usual:.0%}" if self.usual >= 0.01 else "under 1%"
        return self.words.format(share=f"{share:.0%}", usual=usual)


@dataclass(frozen=True)
class Crowd:
    """A store's visits, each counted by its chance of being part of a rise."""

    scene: Scene
    visits: pd.DataFrame
    chances: Floats

    @classmethod
    def of(cls, scene: Scene, chances: Floats) -> "Crowd":
        return cls(scene, scene.visits[chances > 0], chances[chances > 0])

    @cached_property
    def weights(self) -> Floats:
        """They sum to 1, and a visitor counts once however many days it comes."""
        once = self.chances * _once(self.visits)
        return np.asarray(once / once.sum())

    @cached_property
    def size(self) -> float:
        """In visitors. A doubtful one says less."""
        return float(self.chances**2 @ _once(self.visits))

    @cached_property
    def times_h(self) -> Floats:
        """Each visit's start, and then each one's end. Starts alone would thin out in any day."""
        minutes = self.visits[["first_minute", "last_minute"]].to_numpy().T
        return np.ravel(self.visits["hour"].to_numpy() // 24 * 24 + minutes / 60)

    def quantiles(self, times: Floats, *shares: float) -> Floats:
        return np.quantile(times, shares, weights=np.tile(self.chances, 2), method="inverted_cdf")

    @cached_property
    def people(self) -> list[pd.DataFrame]:
        """Whom to compare with: the site's visitors, those as new as the crowd, and the store's."""
        scene, (start, end) = self.scene, self.quantiles(self.times_h, 0.02, 0.98).astype(int)
        standing = np.bincount(self.visits["standing"], self.weights).argmax()
        groups = (
            scene.others,
            scene.others[scene.others["standing"] == standing],
            scene.visits[scene.calm & ~between(scene.visits, start, end + 1)],
        )
        return [
            group.iloc[:: 1 + len(group) // _MOST_PEOPLE]
            for group in groups
            if len(group) >= _FEWEST_PEOPLE
        ]

    def exceeds(self, share: Floats | float, bound: Floats | float) -> Flags:
        """Whether a share of the crowd is above the bound, by more than chance."""
        return np.asarray(pdtrc(np.maximum(self.size * share - 1, 0), self.size * bound) < _CHANCE)

    def tell(self, name: str, stark: bool, words: str, shown: Flags, usual: float = 0.0) -> Tell:
        return Tell(name, bool(stark), words, pd.Series(shown, self.visits.index), usual)


def tells_of(crowd: Crowd) -> list[Tell]:
    tells = [*_at_night(crowd), *_switched_off(crowd), *_in_shifts(crowd)]
    if crowd.people:
        tells += [*_origins(crowd), *_narrow(crowd), *_habits(crowd)]
    return tells


def dies_away(crowd: Crowd, tells: list[Tell]) -> bool:
    """Whether its last third has under half the visits of its first, and it never revives.

    Any crowd that sleeps thins out towards the night, so it must also fall behind the site.
    """

    def sixths(times: Floats) -> Floats:
        start, end = crowd.quantiles(times, 0.02, 0.96)
        return np.histogram(times, 6, (start, end), weights=np.tile(crowd.chances, 2))[0]

    by_clock = pace = sixths(crowd.times_h)
    if not any(tell.name == "night" for tell in tells):
        visits_so_far = np.r_[0, crowd.scene.site.cumsum()]
        pace = sixths(np.interp(crowd.times_h, np.arange(len(visits_so_far)), visits_so_far))
    since_peak = pace[pace.argmax() :]
    revival = (since_peak - 2 * np.minimum.accumulate(since_peak)).max()
    falls = all(each[-2:].sum() < each[:2].sum() / 2 for each in (by_clock, pace))
    return bool(falls and revival < 0.05 * pace.sum())


def _at_night(crowd: Crowd) -> Iterator[Tell]:
    """Night is when this site is quietest, whatever its time zone is set to."""
    site = crowd.scene.site
    clock = np.bincount(np.arange(len(site)) % 24, site, 24) / site.sum()
    nights = (np.arange(24)[:, None] + np.arange(_QUIET_HOURS)) % 24
    night = nights[clock[nights].sum(axis=1).argmin()]
    usual, shown = float(clock[night].sum()), np.isin(crowd.visits["hour"] % 24, night)
    share = crowd.chances @ shown / crowd.chances.sum()
    sleepless = (share - usual) / max(_ROUND_THE_CLOCK - usual, 0.1)
    if sleepless >= 0.35 and crowd.exceeds(share, 1.5 * usual):
        words = "{share} came in the site's five quietest hours, against {usual} of its visitors."
        yield crowd.tell("night", sleepless >= 0.6, words, shown, usual)


def _switched_off(crowd: Crowd) -> Iterator[Tell]:
    """People trail off. An advertisement can stop dead too, but seldom within a few hours."""
    start, early, late, end = crowd.quantiles(crowd.times_h, 0.02, 0.25, 0.75, 0.98)
    # An even pace gives 1.9, a bell 3.0, and one that halves at fixed intervals 3.5.
    even = crowd.size >= 40 and end - start < 2.3 * (late - early)
    first, last = int(start), int(end) + 1
    pace = crowd.scene.bustle(first, last) / (last - first)
    site_goes_on = crowd.scene.bustle(last, last + 2) > pace
    if even and site_goes_on and end - start <= 14:
        words = "They came at an even pace, and stopped dead while the site's visitors went on."
        yield crowd.tell("switched_off", end - start <= 4.5, words, crowd.chances > 0)


def _in_shifts(crowd: Crowd) -> Iterator[Tell]:
    start, end = crowd.quantiles(crowd.times_h, 0.02, 0.98).astype(int)
    if end - start < 24:
        return
    hours = np.arange(start, end + 1)
    due = np.bincount(hours % 24, crowd.scene.site[hours], 24) / crowd.scene.bustle(start, end + 1)
    came = np.bincount(crowd.visits["hour"] % 24, crowd.weights, 24)
    idle = came < due / 5
    if due[idle].sum() >= 0.3 and crowd.size >= 40:
        words = (
            "{share} kept to the same hours each day, which have {usual} of the site's visitors."
        )
        shown = ~idle[crowd.visits["hour"] % 24]
        yield crowd.tell("shifts", False, words, shown, due[~idle].sum())


def _origins(crowd: Crowd) -> Iterator[Tell]:
    """Countries, networks and browsers of which the crowd has far more than any people have."""
    for name, (column, what) in ORIGINS.items():
        group, ours, theirs = _shares(crowd, column)
        usual = theirs.max(axis=0)
        floor = 1 / max(map(len, crowd.people))
        odd = (ours * crowd.size >= 5) & crowd.exceeds(ours, _LEEWAY * (usual + floor))
        if name == "browser":  # no audience is all on one
            odd |= (ours >= 0.9) & (usual <= 0.4)
        if name == "hosting":  # it says nothing that a crowd is not from one
            odd[group[~crowd.visits["hosting"].to_numpy()]] = False
        odd |= _spread_thin(crowd, ours, theirs, ~odd)
        usual = theirs[:, odd].sum(axis=1).max()
        if (beyond := ours[odd].sum() - usual) >= 0.2:
            words = f"{{share}} {what} have {{usual}} of the site's visitors."
            yield crowd.tell(name, beyond >= 0.5, words, odd[group], usual)


def _spread_thin(crowd: Crowd, ours: Floats, theirs: Floats, left: Flags) -> Flags:
    """Rare values that are too many together, though none is by itself: made-up browsers, say."""
    rare = left & (theirs.max(axis=0) < _RARE)
    # What people have once only tells how often they bring a value that was never seen.
    for pool, limit in ((rare, _RARE), (left & ~theirs.any(axis=0), 0.0)):
        usual = max(
            shares[shares <= max(limit, 1.5 / _once(people).sum())].sum()
            for shares, people in zip(theirs, crowd.people, strict=True)
        )
        if crowd.exceeds(ours[pool].sum(), _LEEWAY * usual + _RARE):
            return np.asarray(pool)
    return np.zeros(len(ours), bool)


def _narrow(crowd: Crowd) -> Iterator[Tell]:
    """Common networks or browsers that the crowd lacks. A mailing may well keep to one country."""
    country = int(np.bincount(crowd.visits["country"], crowd.weights).argmax())
    for column, what in ("network", "come from networks"), ("agent", "use browsers"):
        group, ours, theirs = _shares(crowd, column, country)
        due = theirs * crowd.size
        lacking = (ours < theirs / 2.5) & (pdtr(ours * crowd.size, due) < _CHANCE)
        missing = (theirs * lacking).sum(axis=1)
        if (usual := missing.min()) >= 0.08:
            words = f"{{share}} {what} that have {{usual}} of the site's visitors."
            yield crowd.tell("narrow", False, words, lacking[missing.argmin()][group], usual)
            return


def _habits(crowd: Crowd) -> Iterator[Tell]:
    def returning(visits: pd.DataFrame) -> Flags:
        return np.asarray((visits["sittings"] > 1) & (visits["varied"] | (not varied)))

    def heavy(visits: pd.DataFrame) -> Flags:
        return np.asarray(visits["all_clicks"] + visits["elsewhere"] >= 5)

    varied = any(people["varied"].any() for people in crowd.people)
    for name, habit, starkly, what in (
        ("returning", returning, 0.3, "came back for more"),
        ("heavy", heavy, 0.55, "made five clicks or more"),
    ):
        shown = habit(crowd.visits)
        share = float(crowd.weights @ shown)
        usual = max(np.average(habit(people), weights=_once(people)) for people in crowd.people)
        if share - usual >= 0.15 and crowd.exceeds(share, 1.5 * usual):
            words = f"{{share}} {what}, against {{usual}} of the site's visitors."
            yield crowd.tell(name, bool(share - usual >= starkly), words, shown, usual)


def _shares(crowd: Crowd, column: str, country: int | None = None) -> tuple[Ints, Floats, Floats]:
    """Each visit's value as a number; and each value's share of the crowd, and of each people."""
    groups = [crowd.visits, *crowd.people]
    codes, values = pd.factorize(np.concatenate([group[column] for group in groups]))
    parted = np.split(codes, np.cumsum([len(group) for group in groups])[:-1])
    weights = [crowd.weights, *map(_once, crowd.people)]
    if country is not None:
        weights = [
            each * (group["country"] == country)
            for each, group in zip(weights, groups, strict=True)
        ]
    counts = np.array(
        [np.bincount(*pair, len(values)) for pair in zip(parted, weights, strict=True)]
    )
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    return parted[0], shares[0], shares[1:]


def _once(visits: pd.DataFrame) -> Floats:
    return np.asarray(1 / visits["days"].to_numpy())
