"""The facts that decide, in a line: "57 pages, no assets, 51 not found, product ids in order".

It says only what the log can show. Where a signal of the model says the same, that is its test.
Decisions keep the line after an erasure has emptied the URLs and user agents, so it quotes neither:
its words are this module's own and the names of declared crawlers.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import Literal

import pandas as pd

from botsieve.behaviour.signals import SIGNALS
from botsieve.review.facts.visits import Visits
from botsieve.wording import counted, duration

Lean = Literal["spam", "person", None]

_MOST_FACTS = 7
_NEARLY_ALL = 0.9
_ENOUGH = 10
"""Fewer pages or clicks than this show no habit."""
_DAWN = 6
_OUTDATED_YEARS = 3
_BEFORE_AN_ID = (
    r"(product|item|offer|store|shop|category|article|post|page|user|author|place|venue)"
    r"s?(?:_?id)?[/=]\d{2,12}(?:[/&?.]|$)"
)
_WELL_KNOWN = re.compile(
    r"(?:Mobile |Headless)?"
    r"(?:Chrome|Chromium|Firefox|Safari|Edge|IE|Opera|Samsung Internet|curl|Wget|Java|PhantomJS"
    r"|Python Requests|Python-urllib|Go-http-client|libwww-perl|okhttp)"
    r"(?: Mobile| Mini)?(?: WebView| iOS)?(?: \d{1,3})?"
)
_ERRORS = {"not found": (404, 410), "refused": (401, 403, 429)}
_HABITS = {
    "sign_ins": "straight to the sign-in",
    "probes": "probing for secrets",
    "feeds": "feeds or site maps",
    "head": "headers only (HEAD)",
    "old_protocol": "HTTP/1.0",
    "no_pauses": "no pauses",
    "round_the_clock": "round the clock",
}


@dataclass(frozen=True)
class Fact:
    text: str
    speaks_for: Lean = None


@lru_cache(maxsize=8)
def deciding_facts(visits: Visits) -> Sequence[Fact]:
    """The size, and then the rest. Where there are too many, those for a person are kept first."""
    size = list(_size(visits))
    finders = (_assets, _errors, _order, _referrers, _browsers, _habits, _targets, _origin)
    found = [fact for find in finders for fact in find(visits)]
    ranked = sorted(found, key=lambda fact: ("person", "spam", None).index(fact.speaks_for))
    return size + [fact for fact in found if fact in ranked[: _MOST_FACTS - len(size)]]


def facts_line(visits: Visits) -> str:
    line = ", ".join(fact.text for fact in deciding_facts(visits))
    return line + " (from a sample)" * visits.is_sample


def _size(visits: Visits) -> Iterator[Fact]:
    pages = visits.pages["ip"].value_counts()
    length = visits.lines["time"].max() - visits.lines["time"].min()
    during = f" in {duration(length.total_seconds())}" if length and pages.sum() > 1 else ""
    total = Fact(counted(int(pages.sum()), visits.unit) + during)
    if visits.addresses == 1:
        yield total
        return
    yield Fact(f"{visits.addresses:,} addresses")
    fewest, most = int(pages.min()), int(pages.max())
    if most - fewest <= 1:
        yield Fact(f"{f'{fewest} or ' * (fewest < most)}{counted(most, visits.unit)} each")
    elif not visits.is_sample:
        yield total
    else:
        usual = int(pages.quantile(0.5, interpolation="lower"))
        yield Fact(f"typically {counted(usual, visits.unit)} each")


def _assets(visits: Visits) -> Iterator[Fact]:
    visitors = visits.visitors
    if not visitors["log_has_assets"].any():
        return
    assets = visitors[visitors["log_has_assets"]].groupby("ip")["assets"].sum()
    # Search engines draw pages as browsers do.
    for_person: Lean = None if visitors["declared"].any() else "person"
    if not assets.any():
        yield Fact("no assets", "spam")
    elif visits.addresses == 1 and assets.sum() < (1 - _NEARLY_ALL) * visitors["served"].sum():
        yield Fact(f"only {counted(int(assets.sum()), 'asset')}", "spam")
    elif visits.addresses == 1:
        lean = for_person if _share(visits, "assets") >= 0.5 else None
        yield Fact(counted(int(assets.sum()), "asset"), lean)
    elif (loading := (assets > 0).mean()) >= 0.5:
        yield Fact(f"{_percent(loading)} load assets", for_person)
    else:
        yield Fact(f"{_percent(1 - loading)} load no assets", "spam")


def _errors(visits: Visits) -> Iterator[Fact]:
    for outcome, statuses in _ERRORS.items():
        failed = visits.pages["status"].isin(statuses)
        if failed.mean() >= 0.5:
            number = f"{failed.sum():,}" if visits.addresses == 1 else _percent(failed.mean())
            yield Fact(f"{number} {outcome}", "spam" if failed.sum() > 1 else None)


def _order(visits: Visits) -> Iterator[Fact]:
    if (share := _share(visits, "ids_in_order")) >= 0.5:
        urls = visits.pages["url"].astype("str").fillna("/product/10").str.lower()
        things = urls.str.extract(_BEFORE_AN_ID)[0].mode()
        yield _mostly(share, " ".join([*things[:1], "ids in order"]))
    if (share := _share(visits, "clockwork")) >= 0.5:
        pause_s = visits.visitors.loc[
            _showing(visits.visitors, "clockwork"), "usual_pause_s"
        ].median()
        yield _mostly(share, f"steady pauses of {duration(pause_s)}")
    elif visits.unit == "click":  # a table has little else to show
        gaps_s = visits.gaps_s
        if len(gaps_s) >= max(_ENOUGH, len(visits.pages) / 2):
            yield Fact(f"typically {duration(gaps_s.median())} apart")


def _referrers(visits: Visits) -> Iterator[Fact]:
    visitors = visits.visitors[visits.visitors["log_has_referrers"]]
    if not (pages := visitors["pages"].sum()):
        return
    if (unreferred := 1 - visitors["referred"].sum() / pages) >= _NEARLY_ALL:
        yield _mostly(unreferred, "no referrer")
    elif _share(visits, "links") >= 0.5:
        yield Fact("following the site's links", "person")
    elif (share := _share(visits, "no_links_many")) >= 0.5:
        yield _mostly(share, "following no link")


def _browsers(visits: Visits) -> Iterator[Fact]:
    visitors = visits.visitors
    if visitors["declared"].all():
        names = visits.lines["crawler"].dropna().unique()
        several = f"{len(names):,} declared crawlers"
        yield Fact(f"says it is {names[0]}" if len(names) == 1 else several, "spam")
        return
    if not visitors["log_has_agents"].any():
        return
    shares = visitors.groupby("browser")["pages"].sum() / visitors["pages"].sum()
    if shares.max() >= _NEARLY_ALL:
        name, oddity = _described(visitors[visitors["browser"] == shares.idxmax()])
        how_many = "mostly " if len(shares) > 1 else "all " * (visits.addresses > 1)
        yield Fact(how_many + name + f" ({oddity})" * bool(oddity), "spam" if oddity else None)
    elif (visitors["age_years"] >= _OUTDATED_YEARS).all():
        yield Fact(f"{len(shares):,} outdated browsers", "spam")
    elif _share(visits, "impossible_agent") >= 0.5:
        yield Fact(f"{len(shares):,} browsers, many of them impossible", "spam")
    else:
        yield Fact(f"{len(shares):,} browsers" + " at one address" * (visits.addresses == 1))


def _described(visitors: pd.DataFrame) -> tuple[str, str]:
    """The browser that they share, and what is wrong with it."""
    name, age = visitors["browser"].iloc[0], visitors["age_years"].median()
    known = _WELL_KNOWN.fullmatch(name)
    if visitors["user_agent"].isna().all():
        return "without a user agent", "not a browser"
    if visitors["is_tool"].all():
        return name if known else "a program", "not a browser"
    name = name if known else "one browser"
    if _showing(visitors, "impossible_agent").all():
        return name, "an impossible version"
    return name, f"{age:.0f} years old" if age >= _OUTDATED_YEARS else ""


def _habits(visits: Visits) -> Iterator[Fact]:
    if _share(visits, "robots") >= 0.5:
        yield Fact("robots.txt read", "spam")
    for signal, text in _HABITS.items():
        if (share := _share(visits, signal)) >= 0.5:
            yield _mostly(share, text)
    times = visits.pages["local_time"]
    if len(times) >= _ENOUGH and times.max() - times.min() >= timedelta(days=1):
        at_night = (times.dt.hour < _DAWN).mean()
        if not at_night:
            yield Fact("never at night")
        elif at_night >= 0.5:
            yield Fact(f"{_percent(at_night)} at night")


def _targets(visits: Visits) -> Iterator[Fact]:
    pages = visits.pages
    if len(pages) < _ENOUGH:
        return
    thing = "page" if pages["url"].notna().any() else "product"
    things = pages["url" if thing == "page" else "product"].value_counts() / len(pages)
    stores = pages["store"].value_counts(normalize=True)
    if things.max() >= _NEARLY_ALL:
        yield _mostly(things.max(), f"one {thing} over and over")
    elif stores.max() >= _NEARLY_ALL:
        yield Fact(f"{_percent(stores.max())} on one store")
    elif thing == "product" and len(things):
        at_stores = f" at {counted(len(stores), 'store')}" * bool(len(stores))
        yield Fact(counted(len(things), "product") + at_stores)
    elif len(stores):
        yield Fact(counted(len(stores), "store"))


def _origin(visits: Visits) -> Iterator[Fact]:
    if visits.visitors["is_front"].mean() >= 0.5:
        yield Fact("behind your own proxy or CDN")
    elif (share := _share(visits, "data_centre")) >= 0.5:
        yield _mostly(share, "from a data centre")


def _showing(visitors: pd.DataFrame, signal: str) -> "pd.Series[bool]":
    when = SIGNALS[f"visit_{signal}"].when
    named = [column for column in visitors.columns if column in when]  # each costs `eval` time
    return pd.Series(visitors[named].eval(when, engine="python"), dtype=bool)


def _share(visits: Visits, signal: str) -> float:
    """Of the pages, those whose visitor shows the signal."""
    pages = visits.visitors["pages"]
    return float(pages[_showing(visits.visitors, signal)].sum() / pages.sum())


def _mostly(share: float, text: str) -> Fact:
    return Fact("mostly " * bool(share < 1) + text, "spam")


def _percent(share: float) -> str:
    """Nothing short of all is rounded up to it."""
    return "all" if share == 1 else f"{min(share, 0.99):.0%}"
