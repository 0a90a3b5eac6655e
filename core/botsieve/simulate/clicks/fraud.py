"""The attacks of later months, which come from home lines and pass as people."""

import numpy as np

from botsieve.simulate.agents import desktop_agents, made_up_agents, phone_agents, stale_agent
from botsieve.simulate.clicks.bots import Attack
from botsieve.simulate.draws import Floats, Ints, Lottery, elapsed, log_uniform, runs
from botsieve.simulate.events import Events, make_events
from botsieve.simulate.networks import Use


def swarm(attack: Attack) -> Events:
    """Click one store through a residential proxy service, a few times from each address."""
    habits, luck, scene = attack.habits, attack.luck, attack.scene
    offers = _swarm_targets(attack)
    hours = _swarm_hours(attack)
    size = max(3, round(attack.clicks / log_uniform(habits, 1, 6)))

    # Exits are lent by apps on people's devices, so some belong to the site's own visitors.
    visit, place = _visits(attack, mean_clicks=habits.choice([1, 1, 1.5, 2.5]))
    start_s = attack.month.draw_times(luck, hours, attack.clicks)[visit]
    exit_node = Lottery(luck.lognormal(0, 0.7, size)).draw(luck, attack.clicks)[visit]
    hosts = scene.people.draw_locals(luck, size)[exit_node]
    on_mobile, of_visitor = habits.uniform(0, 0.1), habits.uniform(0.1, 0.4)
    line = luck.random(size)[exit_node]
    address = np.select(
        [line < on_mobile, line < on_mobile + of_visitor],
        [scene.people.gateway[hosts], scene.people.home_address(scene.internet, hosts, start_s)],
        scene.internet.draw(luck, Use.HOME, size, skew=habits.uniform(0, 1))[exit_node],
    )
    as_phone = luck.random(size) < habits.choice([0, 0.5, 0.5, 1])
    agent = np.where(as_phone, phone_agents(luck, size), desktop_agents(luck, size))[exit_node]
    gaps_s = log_uniform(habits, 5, 90) * luck.lognormal(0, 0.7, attack.clicks)
    return make_events(start_s + elapsed(gaps_s, place), address, offers, agent)


def rival(attack: Attack) -> Events:
    """Click a competitor's offers by hand, a few at a sitting, on most days for weeks."""
    habits, luck, month, scene = attack.habits, attack.luck, attack.month, attack.scene
    market, people = scene.market, scene.people
    person = people.draw_locals(habits, 1)
    contested = market.draw_categories(
        habits, market.draw_store(habits), int(habits.integers(1, 5))
    )
    at_work = habits.random() < 0.5
    workplace = scene.internet.draw(habits, Use.OFFICE if habits.random() < 0.5 else Use.HOME, 1)

    mood = luck.gamma(2, size=32)[month.day] * month.draw_stretch(luck, luck.uniform(14, 35))
    hours = mood * (month.office_hours if at_work else month.bustle * (month.hour >= 7))
    visit, place = _visits(attack, mean_clicks=habits.uniform(2, 6))
    start_s = month.draw_times(luck, hours, attack.clicks)[visit]
    gaps_s = log_uniform(habits, 8, 60) * luck.lognormal(0, 0.8, attack.clicks)

    desk = workplace if at_work else people.home_address(scene.internet, person[visit * 0], start_s)
    on_phone = (luck.random(attack.clicks) < habits.choice([0, 0, 0.1, 0.25]))[visit]
    return make_events(
        start_s + elapsed(gaps_s, place),
        np.where(on_phone, people.gateway[person], desk),
        market.draw_offers(luck, contested, attack.clicks),
        np.where(on_phone, people.phone_agent[person], people.desktop_agent[person]),
    )


def fleet(attack: Attack) -> Events:
    """Scrape the whole site, with one or two clicks from each of many home addresses."""
    habits, luck, month, scene = attack.habits, attack.luck, attack.month, attack.scene
    member = runs(1 + (luck.random(attack.clicks) < habits.uniform(0, 0.5)))[0][: attack.clicks]
    size = int(member[-1]) + 1
    at_home, abroad = (scene.internet.draw(luck, use, size) for use in (Use.HOME, Use.ABROAD))
    address = np.where(luck.random(size) < habits.choice([0, 0.5, 1]), abroad, at_home)
    one_browser = habits.random() < 0.5
    agent = np.full(size, stale_agent(habits)) if one_browser else made_up_agents(luck, size)
    rhythm = month.bustle if habits.random() < 0.3 else 1
    hours = rhythm * month.draw_stretch(luck, log_uniform(habits, 1, 30))
    weights = scene.market.popularity ** habits.uniform(0, 1)
    return make_events(
        month.draw_times(luck, hours, attack.clicks),
        address[member],
        Lottery(weights).draw(luck, attack.clicks),
        agent[member],
    )


def _visits(attack: Attack, mean_clicks: float) -> tuple[Ints, Ints]:
    """Split the clicks into visits, and return each click's visit and its place there."""
    visit, place = runs(attack.luck.geometric(1 / mean_clicks, attack.clicks))
    return visit[: attack.clicks], place[: attack.clicks]


def _swarm_targets(attack: Attack) -> Ints:
    """Draw offers from all over one store, from a few of its categories, or from a short list."""
    habits, market = attack.habits, attack.scene.market
    offers = market.draw_store(habits)
    aim = habits.choice(["store", "categories", "list"])
    if aim == "categories":
        offers = market.draw_categories(habits, offers, at_most=int(habits.integers(1, 4)))
    if aim == "list":
        shortlist = market.draw_offers(habits, offers, int(habits.integers(3, 30)))
        return attack.luck.choice(shortlist, attack.clicks)
    # Some follow the site's own rankings, and others take every offer alike.
    weights = market.popularity[offers] ** habits.uniform(0, 1)
    return offers[Lottery(weights).draw(attack.luck, attack.clicks)]


def _swarm_hours(attack: Attack) -> Floats:
    """Draw hourly weights for hours or weeks of clicking: flat, like people's, or in a shift."""
    habits, month = attack.habits, attack.month
    in_shift = (month.hour - habits.integers(24)) % 24 < habits.integers(6, 15)
    rhythms = (np.ones(len(month.hour)), month.bustle, in_shift + 1e-6)
    rhythm = rhythms[habits.integers(len(rhythms))]
    return np.asarray(rhythm * month.draw_stretch(attack.luck, log_uniform(habits, 0.25, 21)))
