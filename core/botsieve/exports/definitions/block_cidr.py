"""The addresses to block, as plain ranges."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Document
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def cidr(books: Books) -> Document:
    from botsieve.exports.block_lists import blocked_networks, listed

    return listed([str(network) for network in blocked_networks(books)])


EXPORT = Export(
    name="block-cidr",
    title="CIDR block list",
    description="One range a line, for a firewall.",
    make=cidr,
    group="Blocking",
    position=80,
    suffixes=(".txt",),
)
