"""The bots that are there from the first month.

Each function makes one attacker's clicks for one month. It draws what the attacker is (address,
targets, pace) from `habits`, which starts the same for as long as the attacker lives, and what
happens this month from `luck`.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from botsieve.simulate.agents import borrowed_agents, declared_agent, phone_agents
from botsieve.simulate.clicks.scene import Scene
from botsieve.simulate.draws import Floats, Ints, Lottery, elapsed, log_uniform, runs
from botsieve.simulate.events import Events, make_events
from botsieve.simulate.months import DAY_S, HOUR_S, Month
from botsieve.simulate.networks import Use

_ORIGINS = {
    Use.SERVER_ABROAD: 0.70,
    Use.ABROAD: 0.17,
    Use.SERVER_AT_HOME: 0.04,
    Use.HOME: 0.05,
    Use.OFFICE: 0.02,
    Use.NEIGHBOUR: 0.02,
}
_LARGEST_DAILY_JOB = 0.001
"""As a share of the site's monthly clicks."""


@dataclass(frozen=True)
class Attack:
    """One attacker's part in one month."""

    scene: Scene
    month: Month
    clicks: int
    habits: Generator
    luck: Generator


def scraper(attack: Attack) -> Events:
    """Copy a part of the catalogue from one machine, in long runs."""
    address, offers = _machine(attack), _catalogue(attack)
    time_s = _crawl_times(attack)
    return make_events(time_s, address, offers, borrowed_agents(attack.habits, attack.clicks))


def declared_crawler(attack: Attack) -> Events:
    """Index the whole site politely: around the clock, slowly, under its own name."""
    habits, luck, month = attack.habits, attack.luck, attack.month
    agent = declared_agent(habits)
    fleet = _subnet(attack, Use.SERVER_ABROAD)[: habits.integers(1, 7)]
    appetite = luck.lognormal(0, 0.6, 32)[month.day]
    offers = Lottery(attack.scene.market.popularity**0.3).draw(luck, attack.clicks)
    time_s = month.draw_times(luck, appetite, attack.clicks)
    return make_events(time_s, luck.choice(fleet, attack.clicks), offers, agent)


def subnet_rotation(attack: Attack) -> Events:
    """Scrape through rented blocks of proxies, so that no single address looks busy."""
    habits = attack.habits
    use = Use.SERVER_ABROAD if habits.random() < 0.9 else Use.SERVER_AT_HOME
    per_subnet = round(log_uniform(habits, 8, 250))
    subnets = [_subnet(attack, use)[:per_subnet] for _ in range(habits.choice([1, 1, 1, 2, 3]))]
    pool = np.concatenate(subnets)
    turn = np.arange(attack.clicks) // habits.choice([1, 1, 3, 10])
    if habits.random() < 0.5:
        turn = attack.luck.integers(len(pool), size=attack.clicks)[turn]
    offers, time_s = _catalogue(attack), _crawl_times(attack)
    return make_events(time_s, pool[turn % len(pool)], offers, borrowed_agents(habits, len(turn)))


def price_watcher(attack: Attack) -> Events:
    """Check the same few offers on a timer, for weeks."""
    habits, luck, month, market = attack.habits, attack.luck, attack.month, attack.scene.market
    address = _machine(attack)
    period_s = habits.choice([1, 2, 4, 6, 8, 12, 24, 24]) * HOUR_S
    phase_s, jitter_s = habits.uniform(0, period_s), log_uniform(habits, 1, period_s / 4)
    gap_s = log_uniform(habits, 1, 120)
    among = market.draw_store(habits)
    if habits.random() < 0.6:
        among = market.draw_categories(habits, np.arange(len(market.store)), at_most=2)

    # A small watcher polls less often, rather than for a shorter time.
    span_s = luck.uniform(10, 27) * DAY_S
    period_s *= max(1, int(span_s / period_s / attack.clicks))
    watched = market.draw_offers(habits, among, int(np.ceil(attack.clicks * period_s / span_s)))
    poll, item = np.divmod(np.arange(attack.clicks), len(watched))
    idle_days = luck.integers(1 + int((month.end_s - month.start_s - span_s) / DAY_S))
    poll_s = poll * period_s + luck.uniform(0, jitter_s, attack.clicks)[poll]
    gaps_s = gap_s * luck.lognormal(0, 0.3, attack.clicks)
    time_s = month.start_s + idle_days * DAY_S + phase_s + poll_s + elapsed(gaps_s, item)
    return make_events(time_s, address, watched[item], borrowed_agents(habits, attack.clicks))


def burst(attack: Attack) -> Events:
    """Run up one store's bill in a few short salvos."""
    habits, luck, month, market = attack.habits, attack.luck, attack.month, attack.scene.market
    address = _machine(attack)
    targets = market.draw_offers(
        habits, market.draw_store(habits), round(log_uniform(habits, 1, 40))
    )
    gap_s, jitter = log_uniform(habits, 0.3, 20), habits.uniform(0.05, 1)
    salvos = 1 + luck.poisson(np.sqrt(attack.clicks) / 6)
    starts_s = month.draw_times(luck, month.draw_stretch(luck, log_uniform(luck, 1, 20)), salvos)
    time_s = _runs_from(attack, starts_s, gap_s, jitter)
    offers = luck.choice(targets, attack.clicks)
    return make_events(time_s, address, offers, borrowed_agents(habits, attack.clicks))


def carrier_bot(attack: Attack) -> Events:
    """Scrape over a mobile subscription, from an address that real people's phones share."""
    habits, people = attack.habits, attack.scene.people
    gateway = int(people.gateway[people.draw_locals(habits, 1)[0]])
    agent = int(phone_agents(habits, 1)[0])
    offers = _catalogue(attack)
    return make_events(_crawl_times(attack), gateway, offers, agent)


def _machine(attack: Attack) -> int:
    """Draw the address of a bot that runs on one machine, which is usually a rented server."""
    habits, internet = attack.habits, attack.scene.internet
    use = list(_ORIGINS)[habits.choice(len(_ORIGINS), p=list(_ORIGINS.values()))]
    address = internet.draw(habits, use, 1)
    if habits.random() < 0.05:
        address = internet.placeholders(address, np.zeros(1, int))
    return int(address[0])


def _subnet(attack: Attack, use: Use) -> Ints:
    """Draw the host addresses of one /24, from a random one onwards."""
    inside = attack.scene.internet.draw(attack.habits, use, 1)[0]
    return np.asarray(inside // 256 * 256 + 1 + (inside + np.arange(254)) % 254)


def _catalogue(attack: Attack) -> Ints:
    """Draw the offers that a scraper visits, in order: a store's, some categories', or any."""
    habits, market = attack.habits, attack.scene.market
    everything = np.arange(len(market.store))
    scopes = (
        market.draw_store(habits),
        market.draw_categories(habits, everything, at_most=int(habits.integers(1, 6))),
        everything,
    )
    offers = scopes[habits.integers(len(scopes))]
    if habits.random() < 0.4:
        return market.draw_offers(attack.luck, offers, attack.clicks)
    return offers[(attack.luck.integers(len(offers)) + np.arange(attack.clicks)) % len(offers)]


def _crawl_times(attack: Attack) -> Floats:
    """Draw a scraper's times, in order: a daily job, runs at odd times, or a steady trickle."""
    habits, luck, month = attack.habits, attack.luck, attack.month
    schedule = habits.choice(["daily", "odd times", "trickle"])
    gap_s, jitter = log_uniform(habits, 1, 180), habits.uniform(0.05, 1)
    hour, offset_s = habits.integers(24), habits.uniform(0, HOUR_S)
    active = month.draw_stretch(luck, log_uniform(luck, 2, 40))
    # The largest jobs do not fit into a daily slot, and run around the clock.
    too_large = attack.clicks > _LARGEST_DAILY_JOB * attack.scene.world.clicks_per_month
    if schedule == "trickle" or (schedule == "daily" and too_large):
        gap_s = active.sum() * HOUR_S / attack.clicks
        starts_s = np.array([month.start_s + active.argmax() * HOUR_S + offset_s])
    elif schedule == "daily":
        starts_s = month.start_s + np.flatnonzero(active * (month.hour == hour)) * HOUR_S + offset_s
        starts_s = starts_s[: 1 + attack.clicks // 5]
    else:
        starts_s = month.draw_times(luck, active, 1 + luck.poisson(np.sqrt(attack.clicks) / 3))
    return np.sort(_runs_from(attack, starts_s, gap_s, jitter))


def _runs_from(attack: Attack, starts_s: Floats, gap_s: float, jitter: float) -> Floats:
    """Share the clicks among runs that start at these times and have this mean gap."""
    even = np.full(len(starts_s), 1 / len(starts_s))
    run, place = runs(attack.luck.multinomial(attack.clicks, even))
    gaps_s = gap_s * attack.luck.lognormal(-(jitter**2) / 2, jitter, attack.clicks)
    return starts_s[run] + elapsed(gaps_s, place)
