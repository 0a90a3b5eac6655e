"""Swarms: surges on one store that its usual visitors do not account for."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import reduce

import numpy as np
import pandas as pd

from botsieve.causes.spikes.attribution import attribute
from botsieve.causes.spikes.findings import Finding
from botsieve.causes.spikes.gathering import THREADS, Floats
from botsieve.causes.spikes.judging import is_attack
from botsieve.causes.spikes.scan import FEWEST_HITS
from botsieve.causes.spikes.scene import Scene, rest_of_site
from botsieve.causes.spikes.surges import Surge, find_surges
from botsieve.causes.spikes.visits import VisitLog, store_rows

_SITE_SAMPLE = 120_000


def swarms(log: VisitLog, visits: pd.DataFrame, hours: range, certainty: float) -> list[Finding]:
    """The swarms that reach into `hours`."""
    if visits.empty:
        return []
    surges: dict[int, list[Surge]] = defaultdict(list)
    for surge in find_surges(visits):
        surges[surge.store].append(surge)
    rows = store_rows(visits)
    sample = visits.iloc[:: 1 + len(visits) // _SITE_SAMPLE].copy()
    site = np.bincount(visits["hour"]).astype(float)

    def search(store: int) -> list[Finding]:
        found, own = surges[store], visits.iloc[rows[store]]
        due = [s for s in found if s.window.start < hours.stop and s.window.end > hours.start]
        if not due:
            return []
        scene = Scene(
            own,
            calm=~reduce(np.logical_or, (surge.covers(own) for surge in found)),
            others=sample[sample["store"] != store],
            site=rest_of_site(site, own),
        )
        return list(_on_store(log, scene, due, certainty))

    with ThreadPoolExecutor(THREADS) as threads:
        return [finding for found in threads.map(search, sorted(surges)) for finding in found]


def _on_store(
    log: VisitLog, scene: Scene, surges: list[Surge], certainty: float
) -> Iterator[Finding]:
    """Many lenses see the same swarm. The strongest view speaks for it."""
    taken, judged = np.zeros(len(scene.visits), bool), np.zeros(len(scene.visits))
    for surge in surges:
        window = surge.window
        hits = surge.covers(scene.visits) & surge.lens.hit(scene.visits)
        if judged[hits].sum() > (window.hits - window.expected) / 2:
            continue
        if not is_attack(scene, surge):
            continue
        chances = attribute(scene, surge, taken)
        judged = np.maximum(judged, chances)
        blamed = chances >= certainty
        if scene.visits["address"][blamed].nunique() >= FEWEST_HITS / 2:
            taken |= blamed
            yield _finding(log, scene.visits[blamed], chances[blamed], surge)


def _finding(log: VisitLog, visits: pd.DataFrame, chances: Floats, surge: Surge) -> Finding:
    store, window = log.stores.loc[surge.store], surge.window
    clicks = visits["clicks"].to_numpy()
    evidence = (
        f"From {log.hour_of(window.start)} to {log.hour_of(window.end)}, {store['name']} had "
        f"{window.hits:,} visits {surge.lens.who}. "
        f"Its own norm and the rest of the site give about {max(window.expected, 1):,.0f}. "
        f"The other kinds of visitor whom a sale brings did not come with them. "
        f"{clicks.sum():,} clicks from {visits['address'].nunique():,} addresses account for it, "
        f"of which about {clicks @ (1 - chances):,.0f} may be people's."
    )
    return Finding("spike", str(store["store_id"]), log.hour_of(window.start), visits, evidence)
