"""Which stored addresses lie in a range. They are text, and DuckDB's `inet` is a download."""

import ipaddress
import itertools
from functools import lru_cache

from botsieve.workspace import Period, Snapshot

Network = ipaddress.IPv4Network | ipaddress.IPv6Network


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
    network = ipaddress.ip_network(value)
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
