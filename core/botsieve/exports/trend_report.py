"""The trend as one sheet of HTML, which the console shows and a manager prints."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from botsieve.billing.ledger import Books, billing_months
from botsieve.billing.trend import FIGURES, ranking, split_by, trend_of
from botsieve.clicks.sections import worded
from botsieve.errors import BotsieveError
from botsieve.exports.contents import Document
from botsieve.exports.rendering import axis_top, render
from botsieve.review.prices import money
from botsieve.wording import counted
from botsieve.workspace.period import first_day

MOST_MONTHS = 12
"""What one page has room for, as with the stores and sources below."""
_NAMED = 6


def trend_report(books: Books, months: Sequence[str] | None = None) -> Document:
    """Of the books' month, or else of these months, by default the newest."""
    values = _values(books, months)
    about = f"the trend of {counted(len(values['months']), 'month')}"
    return Document(render("trend_report.html", **values), about)


def trend_sheet(books: Books, months: Sequence[str]) -> str:
    """The report's body, for a page that has its own colours."""
    return render("trend_sheet.html", **_values(books, months))


def summed_months(books: Books, months: Sequence[str]) -> list[str]:
    """The newest that fit the page, and whose money can be added to the last one's."""
    newest = months[-MOST_MONTHS:]
    currencies = [books.of_month(month).currency for month in newest]
    return [month for month, each in zip(newest, currencies, strict=True) if each == currencies[-1]]


def _values(books: Books, wanted: Sequence[str] | None) -> dict[str, Any]:
    wanted = [books.month] if books.month else wanted or billing_months(books.snapshot)
    if not (names := summed_months(books, wanted)):
        raise BotsieveError("There are no clicks in this workspace yet, and so no trend.")
    currency = books.currency if books.month else books.of_month(names[-1]).currency
    stores, sources = (split_by(books, split, names) for split in ("store", "source"))
    months = [
        row | _added(stores.filter(pc.field("month") == row["month"]).to_pylist())
        for row in trend_of(books, names).to_pylist()
        if row["currency"] == currency
    ]
    total = _added(months) | {
        name: sum(month[name] for month in months)
        for name in ("net_clicks", "net_amount", "removed_before_import", "unpriced_clicks")
    }
    rates = (
        100 * (month["invalid_clicks"] + month["later_clicks"]) / (month["gross_clicks"] or 1)
        for month in months
    )
    return {
        "months": months,
        "total": total,
        "rate_top": axis_top(max(rates)),
        "credit_top": axis_top(max(month["credit"] + month["later_amount"] for month in months)),
        "priced": total["unpriced_clicks"] < total["gross_clicks"],
        "splits": {
            worded(books.snapshot, "Store"): _largest(books, stores, names),
            "Source": _largest(books, sources, names),
        },
        "other_currencies": len(names) < len(wanted[-MOST_MONTHS:]),
        "currency": currency,
        "simulated": books.simulated,
        "first_day": first_day,
        "amount": lambda amount: money(amount, "").strip(),
        "money": partial(money, currency=currency),
    }


def _largest(books: Books, split: pa.Table, months: list[str]) -> list[dict[str, Any]]:
    """Those with the most invalid clicks, and a row for the rest, so that they add up."""
    ranked = ranking(books.snapshot, split, months).to_pylist()
    known = [row for row in ranked if row["key"] is not None]
    rows, rest = known[:_NAMED], known[_NAMED:]
    if rest:
        rows.append(_added(rest) | {"name": counted(len(rest), "other"), "rates": []})
    return rows + [row | {"name": "Not recorded"} for row in ranked if row["key"] is None]


def _added(rows: list[dict[str, Any]]) -> dict[str, Any]:
    return {name: sum(row[name] for row in rows) for name in FIGURES}
