"""Invalid clicks and credits month by month, in all and for each store and source."""

from collections.abc import Hashable, Sequence
from functools import lru_cache

import pyarrow as pa

from botsieve.billing.ledger import Books, billing_months
from botsieve.billing.standings import statuses
from botsieve.billing.tallies import Split, tallies, with_sources
from botsieve.causes.cause import InvalidTraffic
from botsieve.causes.own_rules import versions
from botsieve.review.closed_months import clicks_digest
from botsieve.workspace import Snapshot

_GENERAL = f"kind = '{InvalidTraffic.GENERAL}'"
_SOPHISTICATED = f"kind = '{InvalidTraffic.SOPHISTICATED}'"
_CREDITED = "status IN ('removed by standing rule', 'removed after analysis')"
_LATER = "status = 'credited later'"
_GROSS = "status NOT IN ('credited later', 'adjustment', 'correction')"

FIGURES = {
    "gross_clicks": _GROSS,
    "general_clicks": _GENERAL,
    "sophisticated_clicks": _SOPHISTICATED,
    "invalid_clicks": "kind IS NOT NULL",
    "general_credit": f"{_GENERAL} AND {_CREDITED}",
    "sophisticated_credit": f"{_SOPHISTICATED} AND {_CREDITED}",
    "credit": _CREDITED,
    "later_clicks": _LATER,
    "later_amount": _LATER,
}
"""Of a store or a source, each with the tallies that it adds up. The `later` ones were billed at
the closing, and have been credited since."""

_MONTHS = pa.schema(
    dict.fromkeys(["month", "currency"], pa.string())
    | dict.fromkeys(["closing_id", "version", "last_adjustment"], pa.int32())
)


def trend_of(books: Books, months: Sequence[str] | None = None) -> pa.Table:
    """The export `trend`: the books' month, or else these months or all, with later corrections.

    As on the statement, an adjustment in another currency than its month's gets a row of its own.
    """
    chosen = _books_of(books, months)

    def clicks(condition: str) -> str:
        return _sum("clicks", condition)

    def amount(condition: str) -> str:
        return _sum("amount", condition)

    def later(total: str) -> str:
        return f"if({not books.month}, {total}, NULL)"

    # The corrections are what has been billed later, less what has been credited.
    billed_later = "status IN ('correction', 'credited later')"
    return books.snapshot.arrow(
        f"""
        WITH entries AS (
            SELECT tallied.*, currency FROM tallied JOIN months USING (month)
            UNION ALL BY NAME
            SELECT months.month, 'adjustment' AS status, clicks, amount, closings.currency
            FROM adjustments JOIN closings USING (closing_id)
            JOIN months ON carried_in = months.month
                AND number <= coalesce(months.last_adjustment, number)
            UNION ALL BY NAME
            SELECT month, 'correction' AS status, clicks, amount, currency
            FROM adjustments JOIN months USING (closing_id)
            UNION ALL BY NAME
            SELECT month, currency FROM months
        )
        SELECT month, version AS closed_version, {clicks(_GROSS)} AS gross_clicks,
            {clicks(_GENERAL)} AS general_invalid_clicks,
            {clicks(_SOPHISTICATED)} AS sophisticated_invalid_clicks,
            {clicks("status = 'billable'")} AS net_clicks,
            round(1 - net_clicks / nullif(gross_clicks, 0), 6) AS invalid_rate,
            {clicks("status = 'removed before import'")} AS removed_before_import,
            coalesce(sum(unpriced), 0)::BIGINT AS unpriced_clicks,
            {amount(_GROSS)} AS gross_amount,
            {amount(_GENERAL)} AS general_invalid_amount,
            {amount(_SOPHISTICATED)} AS sophisticated_invalid_amount,
            {amount("status = 'billable'")} AS net_amount,
            {amount(_CREDITED)} AS credit,
            {clicks("status = 'adjustment'")} AS adjustment_clicks,
            {amount("status = 'adjustment'")} AS adjustment_amount,
            {amount("status IN ('billable', 'adjustment')")} AS amount_due,
            {later(clicks(_LATER))} AS credited_later_clicks,
            {later(amount(_LATER))} AS credited_later_amount,
            {later(clicks(billed_later))} AS billed_later_clicks,
            {later(amount(billed_later))} AS billed_later_amount,
            entries.currency
        FROM entries JOIN months USING (month)
        GROUP BY month, version, entries.currency ORDER BY month, entries.currency
        """,
        tallied=_tallied(books, chosen, "store"),
        months=pa.Table.from_pylist(
            [
                (vars(each.closing) if each.closing else {})
                | {"month": each.month, "currency": each.currency}
                for each in chosen
            ],
            _MONTHS,
        ),
    )


def split_by(books: Books, split: Split, months: Sequence[str] | None = None) -> pa.Table:
    """For each `month` and `key` with its `name`: `FIGURES` that add up to `trend_of`.

    Clicks with no store or source have no key.
    """
    figures = [
        f"{_sum('clicks' if name.endswith('clicks') else 'amount', condition)} AS {name}"
        for name, condition in FIGURES.items()
    ]
    return books.snapshot.arrow(
        f"""
        SELECT month, coalesce(store_id, source) AS key, coalesce(max(store_name), key) AS name,
            {", ".join(figures)}
        FROM tallied GROUP BY month, key ORDER BY month, key
        """,
        tallied=_tallied(books, _books_of(books, months), split),
    )


def ranking(snapshot: Snapshot, split: pa.Table, months: Sequence[str]) -> pa.Table:
    """`split_by` added up over the months, the most invalid first.

    With the invalid `rate` in all, and the `rates` of each month, later credits included.
    """
    sums = [f"{_sum(name, 'true')} AS {name}" for name in FIGURES]
    return snapshot.arrow(
        f"""
        WITH rated AS (
            SELECT *, (invalid_clicks + later_clicks) / nullif(gross_clicks, 0) AS rate FROM split
        ), summed AS (
            SELECT key, arg_max(name, month) AS name, {", ".join(sums)},
                map(list(month), list(rate)) AS by_month
            FROM rated GROUP BY key
        )
        SELECT * EXCLUDE (by_month), invalid_clicks / nullif(gross_clicks, 0) AS rate,
            [coalesce(by_month[month], 0) FOR month IN $months::VARCHAR[]] AS rates
        FROM summed ORDER BY invalid_clicks + later_clicks DESC, gross_clicks DESC, key
        """,
        split=split,
        months=list(months),
    )


def _sum(column: str, condition: str) -> str:
    kind = "BIGINT" if column.endswith("clicks") else "DECIMAL(38, 6)"
    return f"coalesce(sum({column}) FILTER ({condition}), 0)::{kind}"


def _books_of(books: Books, months: Sequence[str] | None) -> list[Books]:
    books.workspace.require("see statement")
    if books.month:
        return [books]
    return [*map(books.of_month, billing_months(books.snapshot) if months is None else months)]


def _tallied(books: Books, chosen: list[Books], split: Split) -> pa.Table:
    """With no later credits for one month's own books, whose exports must never change."""
    none = books.snapshot.arrow("SELECT *, '' AS month FROM layout.closed_tallies")
    months = (_remembered(each, split, later=not books.month) for each in chosen)
    return pa.concat_tables([none, *months])


def _remembered(books: Books, split: Split, *, later: bool) -> pa.Table:
    snapshot, closing = books.snapshot, books.closing
    since = closing and later and clicks_digest(snapshot, closing.month)
    # An erasure rewrites the files, and a rule's category counts until the month is closed.
    period = snapshot.period(books.month)
    files = [
        part for table in ("clicks", "closed_tallies") for part in snapshot.parts(table, period)
    ]
    rules = None if closing else len(versions(snapshot))
    if not (kept := _kept(books.digest, books.month, split, since, rules, *files)):
        rows = snapshot.arrow(
            "SELECT *, $month AS month FROM (FROM tallied UNION ALL BY NAME FROM later)",
            tallied=tallies(books, split),
            later=_credited_later(books, split, since or None),
            month=books.month,
        )
        kept.append(rows)
    return kept[0]


@lru_cache(maxsize=256)
def _kept(*_: Hashable) -> list[pa.Table]:
    """A place for one month's tallies. Its key holds no snapshot, which would stay in memory."""
    return []


def _credited_later(books: Books, split: Split, digest: str | None) -> pa.Table:
    """What a closed month billed and is credited now. `digest` is that of its clicks today."""
    snapshot, closing = books.snapshot, books.closing if digest else None
    if closing and digest != closing.settled:  # its adjustments have not been entered
        query = f"""
            WITH removed AS MATERIALIZED (
                SELECT click_id FROM ({statuses(snapshot, books.month)}) WHERE status <> 'billable'
            )
            SELECT click_id, store_id, amount FROM ({books.standings})
            SEMI JOIN removed USING (click_id) WHERE status = 'billable'
        """
    else:
        query = f"""
            SELECT click_id, any_value(store_id) AS store_id, any_value(amount) AS amount
            FROM adjusted_clicks WHERE closing_id = {closing.closing_id if closing else "NULL"}
            GROUP BY click_id HAVING sum(change) < 0
        """
    clicks = snapshot.arrow(query)
    return snapshot.arrow(
        f"""
        SELECT {"store_id" if split == "store" else "source"}, 'credited later' AS status,
            count(*) AS clicks, sum(amount) AS amount
        FROM credited GROUP BY ALL
        """,
        credited=clicks if split == "store" else with_sources(books, clicks),
    )
