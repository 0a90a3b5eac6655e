"""People's clicks: a day's visits, and how each one unfolds."""

import numpy as np
from numpy.random import Generator

from botsieve.simulate.clicks.demand import Demand, daily_taste
from botsieve.simulate.clicks.scene import Scene
from botsieve.simulate.draws import Floats, Ints, Lottery, elapsed, runs
from botsieve.simulate.events import EVENT, NO_ACCOUNT, Events, Kind, make_events
from botsieve.simulate.months import Month

_CLICKS_PER_VISIT = 1.9
_CLICKS_PER_HUNT = 10.0
_DOUBLE_CLICKS = 0.02


def shopper_clicks(scene: Scene, month: Month, day: int, demands: list[Demand]) -> Events:
    """Return the clicks of the visits that begin on this day. The last may run past midnight."""
    rng = scene.world.rng("shoppers", month.number, day)
    taste = daily_taste(scene, month, day)
    hunters = scene.people.hunter_share
    per_visit = _CLICKS_PER_VISIT * (1 - hunters) + _CLICKS_PER_HUNT * hunters
    browsing = Lottery(scene.market.popularity * taste)
    parts = [np.empty(0, EVENT)]
    for demand in demands:
        hourly = demand.hourly_clicks * (month.day == day)
        count = int(rng.poisson(hourly.sum() / per_visit / (1 + _DOUBLE_CLICKS)))
        if not count:
            continue
        people = scene.people.by_activity.draw(rng, count)
        offers = demand.offers[Lottery(demand.weights * taste[demand.offers]).draw(rng, count)]
        if demand.kind is Kind.SHOPPER:
            returning = rng.random(count) < scene.people.longing[people]
            offers = np.where(returning, scene.people.wish[people], offers)
        visits = arrive(scene, month, rng, people, month.draw_times(rng, hourly, count), offers)
        if demand.kind is not Kind.SHOPPER:
            visits["kind"] = demand.kind
        parts.append(_browse(scene, rng, visits, people, browsing))
    clicks = np.concatenate(parts)
    again = clicks[rng.random(len(clicks)) < _DOUBLE_CLICKS]
    again["time_s"] += rng.lognormal(-0.5, 0.9, len(again))
    again["kind"] = Kind.DOUBLE_CLICK
    return np.concatenate([clicks, again])


def arrive(
    scene: Scene, month: Month, rng: Generator, people: Ints, time_s: Floats, offers: Ints
) -> Events:
    """Return each visit's first click, made on the device and line that suit the hour."""
    who, count = scene.people, len(people)
    on_phone = rng.random(count) < who.phone_share[people]
    working = month.office_hours[month.hour_at(time_s)] == 1
    # Phones move between neighbouring gateways as they reconnect.
    gateway = who.gateway[people]
    gateway = np.where(gateway > 0, gateway ^ rng.integers(2, size=count), 0)
    lines = {
        Kind.VPN: (who.vpn[people], rng.random(count) < 0.8),
        Kind.OFFICE: (who.office[people], working & (rng.random(count) < 0.7)),
        Kind.CARRIER: (gateway, on_phone & (rng.random(count) < np.where(working, 0.7, 0.45))),
    }
    used = [(address > 0) & chosen for address, chosen in lines.values()]
    home = who.home_address(scene.internet, people, time_s)
    visits = make_events(
        time_s,
        np.select(used, [address for address, _ in lines.values()], home),
        offers,
        np.where(on_phone, who.phone_agent[people], who.desktop_agent[people]),
    )
    at_home = np.where(who.foreign[people], Kind.ABROAD, Kind.SHOPPER)
    visits["kind"] = np.select(used, list(lines), at_home)
    visits["kind"][who.hunter[people]] = Kind.BARGAIN_HUNTER
    visits["account"] = np.where(rng.random(count) < 0.8, who.account[people], NO_ACCOUNT)
    return visits


def _browse(
    scene: Scene, rng: Generator, visits: Events, people: Ints, browsing: Lottery
) -> Events:
    """Continue visits: to other stores' offers of the product, to its rivals, or elsewhere."""
    market = scene.market
    hunting = scene.people.hunter[people]
    further = np.where(hunting, _CLICKS_PER_HUNT, _CLICKS_PER_VISIT) - 1
    visit, place = runs(1 + rng.negative_binomial(0.7, 0.7 / (0.7 + further)))
    clicks = visits[visit]

    # Some open a row of tabs within seconds; others read each store's page first.
    in_tabs = rng.random(len(visits)) < np.where(hunting, 0.5, 0.15)
    typical_gap_s = np.where(in_tabs, 4.0, 55.0)[visit]
    clicks["time_s"] += elapsed(typical_gap_s * rng.lognormal(0, 1.0, len(clicks)), place)

    # The longer a visit lasts, the further it strays from where it began.
    stray = np.where(place == 0, np.nan, rng.random(len(clicks)) ** (1 / (1 + place / 4)))
    offers = clicks["offer"]
    comparing, nearby, elsewhere = stray < 0.4, (stray >= 0.4) & (stray < 0.87), stray >= 0.87
    evenly = Lottery(np.sqrt(market.popularity))
    offers[comparing] = evenly.beside(rng, offers[comparing], market.product)
    offers[nearby] = browsing.beside(rng, offers[nearby], market.category)
    offers[elsewhere] = browsing.draw(rng, int(elsewhere.sum()))
    return clicks
