"""Simulated visitors of a site that logs no coordinates: readers, and the usual robots."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from botsieve.simulate.draws import Ints, log_uniform
from botsieve.simulate.requests.activity import SHOP_ACTIONS, Action, Activity, screens, sittings
from botsieve.simulate.requests.city import HOUR, WEEK
from botsieve.simulate.requests.crawlers import schedule
from botsieve.simulate.requests.people import waking_times

ROBOTS = ("search engine", "scraper", "poller", "scanner")


def reader(rng: Generator, images: float) -> Activity:
    """A person's week in a browser, which fetches about `images` files with a new page."""
    visits = 1 if rng.random() < 0.4 else int(log_uniform(rng, 1, 120))
    starts_s = waking_times(rng, rng.uniform(5, 11) * HOUR, int(rng.integers(1, 8)), visits)
    time_s, opens = sittings(rng, starts_s, 1 if rng.random() < 0.3 else log_uniform(rng, 1, 25))
    count = len(time_s)
    action = screens(rng, opens, rng.lognormal(-0.5, 1))
    action[opens & (rng.random(count) < rng.random())] = Action.SHOP
    action[opens & (rng.random(count) < 0.05)] = Action.LOGIN
    has_item = np.isin(action, [*SHOP_ACTIONS, Action.SEARCH])
    pages = replace(
        Activity.of(rng, time_s, action),
        item=has_item * rng.integers(int(log_uniform(rng, 5, 3000)), size=count),
        status=rng.choice([200, 302, 304, 404], count, p=rng.dirichlet([12, 0.4, 0.4, 0.2])),
        referred=(~opens | (rng.random(count) < 0.55)) & (rng.random() < 0.95),
    )
    # After the first page of a visit most files are in the browser's cache.
    wanted = images * np.where(opens, 1, rng.uniform(0.05, 0.6)) * (rng.random() < 0.75)
    parts = [pages, _images(rng, pages, rng.poisson(wanted))]
    if rng.random() < 0.12:
        parts.append(_open_tab(rng, pages, rng.choice(starts_s)))
    return Activity.joined(parts).between(0, WEEK)


def robot(rng: Generator, trade: str, images: float) -> Activity:
    """A week of one of the `ROBOTS`."""
    count = int(log_uniform(rng, 2, 60) if rng.random() < 0.4 else log_uniform(rng, 20, 2500))
    time_s = schedule(rng, count, rng.random())
    item = rng.integers(count * rng.choice([2, 50]), size=count)
    status = rng.choice([200, 301, 304, 404], count, p=rng.dirichlet([6, 0.5, 0.4, 0.4]))
    if trade == "poller":
        action = np.full(count, rng.choice([Action.MAIN, Action.FEED, Action.SHOP]))
        item = item % rng.integers(1, 4) * (action == Action.SHOP)
    elif trade == "scanner":
        action = np.full(count, rng.choice([Action.LOGIN, Action.SHOP]))
        item = item * (action == Action.SHOP)
        status = np.where(rng.random(count) < rng.random(), rng.choice([403, 404]), 200)
    elif trade == "search engine":
        kinds = [*SHOP_ACTIONS, Action.MAIN, Action.FEED, Action.IMAGE, Action.ROBOTS]
        action = rng.choice(kinds, count, p=rng.dirichlet([3, 1, 1, 0.5, 0.3, 0.3, 0.6]))
        action[0] = Action.ROBOTS if rng.random() < 0.5 else action[0]
        item = item * np.isin(action, [*SHOP_ACTIONS, Action.IMAGE])
    elif rng.random() < 0.4:
        action = screens(rng, rng.random(count) < 0.1, 0.0)
    else:
        action = rng.choice(SHOP_ACTIONS[: rng.integers(1, 4)], count)
    pages = replace(
        Activity.of(rng, time_s, action),
        item=item,
        status=status,
        head=np.full(count, rng.random() < (0.4 if trade == "poller" else 0.04)),
        referred=np.full(count, rng.random() < 0.15),
    )
    if rng.random() < 0.3:
        pages = replace(pages, token=np.full(count, pages.token[0]))
    drives_a_browser = trade == "scraper" and count < 500 and rng.random() < 0.2
    files = _images(rng, pages, rng.poisson(images * drives_a_browser / 3, count))
    return Activity.joined([pages, files]).between(0, WEEK)


def _open_tab(rng: Generator, pages: Activity, start_s: float) -> Activity:
    """A page that is left open asks for news at a steady beat, for minutes or for hours."""
    time_s = start_s + np.arange(int(log_uniform(rng, 3, 300))) * log_uniform(rng, 10, 120)
    beats = Activity.of(rng, time_s, rng.choice([Action.NEARBY, Action.CART]))
    return replace(beats, referred=np.full(len(time_s), pages.referred.any()))


def _images(rng: Generator, pages: Activity, counts: Ints) -> Activity:
    time_s = np.repeat(pages.time_s, counts) + rng.exponential(0.7, counts.sum())
    return replace(
        Activity.of(rng, time_s, Action.IMAGE),
        item=rng.integers(int(log_uniform(rng, 30, 2000)), size=len(time_s)),
        status=np.where(rng.random(len(time_s)) < rng.choice([0, 0, 0.5]), 304, 200),
        referred=np.full(len(time_s), pages.referred.any() or rng.random() < 0.9),
    )
