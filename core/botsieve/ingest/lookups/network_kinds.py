"""The networks whose addresses are not one visitor's own: `network_kind`.

| Kind | Whose address it is |
| --- | --- |
| crawler | A big crawler's own range |
| cdn | The edge of a reverse proxy, which stands between the site and all its visitors |
| relay | A service that carries many people's traffic, such as iCloud Private Relay |
| private | Nobody's on the internet: the site's own machines |
"""

from ipaddress import IPv4Network, IPv6Network, ip_network

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.lookups.network_data import Starts

# The bundled data calls these data centres, or knows nothing of them.
_RANGES = {
    "relay": (
        # iCloud Private Relay at Cloudflare (with WARP), at Akamai and at Fastly.
        *("104.28.0.0/16", "2606:54c0::/30", "2a09:bac0::/29"),
        *("172.224.0.0/13", "2a02:26f7::/32"),
        *("140.248.0.0/18", "146.75.128.0/17", "2a04:4e41::/32"),
        "82.145.208.0/20",  # Opera Mini
    ),
    # CloudFront shares its AS number with the rest of Amazon.
    "cdn": (
        *("15.158.0.0/16", "18.68.0.0/16", "52.46.0.0/18", "54.182.0.0/16", "54.239.128.0/18"),
        *("54.239.192.0/19", "54.240.128.0/18", "64.252.64.0/18", "64.252.128.0/18"),
        *("70.132.0.0/18", "130.176.0.0/16"),
    ),
    # The ranges for documentation are left out: in an example, they stand for public addresses.
    "private": (
        *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16"),
        *("172.16.0.0/12", "192.168.0.0/16", "::/64", "fc00::/7", "fe80::/10"),
    ),
}
_CDN_NETWORKS = {
    "Cloudflare": (13335, 132892, 209242),
    "Fastly": (54113,),
    "Akamai": (16625, 20940),
    "Imperva": (19551,),
    "Sucuri": (30148,),
}
_CDN_NUMBERS = [number for numbers in _CDN_NETWORKS.values() for number in numbers]


def network_kinds(starts: Starts, version: int, bundled: pa.Table) -> pa.Array:
    """The kind of each address, or null. `bundled` has the bundled data's row for each."""
    kinds = np.full(len(starts), None, object)
    kinds[np.asarray(pc.is_in(bundled["asn"], pa.array(_CDN_NUMBERS)))] = "cdn"
    kinds[np.asarray(pc.is_in(bundled["use"], pa.array(["search_engine_spider"])))] = "crawler"
    for kind, ranges in _RANGES.items():
        for subnet in map(ip_network, ranges):
            kinds[within(starts, version, subnet)] = kind
    return pa.array(kinds, pa.string())


def within(starts: Starts, version: int, subnet: IPv4Network | IPv6Network) -> np.ndarray:
    """Which of the addresses lie in the subnet."""
    if subnet.version != version:
        return np.zeros(len(starts), bool)
    first, last = (int(subnet[end]) >> 64 * (version == 6) for end in (0, -1))
    return np.asarray((starts >= first) & (starts <= last))
