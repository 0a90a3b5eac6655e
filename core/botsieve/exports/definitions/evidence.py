"""One store's month, to send to that store."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Document
from botsieve.exports.definition import Export, Option

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def evidence(books: Books, store: str) -> Document:
    from botsieve.exports.evidence import evidence_report

    return evidence_report(books, store)


def _stores(books: Books) -> dict[str, str]:
    from botsieve.billing.statements import store_labels

    return store_labels(books)


STORE = Option("store", "Store", "The evidence report's store, by id or name.", _stores, "ID")


EXPORT = Export(
    name="evidence",
    title="Evidence report",
    description="For mailing to one store. It masks addresses, and holds no other store's data.",
    make=evidence,
    group="For one store",
    position=60,
    suffixes=(".html", ".htm"),
    options=(STORE,),
    needs_month=True,
    needs_whole_logs=True,
    numbers_adjustments=True,
)
