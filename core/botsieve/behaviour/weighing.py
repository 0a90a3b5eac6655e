"""What each signal is worth on this site: how much likelier it is among bots than among people.

Both shares start from values that hold on most sites, and move towards those of this log's plain
bots and plain people. These are picked by the other topics' signals, never by the one weighed.
"""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from botsieve.behaviour.signals import TOPICS, Signal

Visitors = NDArray[np.bool_]
Shown = Mapping[Signal, Visitors]

_USUAL_WORTH_VISITORS = 30
_MOST_GAIN = 0.5
"""Plain bots are not the ones that hide, so they may add only this much to a weight."""


def signals_shown(facts: pd.DataFrame) -> dict[Signal, Visitors]:
    shown, columns = {}, dict(facts.items())  # `facts.eval` would gather them anew for each signal
    for signals in TOPICS.values():
        left = np.ones(len(facts), bool)
        for signal in signals:
            holds = pd.eval(signal.when, engine="python", resolvers=[columns])
            shown[signal] = left & np.asarray(holds, bool)
            left &= ~shown[signal]
    return shown


def weights(facts: pd.DataFrame, shown: Shown) -> pd.DataFrame:
    """For each visitor and signal: its log-odds where the visitor shows it, and else 0."""
    weighed = {}
    for signals in TOPICS.values():
        others = {signal: who for signal, who in shown.items() if signal not in signals}
        bots, people = plain_bots(facts, others), plain_people(facts, others)
        for signal in signals:
            who = shown[signal]
            weighed[signal.feature] = who * _weight(signal, who[bots], who[people])
    return pd.DataFrame(weighed, index=facts.index, dtype=np.float32)


def plain_bots(facts: pd.DataFrame, shown: Shown) -> Visitors:
    return facts["declared"].to_numpy(bool) | _any(shown, lambda signal: signal.damning)


def plain_people(facts: pd.DataFrame, shown: Shown) -> Visitors:
    """Those with nothing against them, and the best thing for them that the log can show."""
    unsuspected = ~facts["declared"].to_numpy(bool) & ~_any(shown, lambda s: s.suspicious)
    for proofs in ("assets",), ("links", "arrived"):
        if (people := unsuspected & _any(shown, lambda s, proofs=proofs: s.name in proofs)).any():
            return people
    return unsuspected


def _any(shown: Shown, wanted: Callable[..., bool]) -> Visitors:
    return np.any([who & wanted(signal) for signal, who in shown.items()], axis=0)


def _weight(signal: Signal, bots: Visitors, people: Visitors) -> float:
    usual = np.log(signal.bots / signal.people)
    among_bots = (_share(bots, signal.bots) + signal.bots) / 2
    among_people = _share(people, signal.people)
    if signal.suspicious:
        weight = np.log(max(among_bots, signal.bots) / among_people)
        return float(np.clip(weight, 0, usual + _MOST_GAIN))
    return float(np.clip(np.log(among_bots / among_people), usual - _MOST_GAIN, usual / 2))


def _share(visitors: Visitors, usual: float) -> float:
    counted = visitors.sum() + _USUAL_WORTH_VISITORS * usual
    return float(counted / (len(visitors) + _USUAL_WORTH_VISITORS))
