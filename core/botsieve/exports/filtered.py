"""The ledger's clicks that a filter matches: one by one, or added up by a column."""

import pyarrow as pa

from botsieve.billing.ledger import Books
from botsieve.columns.tables import TABLES
from botsieve.errors import BotsieveError
from botsieve.exports.contents import Table, query
from botsieve.filters.columns import column_named
from botsieve.orders.conversions import COUNTED, Conversions, with_orders
from botsieve.review.selection import selected
from botsieve.workspace.own_columns import own_columns

_BILLED = "billing_status = 'billable'"
_CREDITED = "billing_status IN ('removed by standing rule', 'removed after analysis')"


def filtered_clicks(books: Books, where: str) -> Table:
    own = own_columns(books.snapshot)
    stored = [column.name for column in TABLES["clicks"].columns if column.name != "own"]
    logged = [f'"{name}"' for name in stored] + [column_named(books.snapshot, n).sql for n in own]
    rows, arguments = _with_ledger(books, where, logged)
    outcomes = ["amount", "billing_status", "flagged", "score", "orders", "order_value"]
    names = [f"column_{number}" for number in range(len(logged))]
    names[len(stored) : len(stored)] = outcomes  # a newly kept column then comes last
    ordered = f"SELECT {', '.join(names)} FROM ({rows}) ORDER BY time, click_id"
    return query(books.snapshot, ordered, **arguments).headed([*stored, *outcomes, *own])


def clicks_by(books: Books, name: str, where: str) -> Table:
    column = column_named(books.snapshot, name)
    if column.outcome:
        raise BotsieveError(f"Group by a column of the log, not by {column.name}.", option="by")
    rows, arguments = _with_ledger(books, where, [column.sql])
    sums = books.snapshot.arrow(
        f"""
        SELECT column_0, count(*) AS clicks, count(*) FILTER (flagged) AS flagged,
            sum(orders)::BIGINT AS orders,
            count(*) FILTER (NOT {_BILLED}) AS removed, count(*) FILTER ({_BILLED}) AS billable,
            {_money("amount")} AS gross_amount, {_money("amount", _CREDITED)} AS credit,
            {_money("amount", _BILLED)} AS billable_amount, $currency AS currency,
            {_money("order_value")} AS order_value, {COUNTED}
        FROM ({rows}) GROUP BY column_0 ORDER BY clicks DESC, column_0
        """,
        currency=books.currency,
        **arguments,
    )
    each = map(Conversions, sums["counted_orders"].to_pylist(), sums["expected"].to_pylist())
    ends = [some.interval if some.expected else (None, None) for some in each]
    for place, end in enumerate(("low", "high")):
        sums = sums.append_column(end, pa.array([both[place] for both in ends], pa.float64()))
    rounded = """
        SELECT * EXCLUDE (expected, low, high), round(expected, 2) AS expected_orders,
            round(low, 3) AS order_ratio_low, round(high, 3) AS order_ratio_high
        FROM sums
    """
    table = query(books.snapshot, rounded, sums=sums)
    return table.headed([column.name, *table.schema.names[1:]])


def _with_ledger(books: Books, where: str, logged: list[str]) -> tuple[str, dict[str, object]]:
    """The ledger, with the expressions over the log as `column_0` and on.

    A closed month still bills the clicks of an import that was taken back. They match no filter.
    """
    snapshot = books.snapshot
    period = snapshot.period(books.month)
    matching = selected(snapshot, period, where)
    ledger = f"""
        SELECT click_id, time, store_id, user_id, amount, status AS billing_status, flagged, score
        FROM ({books.ledger})
    """
    columns = ", ".join(f"{sql} AS column_{number}" for number, sql in enumerate(logged))
    rows = f"""
        FROM ({with_orders(snapshot, period, ledger)})
        {"INNER" if where.strip() else "LEFT"} JOIN
            (SELECT click_id, {columns} FROM ({matching.sql})) USING (click_id)
    """
    return rows, {"queued": books.queued, **matching.arguments}


def _money(column: str, condition: str = "true") -> str:
    return f"coalesce(sum({column}) FILTER ({condition}), 0)::DECIMAL(38, 6)"
