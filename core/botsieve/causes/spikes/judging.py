"""Set aside the surges that a sale explains, by who came with them and when."""

import numpy as np
import pandas as pd
from scipy.special import bdtr, pdtrc

from botsieve.causes.spikes.gathering import Flags, Ints
from botsieve.causes.spikes.lenses import Test, anyone, standing
from botsieve.causes.spikes.scan import FEWEST_HITS, Window
from botsieve.causes.spikes.scene import Scene
from botsieve.causes.spikes.surges import Surge
from botsieve.causes.spikes.visits import between

_LEAST_LEEWAY, _MOST_LEEWAY = 1.5, 6
_CHANCE = 1e-3
_RARE_KIN = 0.05
_LEAST_RISE = 1.1
_PROMOTED_LIFT = 1.4
_PROMOTED_SHARE = 0.3


def is_rise(scene: Scene, surge: Surge) -> bool:
    """Whether it is a crowd that no sale accounts for: a swarm, or a mailing's readers."""
    inside = scene.visits[surge.covers(scene.visits)]
    return (
        _is_a_crowd(inside[surge.lens.hit(inside)], surge)
        and _adds_traffic(scene, surge)
        and _beats_its_own_days(scene, surge)
        and not (surge.lens.promotable and _is_promotion(scene, surge))
        and all(_stayed_away(scene, surge, inside, kin) for kin in surge.lens.kin)
    )


def too_few(came: int, among: int, usual_share: float, leeway: float = _LEAST_LEEWAY) -> bool:
    """Whether the odds have fallen by more than `leeway` times, beyond chance.

    They do fall in a sale, whose visitors begin at the store where others come to it by comparing.
    """
    least = usual_share / (usual_share + leeway * (1 - usual_share))
    return bool(bdtr(came, among, least) < _CHANCE)


def _is_a_crowd(hits: pd.DataFrame, surge: Surge) -> bool:
    """Whether the excess is more than a few addresses that come every day."""
    excess_share = 1 - surge.window.expected / surge.window.hits
    return hits["address"].nunique() * excess_share >= FEWEST_HITS


def _adds_traffic(scene: Scene, surge: Surge) -> bool:
    """A share also rises when the others stay away."""
    hours = scene.visits["hour"].to_numpy()[
        surge.in_slice(scene.visits) & surge.lens.hit(scene.visits)
    ]
    return surge.window.hits > _LEAST_RISE * _due(scene, hours, surge.window, len(scene.site))


def _beats_its_own_days(scene: Scene, surge: Surge) -> bool:
    """The site is a poor guide while another store is attacked, so the median day must agree."""
    visits, lens, window = scene.visits, surge.lens, surge.window
    in_slice, inside = surge.in_slice(visits), between(visits, window.start, window.end)
    hit = lens.hit(visits) & in_slice
    miss = lens.trial(visits) & ~hit & (in_slice if lens.within else True)
    day = visits["hour"].to_numpy() // 24
    hits, misses = (np.bincount(day[kind & ~inside], minlength=day[-1] + 1) for kind in (hit, miss))
    if not (days := misses > 0).any():
        return True
    usual_odds = np.median(hits[days] / misses[days])
    return bool(window.hits >= lens.lift**0.75 * usual_odds * (miss & inside).sum())


def _is_promotion(scene: Scene, surge: Surge) -> bool:
    """Whether visitors above suspicion came in step and in earnest, to the slice or the store."""
    visits, window = scene.visits, surge.window
    hours, inside = visits["hour"].to_numpy(), between(visits, window.start, window.end)
    trusted = ~standing(*surge.lens.suspects)(visits)
    for part in (surge.in_slice(visits), anyone(visits)):
        usual, others = (
            max(
                _due(scene, hours[part & kind], window, reach_h)
                for reach_h in (len(scene.site), max(window.end - window.start, 12))
            )
            for kind in (trusted, ~trusted)
        )
        came = int((inside & part & trusted).sum())
        if (
            came >= _PROMOTED_LIFT * usual
            and came - usual >= _PROMOTED_SHARE * ((inside & part).sum() - usual - others)
            and pdtrc(came - 1, usual) < _CHANCE
        ):
            return True
    return False


def _due(scene: Scene, hours: Ints, window: Window, reach_h: int) -> float:
    """How many of these visits the window would have at the rate of so many hours around it."""
    start, end = window.start - reach_h, window.end + reach_h
    before, first, last, after = np.searchsorted(hours, [start, window.start, window.end, end])
    bustle = scene.bustle(window.start, window.end)
    return float(
        bustle * (first - before + after - last + 1) / (scene.bustle(start, end) - bustle + 1e-9)
    )


def _stayed_away(scene: Scene, surge: Surge, inside: pd.DataFrame, kin: Test) -> bool:
    """Kin that the site hardly ever sees cannot speak for the hits."""

    def family(visits: pd.DataFrame) -> Flags:
        return np.asarray(kin(visits) | surge.lens.hit(visits))

    usual = scene.usual_share(kin, family, surge.window.start, surge.window.end)
    leeway = min(max(surge.lens.lift, _LEAST_LEEWAY), _MOST_LEEWAY)
    return usual <= _RARE_KIN or too_few(kin(inside).sum(), family(inside).sum(), usual, leeway)
