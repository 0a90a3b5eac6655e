"""What the block lists share: the addresses behind confirmed spam, merged into ranges."""

import ipaddress
from bisect import bisect_right
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from botsieve.billing.blockable import blockable, confirmed_addresses
from botsieve.billing.ledger import Books
from botsieve.billing.never_blocked import REASONS, never_blocked
from botsieve.exports.contents import Document
from botsieve.filters.addresses import Network, network_of
from botsieve.review.lists import require_addresses
from botsieve.workspace import Snapshot

_NAMES_SHOWN = 3


@dataclass(frozen=True)
class BlockList:
    networks: list[Network]
    """The costliest first."""
    left_out: list[str]
    """One phrase for each reason, such as "2 addresses of monitors (jetmon)"."""


def block_list(books: Books) -> BlockList:
    require_addresses(books.snapshot, "No block list can be made")
    return _block_list(books, books.snapshot)


@lru_cache(maxsize=2)
def _block_list(books: Books, snapshot: Snapshot) -> BlockList:
    """What is never blocked goes by today's settings, in a closed month too."""
    confirmed, candidates = confirmed_addresses(books), blockable(books)
    spared = never_blocked(snapshot, snapshot.period(books.month), confirmed)
    left_out = _phrases(snapshot, spared)
    others = set(confirmed.to_pylist()).difference(
        spared["ip"].to_pylist(), candidates["ip"].to_pylist()
    )
    if count := sum(network_of(ip) is not None for ip in others):
        left_out.append(f"{_addresses(count)} allowed, shared by many visitors or a placeholder")
    blocked = candidates.filter(pc.invert(pc.is_in(candidates["ip"], spared["ip"].unique())))
    return BlockList(_merged(blocked), left_out)


def _merged(addresses: pa.Table) -> list[Network]:
    """Neighbours are merged only into ranges that hold no other address."""
    rows = [(ipaddress.ip_network(row["ip"]), row) for row in addresses.to_pylist()]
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


def _phrases(snapshot: Snapshot, spared: pa.Table) -> list[str]:
    tallies = snapshot.rows(
        """
        WITH names AS (SELECT reason, crawler, count(*) AS addresses FROM spared GROUP BY ALL)
        SELECT reason, sum(addresses) AS total,
            list(crawler ORDER BY addresses DESC, crawler) FILTER (crawler IS NOT NULL)
        FROM names GROUP BY reason ORDER BY total DESC, reason
        """,
        spared=spared,
    )
    phrases = []
    for reason, count, names in tallies:
        phrase = f"{_addresses(count)} of {REASONS[reason]}"
        if names:
            more = f" and {len(names) - _NAMES_SHOWN:,} more" * (len(names) > _NAMES_SHOWN)
            phrase += f" ({', '.join(names[:_NAMES_SHOWN])}{more})"
        # A name is a visitor's text, and must not end a comment in a server's configuration.
        phrases.append("".join(c if c.isascii() and c.isprintable() else "?" for c in phrase))
    return phrases


def _addresses(count: int) -> str:
    return f"{count:,} {'address' if count == 1 else 'addresses'}"


def listed(entries: list[str], heading: str = "", remark: str = "") -> Document:
    text = heading + "".join(f"{entry}\n" for entry in entries)
    return Document(text, f"{len(entries):,} {'entry' if len(entries) == 1 else 'entries'}", remark)
