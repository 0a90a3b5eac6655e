"""Kinds of mailing and of swarm, each on a market of its own.

    PYTHONPATH=tests python tests/causes/spikes/scenarios.py 11 12 13

prints what the search flags of each on those seeds, with all columns and with the barest table.
"""

import sys
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from botsieve.workspace import Workspace
from causes.markets import PHONES, TRAITS, Market, halving, level, outcome

DAY = 24
BARE = [*TRAITS, "category_id", "product_id"]
"""Without these, a table has only a time, an address and a store."""

_SWEDES = {"country": (["SE"], [1])}
_TEN = 3 * DAY + 10

MAILINGS = {
    "over in two hours": lambda m: m.mailing(500, _TEN, 1, halving(0.4)),
    "on three products": lambda m: m.mailing(600, _TEN, 1, halving(3), category=2, products=3),
    "read for days": lambda m: m.mailing(1500, _TEN, 0, halving(30), category=4),
    "sent in the evening": lambda m: m.mailing(600, _TEN + 11, 3, halving(5)),
    "read through the night": lambda m: m.mailing(800, _TEN + 9, 3, halving(8), awake=False),
    "a launch at midnight": lambda m: m.mailing(400, 4 * DAY, 2, halving(2), awake=False),
    "slow to start": lambda m: m.mailing(700, _TEN, 1, lambda h: h * np.exp(-h / 4)),
    "a bell": lambda m: m.mailing(500, _TEN, 5, lambda h: np.exp(-((h - 3) ** 2) / 2)),
    "with a reminder": lambda m: m.mailing(500, _TEN, 1, halving(4)).mailing(
        300, _TEN + 2 * DAY, 1, halving(4)
    ),
    "to phones in one country": lambda m: m.mailing(
        600, _TEN, 1, halving(2), traits=PHONES | _SWEDES
    ),
    "to a neighbouring country": lambda m: m.mailing(
        500, _TEN, 2, halving(4), traits={"country": (["NO"], [1])}
    ),
    "to keen readers": lambda m: m.mailing(300, _TEN, 1, halving(10), further=2, again=0.6),
    "from the smallest store": lambda m: m.mailing(80, _TEN, 19, halving(6)),
    "advertised for three days": lambda m: m.mailing(900, 3 * DAY, 1, level(3 * DAY), again=0.15),
    "advertised for a working day": lambda m: m.mailing(500, _TEN, 4, level(8), traits=_SWEDES),
    "during a peak": lambda m: m.people(6000, (3, 5)).mailing(700, _TEN, 4, halving(6)),
}


def _by_day(market, traits, **more):
    return market.swarm(400, (2 * DAY, 5 * DAY), 1, awake=True, traits=traits, **more)


SWARMS = {
    "round the clock": lambda m: m.swarm(400, (2 * DAY, 5 * DAY), 1),
    "one night": lambda m: m.swarm(300, (2 * DAY + 22, 3 * DAY + 7), 2),
    "three hours": lambda m: m.swarm(300, (_TEN + 3, _TEN + 6), 1, 2),
    "a fortnight's trickle": lambda m: m.swarm(500, (5 * DAY, 19 * DAY), 6, each=1.5),
    "the same addresses again": lambda m: _by_day(m, None, each=3),
    "one stale browser": lambda m: _by_day(m, {"user_agent": (["Stale"], [1])}),
    "made-up browsers": lambda m: _by_day(
        m, {"user_agent": ([f"Made up {n}" for n in range(5000)], np.ones(5000))}
    ),
    "from many countries": lambda m: _by_day(
        m, {"country": ([a + b for a in "ABC" for b in "ABCDEFGHIJ"], np.ones(30))}
    ),
    "from three small networks": lambda m: _by_day(m, {"asn": ([140, 150, 900], np.ones(3))}),
    "from data centres": lambda m: _by_day(m, {"hosting": ([True], [1])}),
    "like people in every way": lambda m: _by_day(m, None),
    "ten hours of one day": lambda m: m.swarm(400, (_TEN, _TEN + 10), 1, 2),
}


def _figures(make, seed, without):
    with TemporaryDirectory() as folder:
        share, people = outcome(make(Market(seed)).flagged(Workspace(folder), without))
    return {"attack, %": 100 * share, "people's clicks": people}


if __name__ == "__main__":
    rows = {
        (name, table, seed): _figures(make, int(seed), without)
        for name, make in (MAILINGS | SWARMS).items()
        for table, without in {"all columns": (), "bare": BARE}.items()
        for seed in sys.argv[1:]
    }
    means = pd.DataFrame(rows).T.groupby(level=[0, 1], sort=False).mean()
    print("Flagged on simulated markets, mean of the seeds")
    print(means.unstack(sort=False).round(1).to_string())
