"""Find each store's rises, and tell the swarms among them from the mailings."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from botsieve.causes.rises.campaigns import CampaignSettings
from botsieve.causes.rises.precedents import Precedents
from botsieve.causes.rises.rise import Rise, stored_rises
from botsieve.causes.spikes.attribution import attribute
from botsieve.causes.spikes.findings import Finding
from botsieve.causes.spikes.gathering import THREADS, Flags, Floats
from botsieve.causes.spikes.judging import is_rise
from botsieve.causes.spikes.scan import FEWEST_HITS
from botsieve.causes.spikes.scene import Scene, rest_of_site
from botsieve.causes.spikes.surges import Surge, find_surges
from botsieve.causes.spikes.tells import ORIGINS, Crowd, Tell, dies_away, tells_of
from botsieve.causes.spikes.visits import VisitLog, between, store_rows

_SITE_SAMPLE = 120_000
_DEVIATIONS = 4


@dataclass(frozen=True)
class _Seen:
    rise: Rise
    surge: Surge
    visits: pd.DataFrame
    """Those that are flagged if it is a swarm."""
    tells: list[Tell]
    plain: bool
    """Whether it stands out enough from the store's ordinary visits to ask the store about."""


def swarms(
    log: VisitLog, visits: pd.DataFrame, hours: range, certainty: float
) -> tuple[list[Finding], list[Rise]]:
    """The swarms that reach into `hours`, and all the rises that do, the swarms' included."""
    seen = _search(log, visits, hours.stop, certainty) if len(visits) else []
    start, end = log.time_of(hours.start), log.time_of(hours.stop)
    # The month before may be unscored, so its rises are taken from this search.
    stored = [
        rise
        for month, rises in stored_rises(log.snapshot).items()
        for rise in rises
        if rise.start >= log.snapshot.period(month).start  # or the month before has it too
    ]
    older = [rise for rise in stored if rise.end <= log.period.start]
    recent = [one.rise for one in seen if one.rise.end <= start and one.plain]
    precedents = Precedents(log.snapshot, older + recent)
    findings, rises = [], []
    for one in seen:
        if one.rise.end <= start or one.rise.start >= end:
            continue
        blamed = one.visits if precedents.call_swarm(one.rise) else one.visits[:0]
        if not one.rise.by_machines:
            blamed = _outside_campaigns(log, one.rise.store_id, blamed)
        flagged = blamed["address"].nunique() >= FEWEST_HITS / 2
        if flagged or one.plain:
            rises.append(one.rise.model_copy(update={"flagged": flagged}))
        if flagged and len(blamed := blamed[between(blamed, hours.start, hours.stop)]):
            findings.append(_finding(log, one, blamed))
    return findings, rises


def _search(log: VisitLog, visits: pd.DataFrame, until: int, certainty: float) -> list[_Seen]:
    surges: dict[int, list[Surge]] = defaultdict(list)
    for surge in find_surges(visits):
        surges[surge.store].append(surge)
    rows = store_rows(visits)
    sample = visits.iloc[:: 1 + len(visits) // _SITE_SAMPLE].copy()
    site = np.bincount(visits["hour"]).astype(float)

    def search(store: int) -> list[_Seen]:
        found, own = surges[store], visits.iloc[rows[store]]
        if not (due := [surge for surge in found if surge.window.start < until]):
            return []
        scene = Scene(
            own,
            calm=~reduce(np.logical_or, (surge.covers(own) for surge in found)),
            others=sample[sample["store"] != store],
            site=rest_of_site(site, own),
        )
        return list(_on_store(log, scene, due, certainty))

    with ThreadPoolExecutor(THREADS) as threads:
        return [one for found in threads.map(search, sorted(surges)) for one in found]


def _on_store(
    log: VisitLog, scene: Scene, surges: list[Surge], certainty: float
) -> Iterator[_Seen]:
    """Many lenses see the same rise. The strongest view speaks for it."""
    visits = scene.visits
    taken, judged = np.zeros(len(visits), bool), np.zeros(len(visits))
    for surge in surges:
        window = surge.window
        hits = surge.covers(visits) & surge.lens.hit(visits)
        if judged[hits].sum() > (window.hits - window.expected) / 2:
            continue
        if not is_rise(scene, surge):
            continue
        chances = attribute(scene, surge, taken)
        if visits["address"][chances >= 0.5].nunique() >= FEWEST_HITS / 2:
            crowd = Crowd.of(scene, chances)
            tells = tells_of(crowd)
            rise = _rise(log, surge, crowd, tells)
            if rise.unlike_people:
                chances = chances * _accused(visits, surge, tells)
            taken |= chances >= 0.5
            plain = _stands_out(visits, chances)
            yield _Seen(rise, surge, visits[chances >= certainty], tells, plain)
        judged = np.maximum(judged, chances)


def _stands_out(visits: pd.DataFrame, chances: Floats) -> bool:
    """Whether most of its visits can be named, and the store's own count would show them."""
    likely = chances >= 0.5
    if chances[likely].sum() <= chances.sum() / 2:
        return False
    start, end = np.quantile(visits["hour"][likely], [0.02, 0.98]).astype(int)
    ordinary = (1 - chances[between(visits, start, end + 1)]).sum()
    return bool(chances.sum() > _DEVIATIONS * np.sqrt(ordinary))


def _rise(log: VisitLog, surge: Surge, crowd: Crowd, tells: list[Tell]) -> Rise:
    start, end = crowd.quantiles(crowd.times_h, 0.02, 0.98).astype(int)
    return Rise(
        store_id=str(log.stores["store_id"][surge.store]),
        store_name=str(log.stores["name"][surge.store]),
        start=log.time_of(start),
        end=log.time_of(end + 1),
        clicks=round(float(crowd.chances @ crowd.visits["clicks"].to_numpy())),
        addresses=crowd.visits["address"][crowd.chances >= 0.5].nunique(),
        dies_away=dies_away(crowd, tells),
        tells={tell.name: tell.stark for tell in tells},
    )


def _accused(visits: pd.DataFrame, surge: Surge, tells: list[Tell]) -> Flags:
    """Those whom the surge accuses, and those from the crowd's other odd places."""
    accused = surge.accuses(visits)
    for tell in tells:
        if tell.name in ORIGINS:
            accused = accused | tell.shown_by.reindex(visits.index, fill_value=False).to_numpy()
    return accused


def _outside_campaigns(log: VisitLog, store_id: str, visits: pd.DataFrame) -> pd.DataFrame:
    for campaign in log.snapshot.settings(CampaignSettings).of_store(store_id):
        hours = log.hours_in(campaign.reach(log.snapshot.site.time_zone))
        visits = visits[~between(visits, hours.start, hours.stop)]
    return visits


def _finding(log: VisitLog, seen: _Seen, visits: pd.DataFrame) -> Finding:
    """The sentence gives no counts. The case has its own, and may hold other flags' clicks too."""
    first, last = visits["hour"].min(), visits["hour"].max()
    tells = sorted(seen.tells, key=lambda tell: not tell.stark)
    sentences = [
        f"From {log.hour_of(first)} to {log.hour_of(last + 1)}, these visitors came to "
        f"{seen.rise.store_name} on top of its usual ones, and for it alone.",
        *(tell.sentence(visits) for tell in tells),
    ]
    if not seen.rise.unlike_people:
        sentences.append("Earlier rises like this one were confirmed as spam, and none was honest.")
    mark = log.hour_of(seen.surge.window.start)
    return Finding("spike", seen.rise.store_id, mark, visits, " ".join(sentences))
