"""Stores' mailings to their own customers, who have never seen the site and compare nothing."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from botsieve.simulate.clicks.scene import Scene
from botsieve.simulate.clicks.shoppers import arrive
from botsieve.simulate.draws import Floats, Ints, Lottery, elapsed, log_uniform, runs
from botsieve.simulate.events import NO_ACCOUNT, Events, Kind
from botsieve.simulate.months import Month

_MAILINGS_PER_ROOT_CLICK = 0.1
_REGULAR_SENDERS = 0.5
"""The share of a month's mailings that come from a store which sends one every month."""
_LEVEL_CAMPAIGNS = 0.2
"""The share that are advertised at a level pace for some days, where the others die away."""


def mailings_in(scene: Scene, month: Month) -> Iterator[Events]:
    """Yield the month's mailings, one at a time."""
    world = scene.world
    clicks = world.clicks_per_month * world.mailing_share
    count = int(np.ceil(_MAILINGS_PER_ROOT_CLICK * np.sqrt(clicks)))
    sizes = world.rng("mailings", month.number).lognormal(0, 0.8, count)
    for slot, size in enumerate(sizes):
        regular = slot < _REGULAR_SENDERS * count
        habits = world.rng("sender", slot, 0 if regular else month.number)
        luck = world.rng("mailing", slot, month.number)
        events = _mailing(scene, month, habits, luck, clicks * size / sizes.sum())
        yield events[events["time_s"] < month.end_s]


def _mailing(
    scene: Scene, month: Month, habits: Generator, luck: Generator, clicks: float
) -> Events:
    offers = _advertised(scene, habits, luck)
    further, returning = habits.uniform(0, 1), habits.uniform(0, 0.15)
    people = _readers(scene, habits, luck, 1 + round(clicks / (1 + further) / (1 + returning)))
    hours = _reading_hours(month, habits, luck)
    time_s = month.draw_times(luck, hours, len(people))
    readers = arrive(scene, month, luck, people, time_s, offers[people * 0])
    # They live as the site's people do, on the same networks, but at addresses of their own.
    leases = luck.integers(1, 10**6, len(people))
    readers["address"] = scene.internet.renewed(readers["address"], leases)
    readers["account"], readers["kind"] = NO_ACCOUNT, Kind.MAILING

    again = readers[luck.random(len(readers)) < returning]
    again["time_s"] = month.draw_times(luck, hours, len(again))
    visits = np.concatenate([readers, again])
    visit, place = runs(1 + luck.poisson(further, len(visits)))
    events = visits[visit]
    events["time_s"] += elapsed(45 * luck.lognormal(0, 1, len(events)), place)
    events["offer"] = scene.market.draw_offers(luck, offers, len(events))
    return events


def _advertised(scene: Scene, habits: Generator, luck: Generator) -> Ints:
    """Draw the offers in a mailing: a few, one category's, or all of the store's."""
    market = scene.market
    store = market.draw_store(habits)
    few = market.draw_offers(luck, store, int(luck.integers(1, 9)))
    return (few, market.draw_categories(luck, store, at_most=1), store)[habits.integers(3)]


def _readers(scene: Scene, habits: Generator, luck: Generator, count: int) -> Ints:
    """Draw people whom the readers take after. A list may lean to phones, or keep to Sweden."""
    people = scene.people
    weights = (people.phone_share + 0.01) ** habits.uniform(0, 2)
    if habits.random() < 0.5:
        weights = weights * ~people.foreign
    return Lottery(weights).draw(luck, count)


def _reading_hours(month: Month, habits: Generator, luck: Generator) -> Floats:
    """Draw hourly weights: from the hour of sending, halving every 1 to 36 hours, or level."""
    sent = Lottery((month.hour >= 6) & (month.hour <= 21)).one(luck)
    since = np.arange(len(month.hour)) - sent
    if habits.random() < _LEVEL_CAMPAIGNS:
        pace = 1.0 * (since < 24 * habits.integers(1, 6))
    else:
        pace = 0.5 ** (np.abs(since) / log_uniform(habits, 1, 36))
    return np.asarray((since >= 0) * pace * month.bustle)
