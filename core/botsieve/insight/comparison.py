"""What some visitors did, beside what the site's ordinary visitors do."""

from dataclasses import dataclass
from functools import lru_cache
from http import HTTPStatus
from urllib.parse import quote, unquote

import numpy as np
import pandas as pd
import pyarrow as pa

from botsieve.behaviour.crowds import with_crowds
from botsieve.behaviour.weighing import plain_people, signals_shown
from botsieve.ingest.fields.urls import Urls
from botsieve.review.facts.visits import MonthLog, Visits
from botsieve.review.queue import QueueInputs, suspects
from botsieve.wording import counted
from botsieve.workspace import Snapshot
from botsieve.workspace.extracts import holds_extract

_ORDINARY_ADDRESSES = 400
_TOP = 3
_SHOWN_LINES = 1_000
_GAPS_S = {"0": 0, "1 s": 1, "3 s": 3, "10 s": 10, "30 s": 30}
_GAPS_S |= {"2 min": 120, "10 min": 600, "1 h": 3600, "6 h": 21_600}
_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"  # part of Persian spelling, for one
_STATUSES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}


@dataclass(frozen=True)
class Aspect:
    """One side of a row of the comparison."""

    shares: dict[str, float]
    """The commonest values; or, for a histogram, every bar by its lower end."""
    is_histogram: bool = False
    note: str = ""


def ordinary_visits(snapshot: Snapshot, month: str) -> Visits | None:
    """Some hundreds whom nothing flagged and nothing speaks against. An extract has none."""
    if holds_extract(snapshot):
        return None
    return _ordinary(MonthLog.of(snapshot, month), QueueInputs.of(snapshot, month))


@lru_cache(maxsize=2)
def _ordinary(log: MonthLog, queue: QueueInputs) -> Visits | None:
    stretch = log.stretch(log.period.start + (log.period.end - log.period.start) / 2)
    addresses = log.snapshot.rows(
        """
        SELECT ip FROM clicks ANTI JOIN flagged USING (ip)
        WHERE time >= $start AND time < $end AND crawler IS NULL AND label IS DISTINCT FROM 1
        GROUP BY ip ORDER BY hash(ip) LIMIT $most
        """,
        flagged=suspects(queue).select(["ip"]),
        most=_ORDINARY_ADDRESSES,
        **stretch.bounds,
    )
    if not addresses:
        return None
    lines = log.lines(stretch, "ip IN $ips::VARCHAR[]", ips=[ip for (ip,) in addresses])
    facts = with_crowds(log.facts(lines))
    people = facts.index[plain_people(facts, signals_shown(facts))]
    everyone = Visits(lines.to_pandas(), facts, len(addresses), is_sample=True)
    return everyone.only(people) if len(people) else None


def compared(own: Visits, ordinary: Visits | None) -> dict[str, list[Aspect]]:
    """By title, each aspect that the log shows: of `own`, and then of the `ordinary` if any."""
    sides = [_aspects(visits) for visits in (own, ordinary) if visits]
    nothing = Aspect({}, note="Not in the log")
    rows = {title: [side[title] or nothing for side in sides] for title in sides[0]}
    return {title: row for title, row in rows.items() if any(each != nothing for each in row)}


def one_ordinary(ordinary: Visits) -> Visits:
    """Somewhat busier than most, so that there is a visit to see."""
    requests = ordinary.visitors["requests"]
    return ordinary.only(requests.index[requests == requests.quantile(0.75, "lower")][:1])


def readable_lines(visits: Visits) -> pd.DataFrame:
    """The first lines with their URLs decoded, in the columns that the log has."""
    lines = visits.lines.head(_SHOWN_LINES)
    columns = ["local_time", *["ip"] * (visits.addresses > 1), "method", "status", "url"]
    columns += ["referrer", "store", *["product"] * bool(lines["url"].isna().all())]
    lines = lines[[*columns, "user_agent", "protocol"]].dropna(axis="columns", how="all")
    urls = lines.columns.intersection(["url", "referrer"])
    return lines.assign(**{name: lines[name].map(readable, na_action="ignore") for name in urls})


def readable(url: str) -> str:
    """Decoded, but for what cannot be read or would turn the text around it."""
    decoded = unquote(url)
    if "\N{REPLACEMENT CHARACTER}" in decoded:
        return url
    return "".join(c if c.isprintable() or c in _JOINERS else quote(c) for c in decoded)


@lru_cache(maxsize=8)
def _aspects(visits: Visits) -> dict[str, Aspect | None]:
    pages = visits.pages
    urls, referrers = pages["url"].dropna(), pages["referrer"].astype("str")
    shapes = pd.Series(Urls(pa.array(list(urls), pa.string())).actions({}).to_pylist(), urls.index)
    hosts = referrers.str.extract(r"^[\w-]+://([^/]+)")[0].fillna(referrers).fillna("None")
    statuses = pages["status"].dropna().astype(int)
    browsers = (
        pages["crawler"].astype("str").fillna(pages["visitor"].map(visits.visitors["browser"]))
    )
    shown = visits.visitors.filter(like="log_has_").any()
    return {
        "Each address": _size(visits),
        "URLs": _top(_named(shapes, urls)),
        "Referrers": _top(_named(hosts, referrers)) if shown["log_has_referrers"] else None,
        "Statuses": _top(statuses.map(_STATUSES).fillna(statuses.astype(str))),
        "Stores": _top(pages["store"]),
        "Products": _top(pages["product"]) if urls.empty else None,
        "Browsers": _top(browsers) if shown["log_has_agents"] else None,
        "Gaps": _gaps(visits.gaps_s),
        "Hours": _hours(pages["local_time"]),
        "Networks": _top(pages.drop_duplicates("ip")["host"]),
    }


def _size(visits: Visits) -> Aspect:
    each = visits.visitors.groupby("ip")[["assets"]].sum()
    each["pages"] = visits.pages["ip"].value_counts().reindex(each.index, fill_value=0)
    usual = each.quantile(0.5, interpolation="lower")
    note = counted(int(usual["pages"]), visits.unit)
    if visits.visitors["log_has_assets"].any():
        note += f" and {counted(int(usual['assets']), 'asset')}"
    return Aspect({}, note=f"Typically {note}" if len(each) > 1 else note)


def _named(groups: "pd.Series[str]", urls: "pd.Series[str]") -> "pd.Series[str]":
    """A group that is all one URL goes by that."""
    alike = urls.groupby(groups).transform("nunique") == 1
    return urls.where(alike, groups)


def _top(values: "pd.Series[str]") -> Aspect | None:
    shares = values.value_counts(normalize=True)
    if shares.empty:
        return None
    top = {readable(str(value)): share for value, share in shares[:_TOP].items()}
    return Aspect(top)


def _gaps(gaps_s: "pd.Series[float]") -> Aspect:
    if gaps_s.empty:
        return Aspect({}, note="No address came twice")
    counts, _ = np.histogram(gaps_s, [*_GAPS_S.values(), np.inf])
    shares = dict(zip(_GAPS_S, counts / len(gaps_s), strict=True))
    return Aspect(shares, is_histogram=True)


def _hours(times: "pd.Series[pd.Timestamp]") -> Aspect:
    shares = np.bincount(times.dt.hour, minlength=24) / len(times)
    return Aspect({f"{hour:02}": share for hour, share in enumerate(shares)}, is_histogram=True)
