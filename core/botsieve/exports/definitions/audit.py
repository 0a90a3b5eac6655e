"""The audit trail. The console offers it on the page of that name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Table, query
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def audit(books: Books) -> Table:
    from botsieve.billing.standings import within

    month = within(books.snapshot, books.month)
    return query(books.snapshot, f"FROM audit WHERE {month} ORDER BY entry_id")


EXPORT = Export(
    name="audit",
    title="Audit trail",
    description="Every action, with who took it and when.",
    make=audit,
    group=None,
    position=140,
    tells_standing=False,
)
