"""Simulated clicks in compact form, before the log's columns are spelled out."""

from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray

from botsieve.simulate.draws import Floats, Ints

Events = NDArray[np.void]

NO_ACCOUNT = -1
EVENT = np.dtype(
    [
        ("time_s", np.float64),
        ("address", np.int64),
        ("offer", np.int32),
        ("account", np.int32),
        ("removal", np.int32),
        ("agent", np.int16),
        ("kind", np.int16),
    ]
)


class Kind(IntEnum):
    """Who really made a click. `true_kind` is the name in lower case."""

    SHOPPER = 0
    CARRIER = auto()
    OFFICE = auto()
    VPN = auto()
    ABROAD = auto()
    BARGAIN_HUNTER = auto()
    SALE = auto()
    NEWSLETTER = auto()
    MAILING = auto()
    BLACK_FRIDAY = auto()
    DOUBLE_CLICK = auto()

    SCRAPER = auto()
    DECLARED_CRAWLER = auto()
    SUBNET_ROTATION = auto()
    PRICE_WATCHER = auto()
    BURST = auto()
    CARRIER_BOT = auto()
    SWARM = auto()
    RIVAL = auto()
    FLEET = auto()
    PAID_CLICK = auto()


FIRST_SPAM_KIND = Kind.SCRAPER


def make_events(time_s: Floats, address: Ints | int, offer: Ints, agent: Ints | int) -> Events:
    """Return clicks that are anonymous, unlabelled and of the plainest kind."""
    events = np.zeros(len(time_s), EVENT)
    events["time_s"], events["address"] = time_s, address
    events["offer"], events["agent"] = offer, agent
    events["account"] = NO_ACCOUNT
    return events
