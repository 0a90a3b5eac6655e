"""The addresses to block, as many as Google Ads takes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Document
from botsieve.exports.definition import Export
from botsieve.exports.definitions.block_cidr import left_out

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


GOOGLE_ADS_ENTRIES = 500


def google_ads(books: Books) -> Document:
    from botsieve.exports.block_lists import block_list, listed

    networks = block_list(books).networks
    kept = [
        str(network.network_address if network.num_addresses == 1 else network)
        for network in networks[:GOOGLE_ADS_ENTRIES]
    ]
    left = len(networks) - len(kept)
    remark = f"Google Ads takes {GOOGLE_ADS_ENTRIES}, so {left:,} cheaper ones are left out."
    return listed(kept, remark=remark * bool(left))


EXPORT = Export(
    name="block-google-ads",
    title="Google Ads block list",
    description="The 500 costliest entries, to paste as IP exclusions.",
    make=google_ads,
    note=left_out,
    group="Blocking",
    position=100,
    suffixes=(".txt",),
)
