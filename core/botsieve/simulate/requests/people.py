"""The requests of simulated people: sittings in the app, check-ins and a phone's position fixes."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from botsieve.simulate.draws import Floats, log_uniform
from botsieve.simulate.requests.activity import SHOP_ACTIONS, Action, Activity, screens, sittings
from botsieve.simulate.requests.city import (
    DAY,
    HOUR,
    NOWHERE,
    City,
    Points,
    headings,
    scatter,
)
from botsieve.simulate.requests.itineraries import LIVES, Itinerary


def live(rng: Generator, city: City, kind: str, days: int) -> Itinerary:
    """The whereabouts of a person of one of the kinds in `LIVES`."""
    life = Itinerary(rng, city)
    LIVES[kind](life, days)
    return life


def waking_times(rng: Generator, wake_s: float, days: int, count: int) -> Floats:
    """Random moments of the waking day, and the odd sleepless one."""
    awake_s = np.where(rng.random(count) < 0.02, DAY, rng.uniform(12, 18) * HOUR)
    return np.sort(rng.integers(days, size=count) * DAY + wake_s + rng.random(count) * awake_s)


def app_use(life: Itinerary, starts_s: Floats, length: float, appetite: float) -> Activity:
    """Sittings of about `length` screens, looking at shops around where the person is."""
    rng, city = life.rng, life.city
    time_s, opens = sittings(rng, starts_s, length)
    action = screens(rng, opens, appetite)
    # Some apps ask for the position once a sitting, others for every screen.
    fix = np.cumsum(opens) - 1 if rng.random() < 0.5 else np.arange(len(time_s))
    fix_s = starts_s if len(fix) == 0 or fix[-1] < len(fix) - 1 else time_s
    at = _as_measured(rng, life.position(fix_s))[fix]
    reach_km = log_uniform(rng, 0.4, city.radius_km)
    shops = city.venue_ids_near(rng, life.home, reach_km, int(log_uniform(rng, 8, 400)))
    choice = rng.choice(shops, len(time_s) + 1)[np.cumsum(action == Action.SHOP)]
    # Away from their own city people look at other shops, laid out like the ones at home.
    away = np.abs(at - life.home) > 3 * city.radius_km
    viewed = city.venues[choice] + np.where(away, np.round(at / 10) * 10 - life.home, 0)
    looks = np.isin(action, SHOP_ACTIONS)
    return replace(
        Activity.of(rng, time_s, action),
        at=at,
        viewed=np.where(looks, viewed, NOWHERE),
        item=np.where(looks | (action == Action.SEARCH), choice, 0),
        referred=~opens,
    )


def check_ins(life: Itinerary, share: float) -> Activity:
    """A check-in at that share of the places visited, some of them sent late and all at once."""
    rng = life.rng
    arrivals_s = np.array([time for time in life.arrivals_s if rng.random() < share])
    at = life.position(arrivals_s)
    time_s = arrivals_s.copy()
    late = rng.random(len(time_s)) < rng.choice([0, 0, 0.1, 0.5])
    for index in np.flatnonzero(late[:-1])[::-1]:
        if arrivals_s[index + 1] - arrivals_s[index] < 6 * HOUR:
            time_s[index] = time_s[index + 1] - rng.lognormal(3.4, 0.8)
    return replace(Activity.of(rng, time_s, Action.CHECK_IN), at=at)


def sprees(life: Itinerary, starts_s: Floats) -> Activity:
    """A player of a check-in game who taps through the venues within reach, seconds apart."""
    rng = life.rng
    reach_km, tap_s = log_uniform(rng, 0.08, 1), log_uniform(rng, 6, 45)
    parts = []
    for start_s in starts_s:
        taps = int(log_uniform(rng, 3, 90))
        slips = 1 + (rng.random(taps) < 0.12) * rng.lognormal(1.5, 1.2, taps)
        time_s = start_s + np.cumsum(tap_s * slips * rng.lognormal(0, rng.uniform(0.15, 0.9), taps))
        # From a bus or a car the list of venues moves along too.
        drive_km = (time_s - start_s) / HOUR * rng.choice([0, 4, 20, 60]) * headings(rng, 1)
        nearby = scatter(rng, taps, reach_km) * rng.lognormal(-0.3, 0.7, taps)
        at = life.position(time_s[:1]) + drive_km + nearby
        if rng.random() < 0.4:
            at = rng.choice(at, taps)
        parts.append(replace(Activity.of(rng, time_s, Action.CHECK_IN), at=at))
    return Activity.joined(parts)


def haunts(life: Itinerary, starts_s: Floats, length: float) -> Activity:
    """Requests from a few favourite places and some new ones, with no record of travel between."""
    rng, city = life.rng, life.city
    favourites = int(log_uniform(rng, 2, 30))
    reach_km = log_uniform(rng, 0.7, 2 * city.radius_km)
    places = city.venues[city.venue_ids_near(rng, life.home, reach_km, favourites + len(starts_s))]
    liking = 1 / np.arange(1, favourites + 1) ** rng.uniform(0.7, 2)
    choice = rng.choice(favourites, len(starts_s), p=liking / liking.sum())
    is_new = rng.random(len(starts_s)) < rng.uniform(0, 0.45)
    choice = np.where(is_new, favourites + np.arange(len(starts_s)), choice)
    time_s, opens = sittings(rng, starts_s, length)
    at = _as_measured(rng, places[choice][np.cumsum(opens) - 1])
    return replace(Activity.of(rng, time_s, screens(rng, opens, 1.0)), at=at, referred=~opens)


def position_fixes(life: Itinerary, days: int, period_s: float, when: str) -> Activity:
    """A fix every `period_s` seconds: "always", or while "awake", "out" or "moving"."""
    rng = life.rng
    wobble = rng.choice([0, 0, 0.02, 0.2, 0.7])
    gaps_s = period_s * rng.lognormal(-(wobble**2) / 2, wobble, int(days * DAY / period_s))
    time_s = np.cumsum(gaps_s) + rng.uniform(0, period_s)
    if when == "awake":
        time_s = time_s[(time_s - life.wake_s) % DAY < rng.uniform(12, 18) * HOUR]
    elif when == "out":
        time_s = time_s[np.searchsorted(np.sort(np.ravel(life.outings_s)), time_s) % 2 == 1]
    elif when == "moving":
        time_s = time_s[life.position(time_s - 2 * period_s) != life.position(time_s)]
    if rng.random() < 0.3:
        # A flat battery, a closed app: hours at a time are missing.
        spell = (time_s // log_uniform(rng, HOUR, 12 * HOUR)).astype(int)
        time_s = time_s[rng.random(spell.max(initial=0) + 1)[spell] < rng.uniform(0.3, 0.9)]
    if rng.random() < 0.5:
        airborne = np.abs(life.position(time_s + 36) - life.position(time_s)) > 4
        time_s = time_s[~airborne]
    at = _as_measured(rng, life.position(time_s))
    return replace(Activity.of(rng, time_s, Action.POSITION), at=at)


def recordings(life: Itinerary, period_s: float, count: int) -> Activity:
    """About `count` fixes in a few stretches on the move, as a navigation or sports app sends."""
    rng = life.rng
    if not life.outings_s:
        return position_fixes(life, 1, HOUR, "always")
    trips = []
    for outing in rng.permutation(life.outings_s)[: rng.geometric(0.35)]:
        start_s = outing[0] if rng.random() < 0.6 else rng.uniform(*outing)
        trips.append(np.arange(start_s, outing[1], period_s)[:count])
    time_s = np.unique(np.concatenate(trips)[:count])
    # Traffic, hills and bends make the pace swell and ebb.
    ebb_s = _drifting(rng, len(time_s), period_s / 300) * log_uniform(rng, 10, 60)
    at = _as_measured(rng, life.position(time_s + _smoothed(ebb_s.real, period_s / 60)))
    return replace(Activity.of(rng, time_s, Action.POSITION), at=at)


def _drifting(rng: Generator, count: int, pace: float) -> Points:
    """Noise of spread one that forgets its past in about 1 / `pace` steps."""
    memory = np.exp(-pace)
    drift: Points = lfilter([np.sqrt(1 - memory**2)], [1, -memory], scatter(rng, count, 1))
    return drift


def _smoothed(values: Floats, pace: float) -> Floats:
    smooth: Floats = lfilter([1 - np.exp(-pace)], [1, -np.exp(-pace)], values)
    return smooth


def _as_measured(rng: Generator, points: Points) -> Points:
    """Add a receiver's everyday error, and now and then a fix that is kilometres out."""
    count = len(points)
    error_km = log_uniform(rng, 0.003, 0.07) * (rng.random() < 0.85)
    error = error_km * _drifting(rng, count, rng.choice([10, 10, 0.3, 0.03]))
    stray = rng.random(count) < log_uniform(rng, 0.001, 0.05) * (rng.random() < 0.6)
    stray_km = log_uniform(rng, 0.5, 100) * rng.lognormal(0, 1, count)
    measured: Points = points + error + stray * stray_km * headings(rng, count)
    return measured
