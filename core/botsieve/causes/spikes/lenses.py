"""The kinds of visit that an attack brings too many of, and that a sale leaves in proportion."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from botsieve.causes.spikes.gathering import Flags, Standing

Test = Callable[[pd.DataFrame], Flags]

OUTSIDERS = (Standing.KNOWN_ADDRESS, Standing.STRANGER)
_LONERS = (Standing.REGULAR, *OUTSIDERS)


def standing(*kinds: Standing) -> Test:
    def test(visits: pd.DataFrame) -> Flags:
        standings = visits["standing"].to_numpy()
        found = np.zeros(len(standings), bool)
        for kind in kinds:
            found |= standings == kind.value
        return found

    return test


anyone = standing(*Standing)
comparing = standing(Standing.REGULAR_COMPARING, Standing.NEWCOMER_COMPARING)
_alone = standing(*_LONERS)


def _both(first: Test, second: Test) -> Test:
    return lambda visits: first(visits) & second(visits)


def _at_night(visits: pd.DataFrame) -> Flags:
    hours = visits["hour"].to_numpy()
    return hours - hours // 24 * 24 < 6  # NumPy divides by a constant far faster than it takes %


def _returning(visits: pd.DataFrame) -> Flags:
    return visits["varied"].to_numpy() & (visits["days"].to_numpy() > 1)


def _busy(visits: pd.DataFrame) -> Flags:
    return visits["clicks"].to_numpy() >= 3


def _heavy(visits: pd.DataFrame) -> Flags:
    return visits["all_clicks"].to_numpy() >= 5


@dataclass(frozen=True)
class Lens:
    """The share of `hit` among `trial`, in each store or in each slice of it."""

    who: str
    """Completes "visits ..."."""
    hit: Test
    trial: Test
    kin: tuple[Test, ...]
    """Kinds of visit that come along if the hits are people. Each must be missing in an attack."""
    suspects: tuple[Standing, ...]
    lift: float
    """How many times their norm the hits must be."""
    by: str | None = None
    """The column that cuts the store into slices."""
    within: bool = False
    """Whether the trials are the slice's own, as where a sale can favour it, or the store's."""
    step_h: int = 1
    longest_h: int = 32 * 24
    promotable: bool = False
    """Whether a campaign that wins new customers can raise the share."""


def _of_outsiders(who: str, kinds: tuple[Standing, ...], trait: Test | None = None) -> Lens:
    """A campaign brings newcomers who compare, and a newsletter regulars who do not."""
    known = [kind for kind in _LONERS if kind not in kinds]
    kin = (standing(Standing.NEWCOMER_COMPARING), standing(*known))
    hit = _both(standing(*kinds), trait) if trait else standing(*kinds)
    return Lens(who, hit, anyone, kin, kinds, lift=2 if trait else 1.25, promotable=not trait)


def _of_loners(who: str, trait: Test | None = None, by: str | None = None) -> Lens:
    """People from one place, or at an odd hour, still compare stores."""
    hit, kin = (_both(_alone, trait), _both(comparing, trait)) if trait else (_alone, comparing)
    return Lens(f"{who} that went to no other store", hit, _alone, (kin,), _LONERS, lift=3, by=by)


_ALSO_BY_CATEGORY = (
    _of_outsiders("by visitors who never clicked another store", OUTSIDERS),
    _of_outsiders("from addresses that never clicked another store", (Standing.STRANGER,)),
    _of_outsiders(
        "by visitors who returned but never clicked another store", OUTSIDERS, _returning
    ),
    replace(_of_loners("at night", _at_night), step_h=24),
)
LENSES = (
    *_ALSO_BY_CATEGORY,
    *(
        replace(lens, who=f"in one category {lens.who}", by="category", within=True)
        for lens in _ALSO_BY_CATEGORY
    ),
    _of_outsiders("of three clicks or more by visitors to no other store", OUTSIDERS, _busy),
    _of_outsiders("by visitors with five clicks or more and none elsewhere", OUTSIDERS, _heavy),
    _of_loners("from one country", by="country"),
    _of_loners("from one network", by="network"),
    _of_loners("with one kind of browser", by="agent"),
    # Sales favour categories too, but less steeply.
    replace(_of_loners("in one category", by="category"), lift=15, longest_h=18, promotable=True),
)
