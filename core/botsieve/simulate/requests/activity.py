"""What one simulated user asks for, and the flow through the app that people follow."""

from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Self

import numpy as np
from numba import njit
from numpy.random import Generator
from numpy.typing import NDArray

from botsieve.simulate.draws import Floats, Ints
from botsieve.simulate.requests.city import NOWHERE, Flags, Points


class Action(IntEnum):
    """What a request does. The first nine are the screens of the app."""

    MAIN = 0
    SEARCH = 1
    NEARBY = 2
    OFFERS = 3
    SHOP = 4
    MENU = 5
    REVIEWS = 6
    CART = 7
    PURCHASE = 8
    POSITION = 9
    CHECK_IN = 10
    IMAGE = 11
    ROBOTS = 12
    FEED = 13
    LOGIN = 14


PATHS = (
    "/home",
    "/search",
    "/nearby",
    "/offers",
    "/shops/{id}",
    "/shops/{id}/menu",
    "/shops/{id}/reviews",
    "/cart",
    "/purchase",
    "/position",
    "/checkin",
    "/images/{id}.jpg",
    "/robots.txt",
    "/feed",
    "/login",
)
SHOP_ACTIONS = (Action.SHOP, Action.MENU, Action.REVIEWS)
POSTED_ACTIONS = (Action.CART, Action.PURCHASE, Action.CHECK_IN, Action.LOGIN)

# How likely each next screen is (columns), after each screen (rows), in the order of `Action`.
FLOW = np.array(
    [
        [0.5, 4.0, 3.0, 1.5, 1.5, 0.0, 0.0, 0.1, 0.0],
        [0.5, 2.0, 0.5, 0.2, 6.0, 0.0, 0.0, 0.0, 0.0],
        [0.5, 1.0, 2.0, 0.3, 6.0, 0.0, 0.0, 0.0, 0.0],
        [2.0, 1.0, 0.5, 1.0, 5.0, 0.0, 0.0, 0.0, 0.0],
        [0.5, 1.5, 1.0, 0.2, 1.0, 4.5, 1.5, 0.0, 0.0],
        [0.3, 1.0, 1.0, 0.1, 1.5, 1.0, 1.0, 3.5, 0.0],
        [0.3, 1.5, 1.0, 0.1, 2.0, 4.0, 0.5, 0.0, 0.0],
        [0.5, 0.3, 0.0, 0.5, 0.3, 2.5, 0.0, 1.0, 5.0],
        [8.0, 0.5, 0.5, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0],
    ]
)


@dataclass(frozen=True)
class Activity:
    """One user's requests as parallel arrays. Times are seconds from a Monday's midnight."""

    time_s: Floats
    at: Points
    viewed: Points
    action: Ints
    item: Ints
    token: Ints
    status: Ints
    head: Flags
    referred: Flags

    @classmethod
    def of(cls, rng: Generator, time_s: Floats, action: Ints | Action) -> Self:
        """Successful requests from no place, each with a fresh random token."""
        count = len(time_s)
        return cls(
            time_s=time_s,
            at=np.full(count, NOWHERE),
            viewed=np.full(count, NOWHERE),
            action=np.full(count, action, dtype=np.int64),
            item=np.zeros(count, dtype=np.int64),
            token=rng.integers(1, 10_000, count),
            status=np.full(count, 200),
            head=np.zeros(count, dtype=np.bool_),
            referred=np.zeros(count, dtype=np.bool_),
        )

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """The parts one after another."""
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def take(self, rows: Flags | NDArray[np.intp]) -> Self:
        """Some of the requests, by mask or by position."""
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def between(self, start_s: float, end_s: float) -> Self:
        """The requests of a period, in order of time."""
        inside = self.take((self.time_s >= start_s) & (self.time_s < end_s))
        return inside.take(np.argsort(inside.time_s, kind="stable"))

    def __len__(self) -> int:
        return len(self.time_s)


def screens(rng: Generator, opens_app: Flags, appetite: float) -> Ints:
    """Walk through the app, from the main page at each opening; appetite scales buying."""
    flow = FLOW * rng.lognormal(0, 0.4, FLOW.shape)
    flow[:, [Action.CART, Action.PURCHASE]] *= appetite
    cumulative = np.cumsum(flow / flow.sum(axis=1, keepdims=True), axis=1)
    actions: Ints = _walk(cumulative, opens_app, rng.random(len(opens_app)))
    return actions


def sittings(rng: Generator, starts_s: Floats, length: float) -> tuple[Floats, Flags]:
    """Times of requests in sittings of about `length` requests, and which ones open a sitting."""
    sizes = rng.geometric(1 / max(length, 1), len(starts_s))
    first = np.cumsum(sizes) - sizes
    opens = np.zeros(sizes.sum(), dtype=np.bool_)
    opens[first] = True
    read_s = np.cumsum(rng.lognormal(rng.uniform(1.8, 4), rng.uniform(0.5, 1.3), len(opens)))
    return np.repeat(starts_s - read_s[first], sizes) + read_s, opens


@njit(cache=True, nogil=True)
def _walk(cumulative: Floats, opens_app: Flags, draws: Floats) -> Ints:
    actions = np.zeros(len(draws), dtype=np.int64)
    for step in range(1, len(draws)):
        if not opens_app[step]:
            actions[step] = np.searchsorted(cumulative[actions[step - 1], :-1], draws[step])
    return actions
