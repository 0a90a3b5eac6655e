"""The addresses to block, as plain ranges."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Document
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def cidr(books: Books) -> Document:
    from botsieve.exports.block_lists import block_list, listed

    return listed([str(network) for network in block_list(books).networks])


def left_out(books: Books) -> str:
    """The note of every block list."""
    from botsieve.exports.block_lists import block_list
    from botsieve.workspace.privacy import PrivacySettings

    if books.snapshot.settings(PrivacySettings).hash_identities:
        return ""
    phrases = block_list(books).left_out
    return f"Left out: {'; '.join(phrases)}." if phrases else ""


EXPORT = Export(
    name="block-cidr",
    title="CIDR block list",
    description="One range a line, for a firewall.",
    make=cidr,
    note=left_out,
    group="Blocking",
    position=80,
    suffixes=(".txt",),
)
