"""Small crawls that are dealt out over ids or hidden in a person's week, and people around them."""

import numpy as np
import pandas as pd

from botsieve.models.users.scoring import score_users
from botsieve.users.linking.joined import HABITS
from builders import store
from users.trails import WEEK, lattice, shaped

HOUR = pd.Timedelta(hours=1)
MONTH, GROUP = "2025-11", "20251103-100000"


def spiral(count=100):
    angle = 3.5 * np.sqrt(np.arange(1, count + 1))
    return 0.1 * angle * np.exp(1j * angle)


def fives(squares=20, seed=0):
    centres = np.random.default_rng(seed).uniform(-8, 8, (squares, 2)) @ [1, 1j]
    return (centres[:, None] + 0.3 * np.array([0, 1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j])).ravel()


def split(points, ids=20, dealing="in turn", name="bot", gap_s=30, hour=10):
    """A crawl from Monday at that hour, by `bot-00`, `bot-01` and so on."""
    order = np.arange(len(points))
    numbers = {
        "in turn": order % ids,
        "in blocks": order * ids // len(order),
        "at random": np.random.default_rng(0).permutation(order % ids),
    }[dealing]
    rows = shaped(points, gap_s=gap_s)
    return rows.assign(user_id=[f"{name}-{n:02}" for n in numbers], time=rows["time"] + hour * HOUR)


def person(name="anna", seed=0, visits=40):
    """A week of check-ins by day: at home, at work, and at some other places."""
    rng = np.random.default_rng(seed)
    places = rng.normal(0, 2.5, (12, 2)) @ [1, 1j]
    liking = 1 / np.arange(1, 13) ** 1.2
    rows = shaped(rng.choice(places, visits, p=liking / liking.sum()), name)
    hours = np.sort(24 * rng.integers(7, size=visits) + rng.uniform(7, 21, visits))
    return rows.assign(time=pd.Timestamp(WEEK) + pd.to_timedelta(np.round(3600 * hours), "s"))


def town(people=60):
    return pd.concat(person(f"person-{n}", n, 2 + n % 9) for n in range(people))


def hidden(name="anna", gap_s=30):
    """A grid of 144 points on Wednesday from 01:00 UTC, under the id of a person."""
    crawl = shaped(lattice(), name, gap_s)
    return crawl.assign(time=crawl["time"] + 49 * HOUR)


def log(*tables):
    rows = pd.concat(tables, ignore_index=True)
    return rows.assign(request_id=rows.index.astype("str"))


def as_joined(*tables):
    rows = log(*tables).sort_values(["time", "user_id"], ignore_index=True)
    unknown = {name: -1 for name in HABITS if name not in rows}
    time_s = (rows["time"] - pd.Timestamp(WEEK)).dt.total_seconds()
    return rows.assign(time_s=time_s, who=pd.factorize(rows["user_id"])[0], looks=False, **unknown)


def build(workspace, _=None):
    """The group `GROUP`, a crawl in anna's week, and a town. Anna was there a week before too."""
    before = person(seed=1)
    before["time"] -= pd.Timedelta(days=7)
    rows = log(split(lattice(10)), person(visits=150), hidden(), before, town(20))
    store(workspace, "requests", rows)
    score_users(workspace)
