"""A publisher, site or campaign whose clicks lead to far too few orders, as paid clicks do."""

import pandas as pd
import pyarrow as pa
from pydantic import Field

from botsieve.causes.cause import NO_FLAGS, Cause, Limits, OwnCases, Traffic
from botsieve.errors import BotsieveError
from botsieve.filters.columns import Column, column_named
from botsieve.filters.terms import equal
from botsieve.orders.conversions import COUNTED, Conversions, has_orders, with_orders
from botsieve.workspace import Snapshot

CASE_KIND = "source"
"""The rest of such a case's id is the filter that finds the source's clicks."""

_FEWEST_EXPECTED = 3
"""Below this, not even no orders at all would be a surprise."""


class OrderLimits(Limits):
    section = "rules"

    few_orders: bool = Field(
        default=True,
        title="Flag sources with far too few orders",
        description="Where orders are imported: sources that fall short by more than chance and "
        "the differences between your other sources explain.",
    )
    order_sources: list[str] = Field(
        default=["publisher", "utm_source", "referrer_site", "campaign"],
        title="Columns that name a source",
        description="Kept columns may be named too. A click goes to the first that flags it.",
    )
    order_percent: int = Field(
        default=20,
        ge=1,
        le=90,
        title="At most this % of the usual orders",
        description="A source that does better is never flagged, however sure its shortfall.",
    )


def _find(traffic: Traffic, limits: OrderLimits) -> pa.Table:
    snapshot, period = traffic.snapshot, traffic.period
    if not has_orders(snapshot) or not limits.order_sources:
        return NO_FLAGS
    columns = [_source_column(snapshot, name) for name in limits.order_sources]
    keys = ", ".join(f"({each.sql})::VARCHAR AS key_{n}" for n, each in enumerate(columns))
    # Spam that is known already says nothing of the rest of its source.
    clicks = f"""
        SELECT click_id, time, store_id, user_id, {keys} FROM clicks
        WHERE time >= $start AND time < $end AND label IS DISTINCT FROM 1 AND crawler IS NULL
    """
    clicks = with_orders(snapshot, period, clicks)
    groups = snapshot.frame(
        f"SELECT COLUMNS('^key_'), count(*) AS clicks, {COUNTED} FROM ({clicks}) GROUP BY ALL",
        **period.bounds,
    )
    found = _falling_short(groups, columns, limits.order_percent / 100)
    if found.empty:
        return NO_FLAGS
    same = " AND ".join(f"c.key_{n} IS NOT DISTINCT FROM f.key_{n}" for n in range(len(columns)))
    return snapshot.arrow(
        f"""
        SELECT click_id, finding_id, evidence FROM ({clicks}) AS c JOIN found AS f ON {same}
        -- An order speaks for a person, and so for their other clicks.
        QUALIFY sum(orders) OVER (PARTITION BY user_id, if(user_id IS NULL, click_id, NULL)) = 0
        """,
        found=found.astype("string"),
        **period.bounds,
    )


def _source_column(snapshot: Snapshot, name: str) -> Column:
    try:
        column = column_named(snapshot, name)
    except BotsieveError as error:
        raise BotsieveError(f"The setting rules.order_sources needs mending. {error}") from error
    if column.outcome:
        raise BotsieveError(f"The setting rules.order_sources names {name}, which is no source.")
    return column


def _falling_short(groups: pd.DataFrame, columns: list[Column], share: float) -> pd.DataFrame:
    """Those of the groups that belong to such a source, with its `finding_id` and `evidence`."""
    from botsieve.orders.shortfall import far_too_few  # slow to load

    def sources(rows: pd.DataFrame, number: int) -> pd.DataFrame:
        by_source = rows.groupby(f"key_{number}", dropna=False)
        sums = by_source[["clicks", "counted_orders", "expected"]].sum()
        return sums[sums["expected"] >= _FEWEST_EXPECTED]

    tested = sum(len(sources(groups, n).index.dropna()) for n in range(len(columns)))
    found = groups.assign(finding_id=None, evidence=None)
    for number, column in enumerate(columns):
        # A bad publisher's clicks are not also held against the campaign that they were part of.
        free = found["finding_id"].isna()
        sums = sources(found[free], number)
        orders, expected = (sums[name].to_numpy(float) for name in ("counted_orders", "expected"))
        short = far_too_few(orders, expected, share, tested) & sums.index.notna()
        for value, clicks, *counts in sums[short].itertuples():
            found.loc[free & (found[f"key_{number}"] == value), ["finding_id", "evidence"]] = (
                str(equal(column.name, value)),
                f"{column.title} {value} sent {clicks:,} clicks. {Conversions(*counts)} Neither "
                f"chance nor the differences between {tested:,} tested sources explain that."
                + " Those who did order are not flagged."
                * bool(counts[0]),
            )
    return found.dropna(subset="finding_id")


CAUSE = Cause(
    name="few_orders",
    title="Too few orders",
    rule_title="Sources with far too few orders",
    place=90,
    cases=OwnCases(kind=CASE_KIND, title="Too few orders: {source}", precedence=-1),
    spam_kind="human spam",
    limits=OrderLimits,
    find=_find,
    after_scoring=True,  # an extract lacks the other clicks, which say what is usual
)
