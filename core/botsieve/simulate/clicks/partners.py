"""Where visitors come from, and one partner who pays people to click."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from botsieve.simulate.clicks.scene import Scene
from botsieve.simulate.clicks.shoppers import arrive
from botsieve.simulate.draws import Lottery, elapsed, runs
from botsieve.simulate.events import EVENT, FIRST_SPAM_KIND, NO_ACCOUNT, Events, Kind
from botsieve.simulate.months import DAY_S, Month
from botsieve.simulate.world import World


@dataclass(frozen=True)
class Source:
    share: float
    """Of people's days on the site."""
    buying: float
    """How readily its visitors buy, where 1 is usual."""
    referrer: str | None = None
    publisher: str | None = None
    utm_campaign: str | None = None


_DIRECT = Source(0.27, 1.1)
_NEWSLETTER = Source(0.01, 1.3, "https://mail.example/", None, "newsletter")
_PAID = Source(0, 0, "https://ptc-klickbonus.example/surf", "klickbonus", "autumn-reach")
SOURCES = (
    _DIRECT,
    Source(0.33, 1.0, "https://www.search.example/"),
    Source(0.05, 1.0, "https://find.example/"),
    Source(0.08, 1.2, "https://www.search.example/", None, "brand-search"),
    Source(0.05, 0.6, "https://social.example/", None, "autumn-reach"),
    Source(0.06, 1.4, "https://prylguiden.example/bast-i-test", "prylguiden"),
    Source(0.05, 1.6, "https://rabattkoll.example/koder", "rabattkoll"),
    Source(0.04, 0.7, "https://dagsnytt.example/ekonomi", "dagsnytt", "autumn-reach"),
    Source(0.03, 0.9, "https://teknikforum.example/trad", "teknikforum"),
    Source(0.02, 0.5, "https://spelhornan.example/", "spelhornan", "autumn-reach"),
    Source(0.008, 1.0, "https://hemmafixaren.example/blogg", "hemmafixaren"),
    Source(0.002, 0.8, "https://mammaliv.example/tips", "mammaliv"),
    _NEWSLETTER,
    _PAID,
)
_COLUMNS = ["referrer", "publisher", "utm_campaign"]
_PAID_SHARE = 0.022
_PASSING_AS_PEOPLE = (Kind.SWARM, Kind.RIVAL, Kind.FLEET)


def paid_clicks(scene: Scene, month: Month) -> Events:
    """Return the clicks of people who earn a little for each: real browsers, at home, by day."""
    world = scene.world
    if not world.partners or month.number < world.new_attacks_from:
        return np.empty(0, EVENT)
    rng = world.rng("paid clicks", month.number)
    visits = round(world.clicks_per_month * _PAID_SHARE / 1.6)
    members = scene.people.draw_locals(rng, max(1, visits // 2))
    people = members[Lottery(rng.lognormal(0, 0.7, len(members))).draw(rng, visits)]
    times = month.draw_times(rng, month.bustle, visits)
    first = arrive(scene, month, rng, people, times, np.zeros(visits, int))
    visit, place = runs(1 + rng.poisson(0.6, visits))
    events = first[visit]
    events["time_s"] += elapsed(50 * rng.lognormal(0, 0.8, len(events)), place)
    events["offer"] = Lottery(scene.market.popularity).draw(rng, len(events))
    events["account"], events["kind"] = NO_ACCOUNT, Kind.PAID_CLICK
    return events[events["time_s"] < month.end_s]


def source_columns(world: World, events: Events) -> pd.DataFrame:
    """Return each click's referrer, publisher and campaign. A visitor keeps theirs for the day."""
    day = (events["time_s"] // DAY_S).astype(np.int64)
    visitors = pd.DataFrame({"ip": events["address"], "agent": events["agent"], "day": day})
    ticket = pd.util.hash_pandas_object(visitors.assign(seed=world.seed), index=False) / 2.0**64
    edges = np.cumsum([source.share for source in SOURCES])
    chosen = np.searchsorted(edges / edges[-1], ticket)
    kind = events["kind"]
    chosen[(kind >= FIRST_SPAM_KIND) & ~np.isin(kind, _PASSING_AS_PEOPLE)] = SOURCES.index(_DIRECT)
    chosen[np.isin(kind, (Kind.NEWSLETTER, Kind.MAILING))] = SOURCES.index(_NEWSLETTER)
    chosen[kind == Kind.PAID_CLICK] = SOURCES.index(_PAID)
    return _as_frame()[_COLUMNS].take(chosen).reset_index(drop=True)


def readiness_to_buy(clicks: pd.DataFrame) -> "pd.Series[float]":
    """Return `Source.buying` for each click of the log."""
    return clicks[_COLUMNS].merge(_as_frame(), how="left")["buying"]


def _as_frame() -> pd.DataFrame:
    return pd.DataFrame(SOURCES).astype(dict.fromkeys(_COLUMNS, "str"))
