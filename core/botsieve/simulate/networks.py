"""An invented internet, laid out in address ranges that are reserved and so belong to nobody."""

from dataclasses import dataclass
from enum import StrEnum, auto
from ipaddress import IPv4Address

import numpy as np
import pandas as pd
from numpy.random import Generator

from botsieve.simulate.draws import Floats, Ints, Lottery, zipf
from botsieve.simulate.names import company_names
from botsieve.simulate.world import World

_FIRST_ADDRESS = int(IPv4Address("10.0.0.0"))
_FIRST_PLACEHOLDER = int(IPv4Address("240.0.0.0"))
_PLACEHOLDERS_PER_COUNTRY = 2**23
_FIRST_PRIVATE_ASN = 64_512

_HOME = ("SE",)
_NEIGHBOURS = ("NO", "DK")
_ABROAD = ("DE", "US", "FI", "GB", "NL", "ES", "FR", "PL", "CN", "TH", "IE", "IN", "SG", "UA", "BR")
_COUNTRIES = _HOME + _NEIGHBOURS + _ABROAD
_SERVER_COUNTRIES = ("US", "DE", "NL", "US", "FR", "IE", "GB", "SG", "FI", "PL", "CN", "UA")

_ISP = ("Bredband", "Fiber", "Stadsnät", "Telecom")
_FOREIGN_ISP = ("Telecom", "Broadband", "Net", "Communications")
# Half of the data centres have names that do not give them away.
_SERVERS = ("Hosting", "Cloud", "Datacenter", "Networks", "Communications", "Ltd")


class Use(StrEnum):
    """What a network is for."""

    HOME = auto()
    NEIGHBOUR = auto()
    ABROAD = auto()
    CARRIER = auto()
    OFFICE = auto()
    SERVER_AT_HOME = auto()
    SERVER_ABROAD = auto()
    PLACEHOLDER = auto()


@dataclass(frozen=True)
class _Plan:
    networks: int
    ranges: int
    prefixes: tuple[int, ...]
    countries: tuple[str, ...]
    suffixes: tuple[str, ...]


_PLANS = {
    Use.HOME: _Plan(24, 200, (16, 17, 18, 19), _HOME, _ISP),
    Use.NEIGHBOUR: _Plan(10, 30, (18, 19, 20), _NEIGHBOURS, _FOREIGN_ISP),
    Use.ABROAD: _Plan(90, 200, (19, 20, 21), _ABROAD, _FOREIGN_ISP),
    Use.CARRIER: _Plan(4, 12, (20, 21), _HOME, ("Mobil",)),
    Use.OFFICE: _Plan(150, 160, (23, 24), _HOME, ("AB", "Industri AB", "Kommun", "Företagsnät")),
    Use.SERVER_AT_HOME: _Plan(12, 30, (22, 23, 24), _HOME, _SERVERS),
    Use.SERVER_ABROAD: _Plan(110, 400, (21, 22, 23, 24), _SERVER_COUNTRIES, _SERVERS),
}


@dataclass(frozen=True)
class Internet:
    """One array entry for each address range, in address order."""

    first: Ints
    size: Ints
    use: np.ndarray[tuple[int], np.dtype[np.str_]]
    weight: Floats
    """The range's share of the customers of all networks with the same use."""
    country: Ints
    columns: pd.DataFrame
    """What the log says about an address in each range."""

    def range_of(self, addresses: Ints) -> Ints:
        """Return the range that holds each address."""
        return np.searchsorted(self.first, addresses, side="right") - 1

    def draw(self, rng: Generator, use: Use, count: int, skew: float = 0.0) -> Ints:
        """Draw addresses. With `skew`, some operators are favoured over their market share."""
        operator = pd.factorize(self.columns["asn"])[0]
        favour = rng.lognormal(0, skew, len(operator))[operator]
        ranges = Lottery(self.weight * favour * (self.use == use)).draw(rng, count)
        return self.first[ranges] + rng.integers(1, self.size[ranges] - 1)

    def renewed(self, addresses: Ints, lease: Ints) -> Ints:
        """Return the addresses, in the same ranges, that these lines have after so many leases."""
        ranges = self.range_of(addresses)
        first = self.first[ranges]
        return np.asarray(first + (addresses - first + lease * 7_919) % self.size[ranges])

    def placeholders(self, addresses: Ints, lease: Ints) -> Ints:
        """Return what the site logs when these lines connect over IPv6: only the country holds."""
        scrambled = (addresses * 2_654_435_761 + lease * 40_503) // 64 % _PLACEHOLDERS_PER_COUNTRY
        block = self.country[self.range_of(addresses)] * _PLACEHOLDERS_PER_COUNTRY
        return np.asarray(_FIRST_PLACEHOLDER + block + scrambled)


def build_internet(world: World) -> Internet:
    """Make the networks, and hand out 10.0.0.0/8 among them."""
    rng = world.rng("internet")
    companies = iter(company_names(rng, sum(plan.networks for plan in _PLANS.values())))
    ranges = pd.concat(
        _ranges(rng, use, plan, [next(companies) for _ in range(plan.networks)])
        for use, plan in _PLANS.items()
    )
    # Largest first, so that every range starts at a multiple of its size.
    ranges = ranges.sample(frac=1, random_state=rng).sort_values("prefix", kind="stable")
    ranges["asn"] = _FIRST_PRIVATE_ASN + pd.factorize(ranges["host"])[0]
    ranges["size"] = 2 ** (32 - ranges["prefix"])
    ranges["first"] = _FIRST_ADDRESS + ranges["size"].cumsum() - ranges["size"]
    ranges["range"] = [
        f"{IPv4Address(first)}/{prefix}"
        for first, prefix in zip(ranges["first"], ranges["prefix"], strict=True)
    ]
    placeholders = pd.DataFrame(
        {
            "first": _FIRST_PLACEHOLDER + np.arange(len(_COUNTRIES)) * _PLACEHOLDERS_PER_COUNTRY,
            "size": _PLACEHOLDERS_PER_COUNTRY,
            "use": Use.PLACEHOLDER.value,
            "weight": 0.0,
            "country": _COUNTRIES,
        }
    )
    table = pd.concat([ranges, placeholders], ignore_index=True)
    return Internet(
        first=table["first"].to_numpy(),
        size=table["size"].to_numpy(),
        use=np.array(table["use"].tolist()),
        weight=table["weight"].to_numpy(),
        country=pd.Index(_COUNTRIES).get_indexer(pd.Index(table["country"])),
        columns=table[["asn", "host", "range", "country"]].astype({"asn": "Int64"}),
    )


def _ranges(rng: Generator, use: Use, plan: _Plan, companies: list[str]) -> pd.DataFrame:
    """Return the ranges of one use. Each network has at least one, and the largest have many."""
    share = zipf(plan.networks, 1.1, head=1.5)
    further = Lottery(share).draw(rng, plan.ranges - plan.networks)
    network = np.concatenate([np.arange(plan.networks), further])
    prefix = rng.choice(plan.prefixes, plan.ranges)
    fill = 0.5**prefix * rng.uniform(0.5, 1, plan.ranges)
    hosts = np.array([f"{company} {rng.choice(plan.suffixes)}" for company in companies])
    return pd.DataFrame(
        {
            "use": use.value,
            "host": hosts[network],
            "country": np.array(plan.countries)[network % len(plan.countries)],
            "prefix": prefix,
            "weight": share[network] * fill / np.bincount(network, fill)[network],
        }
    )
