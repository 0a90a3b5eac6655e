"""The labels that the site's staff give when they review a month, mistakes included."""

import numpy as np
from numpy.random import Generator

from botsieve.simulate.events import FIRST_SPAM_KIND, Events, Kind

# The clicks at which an attacker has an even chance of being noticed. Staff sort by address, so
# it takes a store's complaint to uncover those who hide among people.
_EVEN_CHANCE_AT = {
    Kind.SCRAPER: 5,
    Kind.DECLARED_CRAWLER: 1,
    Kind.SUBNET_ROTATION: 12,
    Kind.PRICE_WATCHER: 10,
    Kind.BURST: 3,
    Kind.CARRIER_BOT: 15,
    Kind.SWARM: 400,
    Kind.RIVAL: 250,
    Kind.FLEET: 2_000,
}
_OVERLOOKED = 0.015
_BUSY_DAY_CLICKS = 25


def label_attack(rng: Generator, attack: Events, removal: int) -> None:
    """Mark most of an attacker's clicks with the removal's number, if the staff notice them."""
    if not len(attack):
        return
    odds = (len(attack) / _EVEN_CHANCE_AT[Kind(attack["kind"][0])]) ** 2
    if rng.random() < odds / (1 + odds):
        attack["removal"][rng.random(len(attack)) >= _OVERLOOKED] = removal


def mislabel_people(rng: Generator, day: Events, removal: int) -> None:
    """Mark some people's clicks of one day: neighbours of a bot, and keen bargain hunters."""
    address = day["address"]
    caught, clicks = np.unique(address[day["removal"] > 0], return_counts=True)
    swept = caught[(clicks >= 5) & (rng.random(len(caught)) < 0.25)]
    hunting = day["kind"] == Kind.BARGAIN_HUNTER
    hunters, clicks = np.unique(address[hunting], return_counts=True)
    suspected = hunters[(clicks >= _BUSY_DAY_CLICKS) & (rng.random(len(hunters)) < 0.02)]
    wronged = np.isin(address, swept) | (hunting & np.isin(address, suspected))
    day["removal"][wronged & (day["kind"] < FIRST_SPAM_KIND)] = removal
