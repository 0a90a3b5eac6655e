"""Any clicks' orders, against the number that their stores' clicks usually lead to."""

from dataclasses import dataclass

import pyarrow as pa

from botsieve.orders.expectation import inputs_of, orders_of
from botsieve.wording import counted
from botsieve.workspace import Period, Snapshot

_TAIL = 0.025

COUNTED = """
    coalesce(sum(orders) FILTER (expected_orders IS NOT NULL), 0)::BIGINT AS counted_orders,
    coalesce(sum(expected_orders), 0) AS expected
"""
"""SQL for the two fields of `Conversions`, over a group of the rows of `with_orders`."""


@dataclass(frozen=True)
class Conversions:
    """Counted over the clicks that have an expectation."""

    orders: int
    expected: float
    basis: int | None = None
    """Where the expectation rests on another, like number of orders: that number."""

    @property
    def interval(self) -> tuple[float, float]:
        """The exact 95% interval for orders ÷ expected. It is unbounded if none are due."""
        from scipy.special import betaincinv, gammaincinv  # slow to load

        if not self.expected:
            return 0.0, float("inf")
        if self.basis:  # Clopper and Pearson's, for the orders' share of both counts
            least = betaincinv(self.orders, self.basis + 1, _TAIL) if self.orders else 0
            most = betaincinv(self.orders + 1, self.basis, 1 - _TAIL)
            low, high = (self.basis * share / (1 - share) for share in (least, most))
        else:  # Garwood's
            low = gammaincinv(self.orders, _TAIL) if self.orders else 0
            high = gammaincinv(self.orders + 1, 1 - _TAIL)
        return float(low / self.expected), float(high / self.expected)

    def __str__(self) -> str:
        if not self.expected:
            return "Orders cannot tell: the stores report none for this time, or it is too soon."
        found = counted(self.orders, "order") if self.orders else "No orders"
        low, high = self.interval
        if self.expected < 1:
            verdict = "more than usual" if low > 1 else "too few clicks to tell"
            return f"{found}, where less than one was expected: {verdict}."
        if low <= 1 <= high:
            verdict = "as usual" if low > 0.5 else "too few clicks to tell"
        else:
            verdict = "fewer than usual" if high < 1 else "more than usual"
        return (
            f"{found}, where about {self.expected:,.0f} {'was' if self.expected < 1.5 else 'were'} "
            f"expected: {verdict} (likely {low:.0%} to {high:.0%} of the usual rate)."
        )


def has_orders(snapshot: Snapshot) -> bool:
    return snapshot.count("orders") > 0


def with_orders(snapshot: Snapshot, period: Period, clicks: str) -> str:
    """As `with_expected`, and with each click's own `orders` and `order_value`."""
    if not (sales := orders_by_click(snapshot, period)):
        clicks = f"SELECT *, 0 AS orders, NULL::DECIMAL(18, 6) AS order_value FROM ({clicks})"
    else:
        clicks = f"""
            SELECT click.*, coalesce(sale.orders, 0) AS orders, sale.order_value
            FROM ({clicks}) AS click LEFT JOIN {sales} AS sale ON sale.click_id = click.click_id
        """
    return with_expected(snapshot, period, clicks)


def with_expected(snapshot: Snapshot, period: Period, clicks: str) -> str:
    """SQL for `clicks` with `expected_orders`. Run it on this snapshot.

    `clicks` is SQL for clicks within the period, with `click_id`, `time` and `store_id`. Give it
    `user_id` too: where orders name only users, a click with none is then expected to have none.

    `expected_orders` is the store's usual orders for each click in that month. It is NULL where the
    store reports no orders for that time, or the click is too young to have converted.
    """
    if not (rates := _lent(snapshot, period, "rates")):
        return f"SELECT *, NULL::DOUBLE AS expected_orders FROM ({clicks})"
    # COLUMNS binds whether or not there is a user_id. A time is never NULL.
    marked = f"""
        SELECT COLUMNS(lambda name: name NOT IN ('_no_time', '_no_user_id')),
            greatest(*COLUMNS('^_no_(time|user_id)$')) AS _anonymous
        FROM (SELECT *, COLUMNS('^(time|user_id)$') IS NULL AS "_no_\\1" FROM ({clicks}))
    """
    return f"""
        SELECT click.* EXCLUDE (_anonymous),
            if(_anonymous, rate.of_anonymous, rate.of_users) AS expected_orders
        FROM ({marked}) AS click
        LEFT JOIN {rates} AS rate ON rate.store_id IS NOT DISTINCT FROM click.store_id
            AND click.time BETWEEN rate.first AND rate.last
    """


def orders_by_click(snapshot: Snapshot, period: Period) -> str | None:
    """The name of a table of the clicks that led to orders, if the workspace has any."""
    return _lent(snapshot, period, "by_click")


def _lent(snapshot: Snapshot, period: Period, table: str) -> str | None:
    months = snapshot.months("clicks", period)
    if not months or not has_orders(snapshot):
        return None
    pieces = (getattr(orders_of(snapshot, month), table) for month in months)
    inputs = tuple(inputs_of(snapshot, month) for month in months)
    return snapshot.lend((table, inputs), lambda: pa.concat_tables(pieces))
