"""How a simulated crawl is dealt out over many ids."""

import numpy as np
from numpy.random import Generator

from botsieve.simulate.draws import Ints

DEALINGS = ("in turn", "in blocks", "at random")


def dealt_out(rng: Generator, requests: int, ids: int, dealing: str) -> Ints:
    """The number of the id that makes each of a crawl's requests, in their order."""
    order = np.arange(requests)
    if dealing == "at random":
        return rng.integers(ids, size=requests)
    return order % ids if dealing == "in turn" else order * ids // requests
