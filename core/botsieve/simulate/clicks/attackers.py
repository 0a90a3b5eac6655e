"""Who attacks in a month, and how hard."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from botsieve.simulate.clicks import bots, fraud
from botsieve.simulate.clicks.scene import Scene
from botsieve.simulate.draws import Ints
from botsieve.simulate.events import Events, Kind
from botsieve.simulate.months import Month
from botsieve.simulate.world import World

_SURVIVAL = 0.3
"""The chance that an attacker is still at it in the next month."""
_FEWEST_CLICKS = 3
_CLICKS_PER_RIVAL = 220


@dataclass(frozen=True)
class _Trade:
    act: Callable[[bots.Attack], Events]
    share: float
    """The usual part of the month's spam, relative to the other trades at work."""
    crowding: float
    """Attackers for each square root of the trade's clicks."""
    signed_in: float = 0.0
    new: bool = False


_TRADES = {
    Kind.SCRAPER: _Trade(bots.scraper, 0.39, 0.40, signed_in=0.2),
    Kind.DECLARED_CRAWLER: _Trade(bots.declared_crawler, 0.09, 0.10),
    Kind.SUBNET_ROTATION: _Trade(bots.subnet_rotation, 0.17, 0.12, signed_in=0.1),
    Kind.PRICE_WATCHER: _Trade(bots.price_watcher, 0.14, 0.45, signed_in=0.25),
    Kind.BURST: _Trade(bots.burst, 0.16, 0.40, signed_in=0.05),
    Kind.CARRIER_BOT: _Trade(bots.carrier_bot, 0.05, 0.10, signed_in=0.2),
    Kind.SWARM: _Trade(fraud.swarm, 0.23, 0.08, new=True),
    Kind.RIVAL: _Trade(fraud.rival, 0.11, 0.0, signed_in=0.1, new=True),
}
_FLEETS = _Trade(fraud.fleet, 0.0, 0.05, new=True)
"""They come on top of the month's spam, at the world's `fleet_share`."""


def attacks_in(scene: Scene, month: Month) -> Iterator[Events]:
    """Yield the month's spam, one attacker at a time."""
    world = scene.world
    rng = world.rng("attackers", month.number)
    has_new = month.number >= world.new_attacks_from
    trades = {kind: trade for kind, trade in _TRADES.items() if has_new or not trade.new}
    shares = rng.dirichlet([120 * trade.share for trade in trades.values()])
    total = world.clicks_per_month * world.spam_share * rng.lognormal(0, 0.06)
    work = [*zip(trades, trades.values(), total * shares, strict=True)]
    if has_new:
        work.append((Kind.FLEET, _FLEETS, world.clicks_per_month * world.fleet_share))
    for kind, trade, volume in work:
        for slot, clicks in enumerate(_sizes(rng, kind, trade, volume).tolist()):
            identity = (kind.name, slot, _first_month(world, kind, slot, month.number))
            luck = world.rng("luck", kind.name, slot, month.number)
            events = trade.act(bots.Attack(scene, month, clicks, world.rng(*identity), luck))
            events["kind"] = kind
            registration = world.rng("account", *identity)
            if registration.random() < trade.signed_in:
                events["account"] = scene.people.draw_spare_account(registration)
            yield events[events["time_s"] < month.end_s]


def _sizes(rng: Generator, kind: Kind, trade: _Trade, clicks: float) -> Ints:
    """Split a trade's clicks among its attackers, largest first: a few large and many small."""
    if not clicks:
        return np.empty(0, int)
    if kind is Kind.RIVAL:
        # A hand tires, so a larger site has more rivals rather than busier ones.
        count, spread = clicks / _CLICKS_PER_RIVAL, 0.5
    else:
        count = trade.crowding * np.sqrt(clicks)
        spread = 0.9 if kind in (Kind.SWARM, Kind.FLEET) else 1.6
    weights = np.sort(rng.lognormal(0, spread, max(1, round(count))))[::-1]
    return np.asarray(np.maximum(np.round(clicks * weights / weights.sum()), _FEWEST_CLICKS), int)


def _first_month(world: World, kind: Kind, slot: int, month: int) -> int:
    """Return the month in which the attacker now in this slot took it over."""
    survival = 0.9 if kind is Kind.DECLARED_CRAWLER else _SURVIVAL
    while month > 1 and world.rng("survival", kind.name, slot, month).random() < survival:
        month -= 1
    return month
