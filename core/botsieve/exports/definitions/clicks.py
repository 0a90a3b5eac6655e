"""The clicks that a filter matches, with every column."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Table
from botsieve.exports.definition import WHERE, Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def clicks(books: Books, where: str = "") -> Table:
    from botsieve.exports.filtered import filtered_clicks

    return filtered_clicks(books, where)


EXPORT = Export(
    name="clicks",
    title="Matching clicks",
    description="The clicks that a filter matches, with every column and what became of them.",
    make=clicks,
    group=None,
    position=105,
    options=(WHERE,),
)
