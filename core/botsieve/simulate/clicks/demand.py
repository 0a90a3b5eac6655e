"""When people come and what for: everyday shopping, sales, newsletters and Black Friday."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from botsieve.simulate.clicks.scene import Scene
from botsieve.simulate.draws import Floats, Ints, Lottery, log_uniform
from botsieve.simulate.events import Kind
from botsieve.simulate.months import DAY_S, Month

# Extra traffic, in ordinary days, from the Monday before Black Friday to Cyber Monday.
_BLACK_WEEK = {-4: 0.4, -3: 0.3, -2: 0.35, -1: 0.6, 0: 2.0, 1: 0.6, 2: 0.55, 3: 0.7}
_PROMOTED_SHARE = 0.025
"""About how much of an ordinary month's traffic sales and newsletters bring."""


@dataclass(frozen=True)
class Demand:
    """A reason for people to come during one month."""

    kind: Kind
    hourly_clicks: Floats
    """The expected clicks in each hour of the month."""
    offers: Ints
    weights: Floats
    """How likely a visit is to start at each of the offers."""


def demands_in(scene: Scene, month: Month) -> list[Demand]:
    """Return all that brings people to the site in this month."""
    world, market = scene.world, scene.market
    rng = world.rng("demand", month.number)
    ordinary = world.clicks_per_month * (1 - world.spam_share - _PROMOTED_SHARE)
    weather = rng.lognormal(0, 0.04, 32)[month.day]
    hourly = month.bustle * weather * ordinary / len(month.hour)
    everything = np.arange(len(market.store))
    return [
        Demand(Kind.SHOPPER, hourly, everything, market.popularity),
        *_promotions(scene, month, rng),
        *_black_friday(scene, month, hourly),
    ]


def daily_taste(scene: Scene, month: Month, day: int) -> Floats:
    """Return a factor on each offer's popularity, as prices and fashions move over the days."""
    market = scene.market
    today = month.start_s // DAY_S + day
    taste = np.ones(len(market.store))
    for name, group, spread, days in (
        ("store", market.store, 0.12, 20),
        ("store", market.store, 0.07, 1),
        ("category", market.category, 0.10, 10),
        ("product", market.product, 0.45, 12),
        ("offer", np.arange(len(taste)), 0.30, 5),
    ):
        # A fresh level every so many days, with a straight line from one to the next.
        knot, along = divmod(today, days)
        before, after = (
            scene.world.rng("taste", name, days, at).normal(0, spread, group.max() + 1)
            for at in (knot, knot + 1)
        )
        taste *= np.exp(before + (after - before) * along / days)[group]
    return taste


def _promotions(scene: Scene, month: Month, rng: Generator) -> Iterator[Demand]:
    """Yield stores' sales, which last for days, and their newsletters, which fade in hours."""
    market = scene.market
    shares = market.store_shares
    for number in range(2 + len(shares) // 10):
        offers = market.draw_store(rng)
        usual_day = shares[market.store[offers[0]]] * scene.world.clicks_per_month / 30
        if rng.random() < 0.5:
            offers = market.draw_categories(rng, offers, at_most=3)
        if number % 2:
            sent = Lottery((month.hour >= 7) & (month.hour <= 19)).one(rng)
            since = np.arange(len(month.hour)) - sent
            shape = (since >= 0) * (1 + np.abs(since) / rng.uniform(1, 4)) ** -2.0 * month.bustle
            kind, clicks = Kind.NEWSLETTER, usual_day * log_uniform(rng, 0.4, 3)
        else:
            days = int(rng.integers(1, 8))
            first = rng.integers(1, month.day[-1] - days + 2)
            shape = month.bustle * ((month.day >= first) & (month.day < first + days))
            kind, clicks = Kind.SALE, usual_day * days * log_uniform(rng, 0.4, 3)
        discounts = rng.lognormal(0, 1.2, len(offers))
        hourly = (clicks + 20) * shape / shape.sum()
        yield Demand(kind, hourly, offers, market.popularity[offers] * discounts)


def _black_friday(scene: Scene, month: Month, ordinary: Floats) -> Iterator[Demand]:
    """Yield the week's rush, of which some stores get many times their share and others none."""
    after = month.days_after_black_friday
    extra = ordinary * np.array([_BLACK_WEEK.get(day, 0.0) for day in after.tolist()])
    if not extra.any():
        return
    # The deals open at midnight, and people stay up for them.
    extra += (after == 0) * ordinary.mean() * 4 * 0.4**month.hour
    market, rng = scene.market, scene.world.rng("black friday")
    stores = len(market.store_shares)
    effort = rng.lognormal(0, 0.8, stores) * (rng.random(stores) < 0.75)
    effort[0] = max(effort[0], 0.5)
    season = rng.lognormal(0, 0.5, market.category.max() + 1)
    deals = rng.lognormal(0, 1.0, len(market.store))
    weights = market.popularity * effort[market.store] * season[market.category] * deals
    yield Demand(Kind.BLACK_FRIDAY, extra, np.arange(len(weights)), weights)
