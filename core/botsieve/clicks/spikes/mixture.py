"""Which visits are the attack's? A Poisson mixture of people and attack, fitted by EM.

People's number and habits are given. The attack is people's profile times a lift for each group of
each aspect: a category, an hour, a network. Every lift is fitted without the source that it is
used on, and only as far as it foretells the other sources, so noise earns none.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from botsieve.clicks.spikes.gathering import Floats, Ints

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


@dataclass(frozen=True)
class _Grouping:
    suspects: Ints
    people: Ints
    count: int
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
            other_odds = attack_odds * np.delete(lifts, number, axis=0).prod(axis=0)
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
        seen = np.asarray(np.bincount(groups.suspects, chances, groups.count), float)
        due = np.asarray(np.bincount(groups.people, due_each, groups.count), float)
        own = np.bincount(groups.fellows, chances)[groups.fellows]
        by_others = np.maximum(seen[groups.suspects] - own, 0)
        due_here = due[groups.suspects] + unseen * lifts
        trials = [_shrunk(by_others, due_here, prior) for prior in _PRIORS]
        fits = [np.log1p(other_odds * lifts * trial).sum() for trial in trials]
        best = int(np.argmax(fits))
        lifts = lifts * trials[best]
        due_each = due_each * _shrunk(seen, due, _PRIORS[best])[groups.people]
    return lifts


def _shrunk(seen: Floats, due: Floats, prior: float) -> Floats:
    return np.ones(len(seen)) if np.isinf(prior) else (seen + prior) / (due + prior)
