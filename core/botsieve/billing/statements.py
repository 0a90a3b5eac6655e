"""What each store owes for a month, and how that follows from its clicks."""

from dataclasses import dataclass, fields
from decimal import Decimal
from functools import lru_cache

import pandas as pd

from botsieve.billing.ledger import Books
from botsieve.errors import BotsieveError
from botsieve.workspace.period import ALWAYS

_BILLED = "store_id, store_name, status, amount"


@dataclass(frozen=True)
class Totals:
    """The figures of a statement. Clicks with no price count as nothing in the amounts."""

    gross_clicks: int
    removed_before_import: int
    removed_by_standing_rule: int
    removed_after_analysis: int
    billable_clicks: int
    unpriced_clicks: int
    gross_amount: Decimal
    removed_before_import_amount: Decimal
    credit: Decimal
    """For the clicks removed by standing rule and after analysis."""
    billable_amount: Decimal
    adjustment_clicks: int
    adjustment_amount: Decimal
    amount_due: Decimal

    @property
    def removed(self) -> int:
        return self.gross_clicks - self.billable_clicks


def statement(books: Books) -> str:
    """The query for one row for each store and month, with the columns of `Totals`.

    An adjustment in another currency than the month's gets a row of its own.
    """
    books.workspace.require("see statement")
    if books.month:
        month = f"'{books.month}' AS month"
        clicks = (
            f"SELECT {month}, '{books.currency}' AS currency, {_BILLED} FROM ({books.standings})"
        )
        adjustments = f"SELECT {month}, * FROM ({books.adjustments})"
    else:
        clicks = _of_every_month(books)
        adjustments = f"""
            SELECT carried_in AS month, entered.* FROM ({books.adjustments}) AS entered
            LEFT JOIN live_closings ON live_closings.month = carried_in
            WHERE number <= coalesce(last_adjustment, number)
        """
    return f"""
        WITH entries AS (
            SELECT month, store_id, max(store_name) AS store_name, currency, status,
                count(*) AS clicks, count(*) - count(amount) AS unpriced, sum(amount) AS amount
            FROM ({clicks}) GROUP BY ALL
            UNION ALL
            SELECT month, store_id, store_name, currency, 'adjustment', clicks, 0, amount
            FROM ({adjustments})
        ), stores AS (
            SELECT month, store_id, max(store_name) AS store_name,
                {_clicks("<> 'adjustment'")} AS gross_clicks,
                {_clicks("= 'removed before import'")} AS removed_before_import,
                {_clicks("= 'removed by standing rule'")} AS removed_by_standing_rule,
                {_clicks("= 'removed after analysis'")} AS removed_after_analysis,
                {_clicks("= 'billable'")} AS billable_clicks,
                sum(unpriced)::BIGINT AS unpriced_clicks,
                {_amount("<> 'adjustment'")} AS gross_amount,
                {_amount("= 'removed before import'")} AS removed_before_import_amount,
                {_amount("IN ('removed by standing rule', 'removed after analysis')")} AS credit,
                {_amount("= 'billable'")} AS billable_amount,
                {_clicks("= 'adjustment'")} AS adjustment_clicks,
                {_amount("= 'adjustment'")} AS adjustment_amount,
                {_amount("IN ('billable', 'adjustment')")} AS amount_due,
                currency
            FROM entries GROUP BY month, store_id, currency
        )
        FROM stores
    """


def _of_every_month(books: Books) -> str:
    """The open months' clicks as they stand, and the closed months' as they were closed."""
    snapshot = books.snapshot
    closed = {month for (month,) in snapshot.rows("SELECT month FROM live_closings")}
    first_open = min(set(snapshot.months("clicks")) - closed, default=None)
    return f"""
        SELECT month_of(time) AS month, '{books.currency}' AS currency, {_BILLED}
        FROM ({books.standings})
        WHERE time >= TIMESTAMP '{snapshot.period(first_open).start if first_open else ALWAYS.end}'
            AND month_of(time) NOT IN (SELECT month FROM live_closings)
        UNION ALL
        SELECT month, currency, {_BILLED} FROM closed_clicks JOIN live_closings USING (closing_id)
    """


@lru_cache(maxsize=8)
def store_totals(books: Books) -> pd.DataFrame:
    """The month's statement with exact amounts, the largest credit first. Do not change it."""
    query = f"FROM ({statement(books)}) ORDER BY credit DESC, gross_clicks DESC, store_id, currency"
    stores: pd.DataFrame = books.snapshot.arrow(query).to_pandas()
    return stores


def store_labels(books: Books) -> dict[str, str]:
    """The statement's stores by id, each as its name and id, in alphabetical order."""
    stores = store_totals(books).dropna(subset="store_id")
    names = stores["store_name"].fillna(stores["store_id"])
    labels = {
        store_id: name if name == store_id else f"{name} ({store_id})"
        for store_id, name in zip(stores["store_id"], names, strict=True)
    }
    return dict(sorted(labels.items(), key=lambda store: store[1].lower()))


def find_store(books: Books, wanted: str) -> str:
    """The id of the statement's store that has this id, or that alone has this name."""
    stores = store_totals(books).dropna(subset="store_id")
    if (stores["store_id"] == wanted).any():
        return wanted
    named = stores.loc[stores["store_name"].fillna("").str.lower() == wanted.lower(), "store_id"]
    if len(ids := list(named.unique())) > 1:
        raise BotsieveError(f"Several stores are named {wanted}. Give its id: {', '.join(ids)}.")
    if not ids:
        raise BotsieveError(
            f"{books.month} has no store {wanted}. The export `stores` lists them all."
        )
    return str(ids[0])


def add_up(stores: pd.DataFrame, currency: str) -> Totals:
    """The sums of some rows of `store_totals`."""
    rows = stores[stores["currency"] == currency]
    return Totals(*(field.type(sum(rows[field.name].tolist())) for field in fields(Totals)))  # type: ignore[operator]


def _clicks(status: str) -> str:
    return f"coalesce(sum(clicks) FILTER (status {status}), 0)::BIGINT"


def _amount(status: str) -> str:
    return f"coalesce(sum(amount) FILTER (status {status}), 0)::DECIMAL(38, 6)"
