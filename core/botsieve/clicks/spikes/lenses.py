"""The kinds of visit that an attack brings too many of, and that a sale leaves in proportion."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from botsieve.clicks.spikes.visits import Flags, Standing

Test = Callable[[pd.DataFrame], Flags]


def standing(*kinds: Standing) -> Test:
    chosen = np.uint8(sum(1 << kind for kind in kinds))
    return lambda visits: (chosen >> visits["standing"].to_numpy().view(np.uint8) & 1).view(bool)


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
