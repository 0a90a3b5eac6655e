"""The addresses to block, as nginx's configuration."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Document
from botsieve.exports.definition import Export
from botsieve.exports.definitions.block_cidr import left_out

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def nginx(books: Books) -> Document:
    from botsieve.exports.block_lists import block_list, listed

    blocked = block_list(books)
    comments = [books.about, *(f"Left out: {phrase}." for phrase in blocked.left_out)]
    heading = "".join(f"# {comment}\n" for comment in comments)
    return listed([f"deny {network};" for network in blocked.networks], heading)


EXPORT = Export(
    name="block-nginx",
    title="nginx block list",
    description="Deny lines to include.",
    make=nginx,
    note=left_out,
    group="Blocking",
    position=90,
    suffixes=(".conf", ".txt"),
)
