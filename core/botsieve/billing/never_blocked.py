"""Addresses that are not blocked, though their clicks are not billed."""

import pyarrow as pa

from botsieve.causes.declared_crawler import CrawlerLimits
from botsieve.ingest.lookups.crawler_networks import OPERATORS, checked_claims, with_crawler_ranges
from botsieve.ingest.lookups.crawlers import declared_crawlers
from botsieve.workspace import Period, Snapshot

REASONS = {
    "search": "search engines",
    "monitoring": "monitors",
    "preview": "link previews",
    "own": "the site's own programs",
    "cdn": "the CDN",
    "relay": "privacy relays",
    "proxy": "the site's proxies",
    "private": "private networks",
}
"""Categories of crawler and kinds of address, each as in "3 addresses of monitors"."""
_KINDS = pa.schema({"ip": pa.string(), "kind": pa.string()})


def never_blocked(snapshot: Snapshot, period: Period, addresses: pa.ChunkedArray) -> pa.Table:
    """Those of the addresses that the site needs, or that stand for other visitors.

    Has `ip`, one of REASONS as `reason`, and the `crawler` where that is the reason. An address is
    a crawler's if most of its clicks say so, and none of them is an impostor's.
    """
    visitors = snapshot.arrow(
        """
        SELECT ip, user_agent, max(asn) AS asn, count(*) AS clicks
        FROM clicks SEMI JOIN asked USING (ip) WHERE time >= $start AND time < $end GROUP BY ALL
        """,
        asked=pa.table({"ip": addresses}),
        **period.bounds,
    )
    kinds = with_crawler_ranges(snapshot, period, visitors)
    own_agents = snapshot.settings(CrawlerLimits).own_agents
    return snapshot.arrow(
        """
        WITH addresses AS (
            SELECT ip, max(asn) AS asn,
                sum(clicks) FILTER (category IN $reasons) > sum(clicks) / 2 AS mostly_good,
                arg_max(category, (clicks, crawler)) FILTER (category IN $reasons) AS good,
                arg_max(crawler, (clicks, crawler)) FILTER (category IN $reasons) AS crawler,
                count(*) FILTER (category IN ('seo', 'ai')) > 0 AS may_be_unwanted,
                ip IN (SELECT ip FROM claims WHERE NOT genuine) AS poses
            FROM visitors LEFT JOIN declared USING (user_agent) GROUP BY ip
        )
        SELECT ip,
            CASE
                WHEN kind IN $reasons THEN kind
                WHEN mostly_good AND NOT poses THEN good
                -- Search engines also fetch under other names, and as a plain browser.
                WHEN asn IN $searchers OR (kind = 'crawler' AND NOT may_be_unwanted) THEN 'search'
            END AS reason,
            if(reason = good, crawler, NULL) AS crawler
        FROM addresses LEFT JOIN kinds USING (ip) WHERE reason IS NOT NULL
        """,
        visitors=visitors,
        declared=declared_crawlers(visitors["user_agent"].drop_null().unique(), own_agents),
        kinds=pa.table([list(kinds), list(kinds.values())], schema=_KINDS),
        claims=checked_claims(snapshot, period),
        reasons=list(REASONS),
        searchers=[number for each in OPERATORS if each.searches for number in each.own],
    )
