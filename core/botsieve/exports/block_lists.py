"""What the block lists share: the addresses behind confirmed spam, merged into ranges."""

import ipaddress
from bisect import bisect_right
from decimal import Decimal

from botsieve.billing.blockable import blockable
from botsieve.billing.ledger import Books
from botsieve.exports.contents import Document
from botsieve.review.lists import Network, require_addresses


def blocked_networks(books: Books) -> list[Network]:
    """The costliest first. Neighbours are merged only into ranges that hold no other address."""
    require_addresses(books.snapshot, "No block list can be made")
    rows = [(ipaddress.ip_network(row["ip"]), row) for row in blockable(books).to_pylist()]
    costs: dict[Network, tuple[Decimal, int]] = {}
    for version in (4, 6):
        singles = [(single, row) for single, row in rows if single.version == version]
        merged = sorted(ipaddress.collapse_addresses(single for single, _ in singles))  # type: ignore[type-var]
        starts = [int(network.network_address) for network in merged]
        for single, row in singles:
            network = merged[bisect_right(starts, int(single.network_address)) - 1]
            amount, clicks = costs.get(network, (Decimal(), 0))
            costs[network] = amount + (row["amount"] or 0), clicks + row["clicks"]
    return sorted(costs, key=lambda network: (-costs[network][0], -costs[network][1], str(network)))


def listed(entries: list[str], heading: str = "", remark: str = "") -> Document:
    text = heading + "".join(f"{entry}\n" for entry in entries)
    return Document(text, f"{len(entries):,} {'entry' if len(entries) == 1 else 'entries'}", remark)
