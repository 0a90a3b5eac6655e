"""The few numbers from which a whole simulated world follows."""

import zlib
from dataclasses import dataclass
from datetime import date

import numpy as np

from botsieve.errors import BotsieveError

TIME_ZONE = "Europe/Stockholm"
MIN_CLICKS_PER_MONTH = 1_000


@dataclass(frozen=True)
class World:
    """A Swedish price-comparison site with its visitors and attackers.

    Equal worlds give equal clicks, and adding months leaves the earlier ones as they were.

    Attributes:
        seed: Picks the stores, networks, people and attackers.
        start: The first day of the first month.
        months: How many calendar months there are.
        clicks_per_month: About how many clicks an ordinary month has. Black Friday adds more.
        spam_share: Spam clicks as a share of `clicks_per_month`.
        new_attacks_from: The first month with swarms and rivals, counted from 1.
        unreviewed_months: How many of the last months the staff have not labelled yet.
        app_users: How many of the visitors also use the site's app, which logs their requests.
        mailing_share: Further clicks, as a share of `clicks_per_month`, by the readers of stores'
            mailings. They are people, wholly new to the site, and compare nothing.
        fleet_share: Further spam, as a share of `clicks_per_month`, by fleets of home addresses.
            Fleets come with the other new attacks.
        partners: Whether the log says where each click came from, and stores report orders. One
            partner then sends paid clicks, which come with the other new attacks.
    """

    seed: int = 0
    start: date = date(2025, 9, 1)
    months: int = 3
    clicks_per_month: int = 40_000
    spam_share: float = 0.016
    new_attacks_from: int = 3
    unreviewed_months: int = 0
    app_users: int = 0
    mailing_share: float = 0.0
    fleet_share: float = 0.0
    partners: bool = False

    def __post_init__(self) -> None:
        requirements = {
            "The seed must be 0 or more.": self.seed >= 0,
            "The start must be the first day of a month.": self.start.day == 1,
            "Simulate at least one month.": self.months >= 1,
            f"Simulate at least {MIN_CLICKS_PER_MONTH:,} clicks a month.": (
                self.clicks_per_month >= MIN_CLICKS_PER_MONTH
            ),
            "The spam share must be from 0 to 0.5.": 0 <= self.spam_share <= 0.5,
            "The mailings' share must be from 0 to 0.5.": 0 <= self.mailing_share <= 0.5,
            "The fleets' share must be from 0 to 0.5.": 0 <= self.fleet_share <= 0.5,
            "The first month with new attacks is counted from 1.": self.new_attacks_from >= 1,
            "The number of app users must be 0 or more.": self.app_users >= 0,
            f"The number of unreviewed months must be from 0 to {self.months}.": (
                0 <= self.unreviewed_months <= self.months
            ),
        }
        for message, met in requirements.items():
            if not met:
                raise BotsieveError(message)

    def rng(self, *purpose: str | int) -> np.random.Generator:
        """Return the random stream for one purpose, which no other part's draws disturb."""
        return np.random.default_rng([self.seed, zlib.crc32(repr(purpose).encode())])


SAMPLE = World(unreviewed_months=1, app_users=420, partners=True)
"""The world in sample_data/: September to November 2025, with November still to be reviewed."""
