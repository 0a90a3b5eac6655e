"""The click log of a simulated world."""

from collections.abc import Iterator
from itertools import count

import numpy as np
import pandas as pd

from botsieve.simulate.agents import AGENTS
from botsieve.simulate.clicks.attackers import attacks_in
from botsieve.simulate.clicks.demand import demands_in
from botsieve.simulate.clicks.mailings import mailings_in
from botsieve.simulate.clicks.partners import paid_clicks, source_columns
from botsieve.simulate.clicks.scene import Scene, build_scene
from botsieve.simulate.clicks.shoppers import shopper_clicks
from botsieve.simulate.clicks.staff import label_attack, mislabel_people
from botsieve.simulate.events import EVENT, FIRST_SPAM_KIND, Events, Kind
from botsieve.simulate.months import HOUR_S, Month, months_of
from botsieve.simulate.world import TIME_ZONE, World

TRUTH_COLUMNS = ["true_kind", "true_spam"]
_CHUNK_ROWS = 250_000


def simulate_clicks(world: World) -> Iterator[pd.DataFrame]:
    """Yield the world's clicks in time order, in chunks of whole days within one month.

    The columns are the thesis's Table 2.1, then price, network, user and `simulated`, and last
    `true_kind` and `true_spam`, which no real log has. `spam_removed_id` is the staff's opinion.
    A world with partners also has `referrer`, `publisher` and `utm_campaign`.
    """
    scene = build_scene(world)
    accounts = pd.Series(scene.people.account_names, dtype="str")
    next_id = 1
    for events in _chunks(scene):
        yield _spell_out(scene, events, accounts, next_id)
        next_id += len(events)


def _chunks(scene: Scene) -> Iterator[Events]:
    removals = count(1)
    pending = np.empty(0, EVENT)
    for month in months_of(scene.world):
        staff = scene.world.rng("staff", month.number)
        attacks = list(attacks_in(scene, month))
        if month.reviewed:
            for attack in attacks:
                label_attack(staff, attack, next(removals))
        # Clicks wait here for their day: spam, mailings, and visits that ran past midnight.
        pending = np.concatenate([pending, *attacks, *mailings_in(scene, month)])
        demands, paid = demands_in(scene, month), paid_clicks(scene, month)
        days: list[Events] = []
        for day, end_s in _day_ends(month):
            pending = np.concatenate([pending, shopper_clicks(scene, month, day, demands)])
            due = np.flatnonzero(pending["time_s"] < end_s)
            days.append(pending[due[np.argsort(pending["time_s"][due], kind="stable")]])
            pending = pending[pending["time_s"] >= end_s]
            if month.reviewed:
                mislabel_people(staff, days[-1], next(removals))
            if end_s == month.end_s or sum(map(len, days)) >= _CHUNK_ROWS:
                # The staff never notice paid clicks, so these join after the labelling.
                chunk = np.concatenate([*days, paid[paid["time_s"] < end_s]])
                yield chunk[np.argsort(chunk["time_s"], kind="stable")] if len(paid) else chunk
                days, paid = [], paid[paid["time_s"] >= end_s]


def _day_ends(month: Month) -> Iterator[tuple[int, int]]:
    """Yield each day of the month with the Unix time at which it ends."""
    for day in range(1, int(month.day[-1]) + 1):
        yield day, month.start_s + int((month.day <= day).sum()) * HOUR_S


def _spell_out(scene: Scene, events: Events, accounts: pd.Series, first_id: int) -> pd.DataFrame:
    offers = scene.market.columns.take(events["offer"]).reset_index(drop=True)
    ranges = scene.internet.range_of(events["address"])
    networks = scene.internet.columns.take(ranges).reset_index(drop=True)
    seconds = events["time_s"].astype(np.int64).astype("datetime64[s]")
    times = pd.DatetimeIndex(seconds, tz="UTC").as_unit("us").tz_convert(TIME_ZONE)
    kinds = pd.array([kind.name.lower() for kind in Kind], dtype="str")
    sources = source_columns(scene.world, events) if scene.world.partners else pd.DataFrame()
    return pd.DataFrame(
        {
            "click_id": np.arange(first_id, first_id + len(events)),
            "tidpunkt": times,
            "from_ip_int": events["address"],
            **{name: offers[name] for name in offers.columns.drop("price")},
            "spam_removed_id": events["removal"].astype(np.int64),
            "price": offers["price"],
            "user_id": accounts.array.take(events["account"], allow_fill=True),
            "user_agent": pd.array(AGENTS, dtype="str").take(events["agent"]),
            **{name: networks[name] for name in networks.columns},
            **{name: sources[name] for name in sources.columns},
            "simulated": True,
            "true_kind": kinds.take(events["kind"]),
            "true_spam": events["kind"] >= FIRST_SPAM_KIND,
        }
    )
