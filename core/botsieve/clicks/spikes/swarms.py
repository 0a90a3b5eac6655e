"""Swarms: surges on one store that its usual visitors do not account for."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from botsieve.clicks.spikes.attribution import attribute
from botsieve.clicks.spikes.findings import Finding
from botsieve.clicks.spikes.judging import is_attack
from botsieve.clicks.spikes.scan import FEWEST_HITS
from botsieve.clicks.spikes.scene import Scene, rest_of_site
from botsieve.clicks.spikes.surges import Surge, find_surges
from botsieve.clicks.spikes.visits import Floats, VisitLog, store_rows

_SITE_SAMPLE = 120_000


def swarms(
    log: VisitLog, visits: pd.DataFrame, hours: range, certainty: float
) -> Iterator[Finding]:
    """Yield the swarms that reach into `hours`."""
    if visits.empty:
        return
    surges = sorted(find_surges(visits), key=lambda surge: surge.store)
    rows = store_rows(visits)
    sample = visits.iloc[:: 1 + len(visits) // _SITE_SAMPLE]
    site = np.bincount(visits["hour"]).astype(float)
    for store, group in groupby(surges, key=lambda surge: surge.store):
        found, own = list(group), visits.iloc[rows[store]]
        due = [s for s in found if s.window.start < hours.stop and s.window.end > hours.start]
        if not due:
            continue
        scene = Scene(
            own,
            calm=~np.any([surge.covers(own) for surge in found], axis=0),
            others=sample[sample["store"] != store],
            site=rest_of_site(site, own),
        )
        yield from _on_store(log, scene, due, certainty)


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
        if scene.visits["visitor"][blamed].nunique() >= FEWEST_HITS / 2:
            taken |= blamed
            yield _finding(log, scene.visits[blamed], chances[blamed], surge)


def _finding(log: VisitLog, visits: pd.DataFrame, chances: Floats, surge: Surge) -> Finding:
    store, window = log.stores.loc[surge.store], surge.window
    clicks = visits["clicks"].to_numpy()
    evidence = (
        f"From {log.hour_of(window.start)} to {log.hour_of(window.end)}, {store['name']} had "
        f"{window.hits:,} visits {surge.lens.who}. "
        f"Its own norm and the rest of the site give about {window.expected:,.0f}. A sale would "
        f"also have brought people who compare stores, and regular visitors. "
        f"{clicks.sum():,} clicks from {visits['address'].nunique():,} addresses account for it, "
        f"of which about {clicks @ (1 - chances):,.0f} may be people's."
    )
    return Finding("spike", store["store_id"], log.hour_of(window.start), visits, evidence)
