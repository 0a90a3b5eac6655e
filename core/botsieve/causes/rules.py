"""Plain rules: what can be said of a click from its user agent, its network and its timing."""

from datetime import timedelta

import pandas as pd
import pyarrow as pa

from botsieve.causes.settings import RuleSettings
from botsieve.workspace import Period, Snapshot

RULES = {
    "declared_crawler": ("Declared crawler", ()),
    "data_centre": ("Data-centre network", ("data_centre_clicks",)),
    "repeat_click": ("Repeat click", ("repeat_seconds", "repeat_allowed")),
}
"""Each cause with its title and its limits. The setting that turns it on has the cause's name."""

FLAG_COLUMNS = ["click_id", "cause", "finding_id", "evidence"]


def visitor(agents: bool) -> str:
    """SQL for one visitor: a user, or else an address, and with `agents` one browser there."""
    return f"if(user_id IS NULL, hash(ip{', user_agent' if agents else ''}), hash(user_id, 0))"


def rule_flags(
    snapshot: Snapshot, month: str, settings: RuleSettings | None = None, *, agents: bool = True
) -> pd.DataFrame:
    """One row for each click of the month and rule that it breaks, by default at the saved limits.

    Only a declared crawler's clicks share a `finding_id`: the other rules judge single visitors.
    Without `agents` they leave the user agent unread, as they must where the labels come from it.
    """
    limits = settings or snapshot.settings(RuleSettings)
    period = snapshot.period(month)
    found = [pa.schema(dict.fromkeys(FLAG_COLUMNS, pa.string())).empty_table()]
    if limits.declared_crawler:
        found.append(_declared_crawlers(snapshot, period))
    if limits.data_centre:
        found.append(_data_centres(snapshot, period, limits, visitor(agents)))
    if limits.repeat_click:
        found.append(_repeat_clicks(snapshot, period, limits, visitor(agents)))
    flags: pd.DataFrame = pa.concat_tables(found, promote_options="permissive").to_pandas()
    return flags


def _declared_crawlers(snapshot: Snapshot, period: Period) -> pa.Table:
    return snapshot.arrow(
        """
        SELECT click_id, 'declared_crawler' AS cause,
            'crawler-' || left(md5(crawler), 12) AS finding_id,
            format('The visitor names itself as the crawler {}.', crawler) AS evidence
        FROM clicks
        WHERE time >= $start AND time < $end AND crawler IS NOT NULL
        """,
        **period.bounds,
    )


def _data_centres(snapshot: Snapshot, period: Period, limits: RuleSettings, who: str) -> pa.Table:
    return snapshot.arrow(
        f"""
        WITH hosted AS (
            SELECT click_id, count(*) OVER (PARTITION BY {who}, local(time)::DATE) AS that_day
            FROM clicks
            WHERE time >= $start AND time < $end AND hosting
        )
        SELECT click_id, 'data_centre' AS cause, NULL::VARCHAR AS finding_id,
            format(
                'The visitor came from a data centre, and made {{:,}} {{}} in one day.',
                that_day, if(that_day = 1, 'click', 'clicks')
            ) AS evidence
        FROM hosted
        WHERE that_day >= $fewest
        """,
        fewest=limits.data_centre_clicks,
        **period.bounds,
    )


def _repeat_clicks(snapshot: Snapshot, period: Period, limits: RuleSettings, who: str) -> pa.Table:
    within = timedelta(seconds=limits.repeat_seconds)
    return snapshot.arrow(
        f"""
        WITH aimed AS (
            SELECT click_id, time,
                hash({who}, store_id, coalesce(offer_id, product_id, url)) AS pair
            FROM clicks
            WHERE time >= $start - $within AND time < $end
                AND coalesce(offer_id, product_id, url) IS NOT NULL
        ),
        repeated AS (
            SELECT click_id, time,
                lag(time, $allowed) OVER (PARTITION BY pair ORDER BY time, click_id) AS earlier
            FROM aimed
            WHERE pair IN (SELECT pair FROM aimed GROUP BY pair HAVING count(*) > $allowed)
        )
        SELECT click_id, 'repeat_click' AS cause, NULL::VARCHAR AS finding_id, $evidence AS evidence
        FROM repeated
        WHERE time >= $start AND time - earlier <= $within
        """,
        within=within,
        allowed=limits.repeat_allowed,
        evidence=f"The visitor clicked the same offer {limits.repeat_allowed + 1} times or more "
        f"within {limits.repeat_seconds:,} seconds.",
        **period.bounds,
    )
