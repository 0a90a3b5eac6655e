"""One canonical text for each visitor address, however the log spells it."""

import ipaddress
import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.vectors import Column, map_distinct, may_contain, only

_OCTET = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
IPV4 = rf"^({_OCTET}\.){{3}}{_OCTET}$"
# Most IPv6 addresses that are canonical already: those with no group of zeros written out.
_GROUP = "[1-9a-f][0-9a-f]{0,3}"
_SHORTEST_IPV6 = "|".join(
    [
        f"^{_GROUP}(:{_GROUP}){{7}}$",
        *(
            f"^{_GROUP}(:{_GROUP}){{{more}}}::({_GROUP}(:{_GROUP}){{0,{4 - more}}})?$"
            for more in range(5)
        ),
    ]
)
_OCTETS = pa.array([str(number) for number in range(256)])
# Besides host names: addresses that the site has masked (192.0.2.xxx) or hashed.
_NAME = re.compile(r"([a-z0-9_-]+\.)+[a-z][a-z0-9-]*|localhost|(?=.*[a-f])[0-9a-f]{16,}")


@lru_cache(maxsize=2**18)
def canonical_address(text: str) -> str | None:
    """The address in its shortest form, a host name in lower case, or None for anything else."""
    text = re.sub(r"(\.[0-9]+)/32$|/128$", r"\1", text.strip().lower())  # as PostgreSQL has it
    if found := re.fullmatch(r"\[(.+)\](?::[0-9]+)?|([^:]+):[0-9]{1,5}", text):
        text = found[1] or found[2]
    if re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,3}){3}", text):
        # Padding is decimal in every log that has it, though C libraries read it as octal.
        text = ".".join(str(int(octet)) for octet in text.split("."))
    try:
        if found := re.fullmatch(r"(-?[0-9]{1,39})(?:[.,]0+)?", re.sub(r"\s", "", text)):
            number = int(found[1])
            if 2**32 <= number < 2**40:  # too large for IPv4, and nobody's IPv6 address
                return None
            # Databases without unsigned integers hold the upper half as negative numbers.
            address = ipaddress.ip_address(number + 2**32 if -(2**31) <= number < 0 else number)
        else:
            address = ipaddress.ip_address(text.partition("%")[0])
    except ValueError:
        host, _, port = text.rpartition(":")
        if ":" in host and port.isdecimal() and len(port) <= 5:  # IPv6, a port and no brackets
            return _ipv6(host)
        name = text.removesuffix(".")
        return name if len(name) <= 253 and _NAME.fullmatch(name) else None
    return str(getattr(address, "ipv4_mapped", None) or address)


def _ipv6(text: str) -> str | None:
    try:
        address = ipaddress.IPv6Address(text)
    except ValueError:
        return None
    return str(address.ipv4_mapped or address)


def visitor_addresses(peers: Column, forwarded: Column, trusted_proxies: Sequence[str]) -> Column:
    """Each row's visitor: the last address on its way here that is not a trusted proxy.

    Only a trusted proxy is believed about who came before it, because visitors can
    write what they like in a forwarded-for header.
    """
    trusted = [ipaddress.ip_network(network, strict=False) for network in trusted_proxies]
    if may_contain(peers, "u"):  # only a proxy on the same machine can reach a Unix socket
        peers = pc.if_else(pc.equal(peers, "unix:"), forwarded.fill_null("localhost"), peers)
    if trusted:
        chains = pc.coalesce(pc.binary_join_element_wise(forwarded, peers, ","), peers)
        return map_distinct(chains, lambda chain: _visitor(chain, trusted))

    plain = only(pc.match_substring_regex(peers, f"{IPV4}|{_SHORTEST_IPV6}"), peers)
    if plain.null_count == peers.null_count:
        return plain
    numbers = only(pc.match_substring_regex(peers, r"^\d{1,10}$"), peers).cast(pa.int64())
    usual = pc.coalesce(plain, dotted(only(pc.less(numbers, 2**32), numbers)))
    if usual.null_count == peers.null_count:
        return usual
    rest = map_distinct(only(pc.is_null(usual), peers), lambda chain: _visitor(chain, []))
    return pc.coalesce(usual, rest)


def _visitor(
    chain: str, trusted: Sequence[ipaddress.IPv4Network | ipaddress.IPv6Network]
) -> str | None:
    # A spreadsheet's 3,221,225,991 is one number and not four hops.
    if re.fullmatch(r"[0-9]{1,3}(,[0-9]{3})+", chain):
        chain = chain.replace(",", "")
    if whole := canonical_address(chain):
        return whole
    visitor = None
    for hop in reversed(chain.split(",")):
        address = None if hop.strip().isdigit() and visitor else canonical_address(hop)
        if address is None:
            break
        visitor = address
        if _NAME.fullmatch(address) or not any(
            ipaddress.ip_address(address) in network for network in trusted
        ):
            break
    return visitor


def dotted(numbers: Column) -> Column:
    """Integers as IPv4 addresses."""
    octets = (pc.bit_wise_and(pc.shift_right(numbers, bits), 255) for bits in (24, 16, 8, 0))
    return pc.binary_join_element_wise(*(_OCTETS.take(octet) for octet in octets), ".")


def ipv4_numbers(addresses: pa.Array) -> np.ndarray:
    """Canonical IPv4 addresses as integers."""
    octets = pc.split_pattern(addresses, ".").flatten().cast(pa.int64()).to_numpy()
    return np.asarray(octets.reshape(-1, 4) @ (256 ** np.arange(3, -1, -1)))
