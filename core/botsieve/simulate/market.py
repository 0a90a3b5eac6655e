"""What can be clicked: stores, products, and the offers that join them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from botsieve.simulate import names
from botsieve.simulate.draws import Floats, Ints, Lottery, runs, zipf
from botsieve.simulate.world import World


@dataclass(frozen=True)
class Market:
    """One array entry for each offer, sorted by category and then by product."""

    store: Ints
    product: Ints
    category: Ints
    popularity: Floats
    """Each offer's share of ordinary clicks."""
    columns: pd.DataFrame
    """What the log says about a click on each offer."""

    @property
    def store_shares(self) -> Floats:
        """Each store's share of ordinary clicks."""
        return np.bincount(self.store, self.popularity).astype(float)

    def draw_store(self, rng: Generator) -> Ints:
        """Return the offers of one store. Large stores are likelier, but not in proportion."""
        return np.flatnonzero(self.store == Lottery(self.store_shares**0.6).one(rng))

    def draw_offers(self, rng: Generator, among: Ints, count: int) -> Ints:
        """Draw from these offers by popularity."""
        return among[Lottery(self.popularity[among]).draw(rng, count)]

    def draw_categories(self, rng: Generator, among: Ints, at_most: int) -> Ints:
        """Return those of these offers that are in a few of their categories."""
        chosen = self.category[self.draw_offers(rng, among, at_most)]
        return among[np.isin(self.category[among], chosen)]


def build_market(world: World) -> Market:
    """Make a market whose numbers of stores and products grow with the traffic."""
    rng = world.rng("market")
    stores = round(world.clicks_per_month**0.58 / 8)
    products = round(1.5 * world.clicks_per_month**0.68)
    tops, categories = np.array(
        [(top, name) for top, members in names.CATEGORIES.items() for name in members]
    ).T
    top_of = pd.factorize(tops)[0]

    category_size = rng.permutation(zipf(len(categories), head=5))
    category_of = np.sort(Lottery(category_size).draw(rng, products))
    demand = rng.permutation(zipf(products, head=8))
    store_size = zipf(stores, 0.95, head=3)
    product, store = _stock(rng, top_of[category_of], demand, store_size)
    category = category_of[product]

    # The cheapest offer takes most of a product's clicks, and a known store has an edge.
    appeal = rng.lognormal(0, 0.9, len(product)) * store_size[store] ** 0.2
    popularity = demand[product] * appeal / np.bincount(product, appeal)[product]
    rate = (
        rng.lognormal(0.9, 0.45, len(categories))[category] * rng.uniform(0.8, 1.3, stores)[store]
    )
    columns = pd.DataFrame(
        {
            "store_name": np.array(names.store_names(rng, stores))[store],
            "ftgid": 100 + rng.permutation(stores * 9)[store],
            "product_name": np.array(names.product_names(rng, products))[product],
            "product_id": 100_000 + rng.permutation(products)[product],
            "pris_id": 5_000_000 + rng.permutation(len(product)),
            "category_name": categories[category],
            "category_id": 101 + category,
            "top_category_name": tops[category],
            "top_category_id": 1 + top_of[category],
            "price": np.round(rate, 2),
        }
    )
    return Market(store, product, category, popularity / popularity.sum(), columns)


def _stock(rng: Generator, top_of: Ints, demand: Floats, store_size: Floats) -> tuple[Ints, Ints]:
    """Return the product and store of each offer. Small stores keep to one top category."""
    stores, tops = len(store_size), len(names.CATEGORIES)
    sells = rng.random((tops, stores)) < 0.85 * np.sqrt(store_size / store_size[0]) - 0.1
    sells[rng.integers(tops, size=stores), np.arange(stores)] = True
    sells[:, 0] = True
    product, _ = runs(1 + rng.poisson(np.minimum(4 * np.sqrt(demand * len(demand)), 25)))
    store = np.empty_like(product)
    for top in range(tops):
        here = top_of[product] == top
        store[here] = Lottery(store_size**0.75 * sells[top]).draw(rng, int(here.sum()))
    return np.divmod(np.unique(product * stores + store), stores)
