"""A network small enough to train in seconds, and logs with something for each stage to learn."""

from dataclasses import replace
from datetime import date, datetime, timedelta

import duckdb
import numpy as np
import pandas as pd

from botsieve.models.aanet.presets import Preset, Schedule, Shape
from botsieve.models.aanet.sequences import read_sequences
from botsieve.models.aanet.vocabulary import Vocabulary
from botsieve.users.batches import user_batches
from botsieve.workspace import Period

MONDAY = date(2025, 11, 3)
START = datetime(2025, 11, 3)
FLOW = ("/home", "/search", "/shop", "/menu")
WORDS = Vocabulary(actions=(*FLOW, "/cart", "/purchase"), keys=("q", "rnd"))
SHAPE = Shape(
    layers=1,
    width=16,
    heads=2,
    inception_depth=1,
    inception_filters=2,
    kernels=(3,),
    context_hidden=8,
    context_width=4,
    tower_hidden=8,
)
TINY = Preset(SHAPE, Schedule(150, 16, 1e-2), Schedule(40, 16, 1e-2), Schedule(40, 12, 1e-2))
QUICK = replace(TINY, masked=replace(TINY.masked, steps=20))


def sequences_of(rows, vocabulary=WORDS, day_tokens=100):
    """Of the UTC week from `START`."""
    with duckdb.connect() as database:
        week = Period(START, START + timedelta(days=7))
        [batch] = user_batches(database.register("requests", rows), week)
    [sequences] = read_sequences(batch, vocabulary, day_tokens)
    return sequences


def visit(user, actions, start=START + timedelta(hours=10), gap_s=10, **columns):
    times = pd.Timestamp(start) + pd.to_timedelta(np.arange(len(actions)) * gap_s, "s")
    ids = [f"{user}-{time}-{number:03}" for number, time in enumerate(times)]
    rows = {"request_id": ids, "user_id": user, "time": times, "action": actions}
    return pd.DataFrame(rows | columns)


def log(weeks=1, users=60, seed=0):
    """Everyone goes round `FLOW`. Every third user ends at the cart, and buys from the second
    week on. Every fourth is a crawler, who moves on with each request."""
    rng, visits = np.random.default_rng(seed), []
    for week in range(weeks):
        for user in range(users):
            actions = list(np.resize(FLOW, rng.integers(8, 13)))
            if user % 3 == 0:
                actions += ["/cart"] * 3 + ["/purchase"] * (week > 0)
            is_crawler = user % 4 == 0
            steps = np.arange(len(actions)) * 0.02 * is_crawler
            visits.append(
                visit(
                    f"u{user:02}",
                    actions,
                    START + timedelta(days=7 * week + 6, hours=10),
                    lat=59 + rng.normal(0, 0.1) + steps,
                    lon=18 + rng.normal(0, 0.001, len(actions)),
                    label=int(is_crawler),
                )
            )
    return pd.concat(visits, ignore_index=True)
