"""Addresses and ranges as people type them. Stored ones are text: DuckDB's `inet` is a download."""

import ipaddress
import itertools
from functools import lru_cache

from botsieve.errors import BotsieveError
from botsieve.ingest.fields.addresses import canonical_address
from botsieve.workspace import Period, Snapshot

Network = ipaddress.IPv4Network | ipaddress.IPv6Network


def address_of(text: str) -> str:
    """An address that a person typed, as the workspace spells it."""
    if address := canonical_address(text):
        return address
    raise BotsieveError(f"{text!r} is not an address. Write it as 192.0.2.7 or 2001:db8::1.")


@lru_cache(maxsize=2**17)
def network_of(text: str) -> Network | None:
    """A range, or an address as a range of one. None for a host name."""
    try:
        return ipaddress.ip_network(text, strict=False)
    except ValueError:
        return None


def overlap(first: str, second: str | None) -> bool:
    one, other = network_of(first), network_of(second or "")
    return bool(one and other and one.version == other.version and one.overlaps(other))


def common_text(value: str) -> str:
    """What the text of every address in a range begins with: a cheap first sieve."""
    network = network_of(value)
    assert network
    if network.version == 4:
        octets = str(network.network_address).split(".")[: min(network.prefixlen // 8, 3)]
        return "".join(f"{octet}." for octet in octets)
    groups = network.network_address.exploded.split(":")[: min(network.prefixlen // 16, 7)]
    # From a group of zeros on, the text depends on what follows.
    written = itertools.takewhile(bool, (group.lstrip("0") for group in groups))
    return "".join(f"{group}:" for group in written)


def addresses_within(snapshot: Snapshot, period: Period, network: str) -> tuple[str, ...]:
    """Those that clicked in the period."""
    near = snapshot.scan(
        "clicks",
        period,
        """
        SELECT DISTINCT ip FROM clicks
        WHERE time >= $start AND time < $end AND starts_with(ip, $beginning)
        """,
        beginning=common_text(network),
    )
    return tuple(ip for ip in near["ip"].to_pylist() if overlap(network, ip))
