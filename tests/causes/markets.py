"""Small markets with attacks and honest surges, written apart from the simulator and unlike it."""

import numpy as np
import pandas as pd

from botsieve.causes.spikes import spike_flags
from builders import store

MONTH = "2025-11"
_FIRST_DAY = pd.Timestamp("2025-10-31 23:00")  # midnight in Stockholm
_WAKING = np.array([2, 1, 1, 1, 1, 2, 5, 9] + [14] * 10 + [18, 20, 20, 16, 9, 4])
_MOST_ADDRESSES = 200_000
_PEOPLES_TRAITS = {
    "country": (["SE", "NO", "FI", "DE", "US", "GB"], [82, 6, 4, 4, 2, 2]),
    "asn": (np.arange(100, 160), 1 / np.arange(1, 61) ** 1.3),
    "user_agent": (
        [f"{('Phone', 'Desktop')[n % 2]} {n}" for n in range(400)],
        1 / np.arange(2, 402) ** 1.4,
    ),
    "hosting": ([False, True], [98, 2]),
}
TRAITS = list(_PEOPLES_TRAITS)
PHONES = {"user_agent": (_PEOPLES_TRAITS["user_agent"][0][::2], 1 / np.arange(2, 402, 2) ** 1.4)}


class Market:
    """`further` is the mean of the clicks after a visit's first, and `fresh` the share of visits
    from an address that is never seen again. Store s0 is the largest.

    `traits` gives the addresses of a swarm or a mailing other values than people's, with weights.
    """

    def __init__(self, seed=0, days=28, visits_a_day=900, stores=20, further=0.8, fresh=0.2):
        self.rng = np.random.default_rng(seed)
        self.days, self.further, self.fresh = days, further, fresh
        self.sizes = 1 / np.arange(2, stores + 2)
        self.keenness = self.rng.gamma(0.8, size=visits_a_day * 8)
        self.addresses = len(self.keenness)
        self.parts = []
        self.traits, self.traits_rng = {}, np.random.default_rng([seed, 1])
        self._give(np.arange(_MOST_ADDRESSES), _PEOPLES_TRAITS)
        self.people(days * visits_a_day)

    def people(self, visits, days=None, store=None, category=None, **habits):
        """Shoppers: on any store, or drawn to one by a sale."""
        first, last = days or (0, self.days)
        hour = self.rng.integers(first, last, visits) * 24 + self._draw(_WAKING, visits)
        address = self._draw(self.keenness, visits)
        new = self.rng.random(visits) < habits.get("fresh", self.fresh)
        address[new] = self._unseen(new.sum())
        clicks = 1 + self.rng.poisson(habits.get("further", self.further), visits)
        visit = np.arange(visits).repeat(clicks)
        stores = self._draw(self.sizes, len(visit))
        if store is not None:
            stores[clicks.cumsum() - clicks] = store
        categories = self.rng.integers(6, size=visits)[visit] if category is None else category
        hours = (hour + self.rng.random(visits) * 0.9)[visit] + self.rng.random(len(visit)) * 0.1
        return self._add("people", hours, address[visit], stores, categories)

    def mailing(
        self, readers, sent, store, pace, awake=True, further=0.3, again=0.0, traits=None, **aim
    ):
        """Wholly new visitors. `pace` gives their rate from the hours since it was `sent`, and
        `again` is the mean of each one's later visits. It may aim at a `category` or `products`."""
        pool = self._give(self._unseen(readers), traits)
        address = pool.repeat(1 + self.rng.poisson(again, readers))
        span = np.arange(sent, self.days * 24 - 0.2, 1 / 60)
        weights = pace(span - sent) * (_WAKING[span.astype(int) % 24] if awake else 1.0)
        visit = np.arange(len(address)).repeat(1 + self.rng.poisson(further, len(address)))
        times = span[self._draw(weights, len(address))][visit] + self.rng.random(len(visit)) * 0.1
        categories = aim.get("category", self.rng.integers(6, size=len(visit)))
        return self._add(
            "people", times, address[visit], store, categories, aim.get("products", 30)
        )

    def swarm(
        self, addresses, hours, store, category=None, each=1, known=0.0, awake=False, traits=None
    ):
        """`known` is the share of the addresses that shoppers use too."""
        pool = self._give(self._unseen(addresses), traits)
        lent = self.rng.random(addresses) < known
        pool[lent] = self.rng.integers(len(self.keenness), size=lent.sum())
        address = pool.repeat(1 + self.rng.poisson(each - 1, addresses))
        span = np.arange(*hours)
        weights = _WAKING[span % 24] if awake else np.ones(len(span))
        times = span[self._draw(weights, len(address))] + self.rng.random(len(address))
        categories = self.rng.integers(6, size=len(address)) if category is None else category
        return self._add("attack", times, address, store, categories)

    def rival(self, a_day, store, lease_days=99, straying=0.0):
        day = np.arange(self.days).repeat(a_day)
        leases = self._unseen(self.days)
        for values in self.traits.values():
            values[leases] = values[leases[0]]
        address = leases[day // lease_days]
        elsewhere = self.rng.random(len(day)) < straying
        stores = np.where(elsewhere, self._draw(self.sizes, len(day)), store)
        hours = day * 24 + self.rng.uniform(9, 17, len(day))
        return self._add("attack", hours, address, stores, 1)

    def clicks(self):
        rows = pd.concat(self.parts).sort_values("time", ignore_index=True)
        address = rows.pop("address")
        traits = {name: values[address] for name, values in self.traits.items()}
        return rows.assign(click_id=rows.index.astype(str), **traits)

    def flagged(self, workspace, without=()):
        """The clicks, each with its `cause`, `finding_id` and `evidence` if the search flags it."""
        clicks = self.clicks().drop(columns=list(without))
        store(workspace, "clicks", clicks)
        return clicks.merge(spike_flags(workspace.read(), MONTH), how="left")

    def _add(self, kind, hours, addresses, stores, categories, products=30):
        rows = pd.DataFrame({"ip": addresses, "store_id": stores, "category_id": categories})
        self.parts.append(
            rows.assign(
                kind=kind,
                address=addresses,
                time=_FIRST_DAY + pd.to_timedelta((hours * 3600).astype(int), unit="s"),
                ip=[f"10.{n >> 16}.{n >> 8 & 255}.{n & 255}" for n in addresses],
                store_id="s" + rows["store_id"].astype(str),
                product_id=rows["category_id"] * 100 + self.rng.integers(products, size=len(rows)),
            )
        )
        return self

    def _give(self, addresses, traits):
        for name, (values, weights) in (traits or {}).items():
            drawn = self.traits_rng.choice(len(values), len(addresses), p=weights / np.sum(weights))
            column = self.traits.setdefault(name, np.empty(_MOST_ADDRESSES, object))
            column[addresses] = np.array(values, object)[drawn]
        return addresses

    def _draw(self, weights, count):
        return self.rng.choice(len(weights), count, p=weights / weights.sum())

    def _unseen(self, count):
        self.addresses += count
        return np.arange(self.addresses - count, self.addresses)


def halving(hours):
    return lambda since: 0.5 ** (since / hours)


def level(hours):
    return lambda since: 1.0 * (since < hours)


def outcome(clicks):
    """The share of the attack that is flagged, and how many of people's clicks are."""
    flagged, attack = clicks["cause"].notna(), clicks["kind"] == "attack"
    return flagged[attack].sum() / max(attack.sum(), 1), flagged[~attack].sum()
