"""The addresses to block, as nginx's configuration."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Document
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def nginx(books: Books) -> Document:
    from botsieve.exports.block_lists import blocked_networks, listed

    return listed(
        [f"deny {network};" for network in blocked_networks(books)], heading=f"# {books.about}\n"
    )


EXPORT = Export(
    name="block-nginx",
    title="nginx block list",
    description="Deny lines to include.",
    make=nginx,
    group="Blocking",
    position=90,
    suffixes=(".conf", ".txt"),
)
