"""The people who use the site, and the lines through which they reach it."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from botsieve.simulate.agents import desktop_agents, phone_agents
from botsieve.simulate.draws import Floats, Ints, Lottery, zipf
from botsieve.simulate.events import NO_ACCOUNT
from botsieve.simulate.market import Market
from botsieve.simulate.months import DAY_S
from botsieve.simulate.networks import Internet, Use
from botsieve.simulate.world import World

_PEOPLE_PER_MONTHLY_CLICK = 0.6
_PEOPLE_PER_GATEWAY = 120
_SPARE_ACCOUNTS = 1_000
_IPV6_LINES = 0.114


@dataclass(frozen=True)
class Population:
    """One array entry for each person. An address of 0 means that they have no such line."""

    by_activity: Lottery
    hunter_share: float
    """The share of visits that bargain hunters make."""
    hunter: NDArray[np.bool_]
    foreign: NDArray[np.bool_]
    home: Ints
    lease_days: Ints
    ipv6: NDArray[np.bool_]
    office: Ints
    vpn: Ints
    gateway: Ints
    """The carrier's address that the person's phone shares with many others."""
    phone_share: Floats
    desktop_agent: Ints
    phone_agent: Ints
    account: Ints
    wish: Ints
    """An offer that the person keeps coming back to."""
    longing: Floats
    """The share of their visits that start there. Some check it daily for a price drop."""
    account_names: list[str]
    """User ids by account. The last ones are nobody's, and are there for bots to register."""

    def home_address(self, internet: Internet, people: Ints, time_s: Floats) -> Ints:
        """Return the address logged for these people's home lines at these times."""
        home, day = self.home[people], (time_s // DAY_S).astype(int)
        # The address staggers the leases, so that a household's members move together.
        lease = (day + home) // self.lease_days[people]
        return np.where(
            self.ipv6[people], internet.placeholders(home, day), internet.renewed(home, lease)
        )

    def draw_locals(self, rng: Generator, count: int) -> Ints:
        """Draw people who live in the home country, whether they use the site much or not."""
        return rng.choice(np.flatnonzero(~self.foreign), count)

    def draw_spare_account(self, rng: Generator) -> int:
        """Draw an account that belongs to no person."""
        return len(self.account_names) - 1 - int(rng.integers(_SPARE_ACCOUNTS))


def build_population(world: World, market: Market, internet: Internet) -> Population:
    """Make people of whom most come once or never in a month, and a few come daily."""
    rng = world.rng("population")
    count = round(world.clicks_per_month * _PEOPLE_PER_MONTHLY_CLICK)
    activity = np.minimum(rng.lognormal(0, 1.15, count), 60)
    hunter = np.arange(count) % 1_500 == 0
    activity[hunter] = rng.uniform(6, 35, hunter.sum())

    residence = rng.choice(3, count, p=[0.90, 0.03, 0.07])
    lines = [internet.draw(rng, use, count) for use in (Use.HOME, Use.NEIGHBOUR, Use.ABROAD)]
    household = np.arange(count) - (rng.random(count) < 0.15)
    foreign = residence[household] > 0

    def shared(use: Use, share: float, people_per_address: int, head: float) -> Ints:
        """Give a share of the locals one of a pool of addresses, of which some are crowded."""
        pool = internet.draw(rng, use, 3 + round(count * share / people_per_address))
        chosen = pool[Lottery(zipf(len(pool), 0.8, head)).draw(rng, count)]
        return np.where((rng.random(count) < share) & ~foreign, chosen, 0)

    registered = rng.random(count) < 0.1 * activity**0.5
    numbers = 100_000 + rng.permutation(int(registered.sum()) + _SPARE_ACCOUNTS)
    return Population(
        by_activity=Lottery(activity),
        hunter_share=float(activity[hunter].sum() / activity.sum()),
        hunter=hunter,
        foreign=foreign,
        home=np.choose(residence, lines)[household],
        lease_days=rng.choice([3, 20, 90, 1_000], count, p=[0.1, 0.2, 0.3, 0.4])[household],
        ipv6=(rng.random(count) < _IPV6_LINES)[household],
        office=shared(Use.OFFICE, 0.35, 25, head=2),
        vpn=np.maximum(
            shared(Use.SERVER_ABROAD, 0.04, 12, head=5),
            shared(Use.SERVER_AT_HOME, 0.015, 20, head=5),
        ),
        gateway=shared(Use.CARRIER, 1.0, _PEOPLE_PER_GATEWAY, head=8),
        phone_share=rng.beta(0.9, 0.8, count),
        desktop_agent=desktop_agents(rng, count),
        phone_agent=phone_agents(rng, count),
        account=np.where(registered, np.cumsum(registered) - 1, NO_ACCOUNT),
        wish=Lottery(market.popularity).draw(rng, count),
        longing=rng.beta(0.5, 1.5, count),
        account_names=[f"u{number}" for number in numbers],
    )
