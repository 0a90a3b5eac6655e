"""What another table of rates would do to the bills."""

from collections.abc import Iterator
from decimal import Decimal

from botsieve.billing.adjustments import unsettled
from botsieve.billing.previews.effect import Line
from botsieve.billing.standings import statuses
from botsieve.review.cases import Stake
from botsieve.review.closed_months import Closing, is_closed
from botsieve.review.prices import money, with_amounts
from botsieve.workspace import Snapshot
from botsieve.workspace.billing_settings import BillingSettings


def repriced(before: Snapshot, after: Snapshot) -> Iterator[Line]:
    """The billable clicks whose amount differs: in open months, and late ones not yet entered."""
    currency = before.settings(BillingSettings).currency
    changed_since = {closing.month: closing for closing in unsettled(before)}
    for month in before.months("clicks"):
        closing = changed_since.get(month)
        if is_closed(before, month) and not closing:
            continue
        # A rate holds for a store, a category and a day, so one click can stand for each of those.
        days = before.arrow(
            f"""
            SELECT row_number() OVER () AS place, store_id, category_id, min(time) AS time,
                NULL::DECIMAL(18, 6) AS price, count(*) AS clicks
            FROM ({statuses(before, month)})
            WHERE price IS NULL AND status = 'billable' AND {_not_entered(closing)}
            GROUP BY store_id, category_id, local(time)::DATE
            """
        )
        old, new = (
            each.arrow(with_amounts(each, "FROM days"), days=days) for each in (before, after)
        )
        [(clicks, unpriced, was, becomes)] = before.rows(
            """
            SELECT sum(old.clicks), sum(if(new.amount IS NULL, old.clicks, 0)),
                sum(old.clicks * old.amount), sum(old.clicks * new.amount)
            FROM old JOIN new USING (place) WHERE old.amount IS DISTINCT FROM new.amount
            """,
            old=old,
            new=new,
        )
        if clicks:
            event = "Priced" if was is None else f"Repriced from {money(was, currency)}"
            event += ", among the late clicks" * bool(closing)
            stake = Stake(clicks, becomes or Decimal(0), unpriced)
            yield Line(month, event, stake, stake.amount - (was or 0))


def _not_entered(closing: Closing | None) -> str:
    if not closing:
        return "true"
    return f"""
        click_id NOT IN (
            SELECT click_id FROM closed_clicks WHERE closing_id = {closing.closing_id}
            UNION ALL
            SELECT click_id FROM adjusted_clicks WHERE closing_id = {closing.closing_id}
        )
    """
