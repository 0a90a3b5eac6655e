"""Which visits are the attack's? A Poisson mixture of people and attack, fitted by EM.

People's number and habits are given. The attack is people's profile times a lift for each group of
each aspect: a category, an hour, a network. Every lift is fitted without the source that it is
used on, and only as far as it foretells the other sources, so noise earns none.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd
from numba import njit

from botsieve.causes.spikes.gathering import Floats, Ints

_ROUNDS = 14
_PRIORS = (0.1, 0.5, 2.5, 12.0, 60.0, np.inf)
"""The strengths, in visits, with which a group's lift may be drawn towards 1."""


@dataclass(frozen=True)
class Aspect:
    """One side of a visit, in groupings from coarse to fine. Aspects are taken as independent."""

    suspects: pd.DataFrame
    people: pd.DataFrame
    """Examples of ordinary visits, in the same columns."""
    weights: Floats
    """How much each example counts."""
    sampled: bool = True
    """Whether a group without an example may still hold people."""


class _Grouping(NamedTuple):
    suspects: Ints
    people: Ints
    size: int
    fellows: Ints
    """Shared by one source's visits within a group."""


def attack_chances(
    aspects: Sequence[Aspect], sources: Ints, people: float, most: float, first_guess: Floats
) -> Floats:
    """Each suspect visit's chance of being the attack's, where `people` of them are ordinary.

    The attack is held to `most` visits, lest it grow into some odd group of people.
    """
    sources = pd.factorize(sources)[0]
    groupings = [_groupings(aspect, sources) for aspect in aspects]
    lifts = np.ones((len(aspects), len(sources)))
    chances = first_guess
    for _ in range(_ROUNDS):
        attack_odds = np.clip(chances.sum(), 1e-9, most) / people
        for number, aspect in enumerate(aspects):
            other_odds = prod([*lifts[:number], *lifts[number + 1 :]], start=attack_odds)
            lifts[number] = _lifts(aspect, groupings[number], chances, other_odds)
        odds = attack_odds * lifts.prod(axis=0)
        while (chances := odds / (1 + odds)).sum() > most:
            odds *= 0.7
    return chances


def _groupings(aspect: Aspect, sources: Ints) -> list[_Grouping]:
    groupings = []
    for column in aspect.suspects:
        both = np.concatenate([aspect.suspects[column], aspect.people[column]])
        codes, values = pd.factorize(both)
        suspects, people = codes[: len(sources)], codes[len(sources) :]
        fellows = pd.factorize(sources * len(values) + suspects)[0]
        groupings.append(_Grouping(suspects, people, len(values), fellows))
    return groupings


def _lifts(
    aspect: Aspect, groupings: Sequence[_Grouping], chances: Floats, other_odds: Floats
) -> Floats:
    """How much likelier each suspect's side is in the attack than among people."""
    attack = chances.sum()
    lifts = np.ones(len(chances))
    if not len(aspect.weights):
        return lifts
    due_each = aspect.weights * attack / aspect.weights.sum()
    unseen = float((due_each**2).sum() / max(attack, 1e-9)) if aspect.sampled else 0.0
    for groups in groupings:
        _refine(groups, chances, other_odds, unseen, lifts, due_each)
    return lifts


@njit(cache=True, nogil=True, error_model="numpy")
def _refine(
    groups: _Grouping,
    chances: Floats,
    other_odds: Floats,
    unseen: float,
    lifts: Floats,
    due_each: Floats,
) -> None:
    """Bring one more grouping into `lifts` and `due_each`, at the prior that fits best."""
    seen, due, own = np.zeros(groups.size), np.zeros(groups.size), np.zeros(len(chances))
    for row, chance in enumerate(chances):
        seen[groups.suspects[row]] += chance
        own[groups.fellows[row]] += chance
    for example, group in enumerate(groups.people):
        due[group] += due_each[example]

    # A fit is the sum of log(1 + odds). Taking products first spares most of the logarithms.
    fits, products = np.zeros(len(_PRIORS)), np.ones(len(_PRIORS))
    for row, group in enumerate(groups.suspects):
        by_others = max(seen[group] - own[groups.fellows[row]], 0)
        due_here, odds = due[group] + unseen * lifts[row], other_odds[row] * lifts[row]
        for number in range(len(_PRIORS)):
            products[number] *= 1 + odds * _shrunk(by_others, due_here, _PRIORS[number])
            if products[number] > 1e100:
                fits[number] += np.log(products[number])
                products[number] = 1
    best, best_fit = _PRIORS[0], -np.inf
    for number in range(len(_PRIORS)):
        fit = fits[number] + np.log(products[number])
        if fit > best_fit:
            best, best_fit = _PRIORS[number], fit

    for row, group in enumerate(groups.suspects):
        by_others = max(seen[group] - own[groups.fellows[row]], 0)
        lifts[row] *= _shrunk(by_others, due[group] + unseen * lifts[row], best)
    for example, group in enumerate(groups.people):
        due_each[example] *= _shrunk(seen[group], due[group], best)


@njit(cache=True, nogil=True, inline="always")
def _shrunk(seen: float, due: float, prior: float) -> float:
    return (seen + prior) / (due + prior) if prior < np.inf else 1.0
