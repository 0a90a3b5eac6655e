"""A visitor whose user agent names a crawler."""

from typing import Annotated

import pyarrow as pa
from pydantic import Field, StringConstraints

from botsieve.causes.cause import ByCategory, Cause, InvalidTraffic, Limits, Traffic
from botsieve.ingest.lookups.crawlers import CATEGORIES, declared_crawlers
from botsieve.workspace import Snapshot


class CrawlerLimits(Limits):
    section = "rules"

    declared_crawler: bool = Field(
        default=True,
        title="Flag declared crawlers",
        description="Clicks whose user agent names a crawler.",
    )
    own_agents: list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]] = (
        Field(
            default=[
                *("WordPress/", "internal dummy connection"),
                *("ELB-HealthChecker", "GoogleHC", "kube-probe"),
            ],
            title="The site's own programs",
            description="Words in the user agents of your own health checks, cron jobs and apps. "
            "Their clicks are flagged, and their addresses are never blocked. Leave out an app in "
            "which people click.",
        )
    )


def claims_of(traffic: Traffic) -> pa.Table:
    from botsieve.ingest.lookups.crawler_networks import checked_claims  # slow to load

    return checked_claims(traffic.snapshot, traffic.period)


def _find(traffic: Traffic, limits: CrawlerLimits) -> pa.Table:
    snapshot, month = traffic.snapshot, traffic.period.bounds
    # The stored names are the list's at the time of the import, so they only narrow the search.
    agents = snapshot.arrow(
        """
        WITH agents AS (
            SELECT DISTINCT user_agent, crawler FROM clicks WHERE time >= $start AND time < $end
        )
        SELECT DISTINCT user_agent FROM agents
        WHERE user_agent IS NOT NULL AND (
            crawler IS NOT NULL
            OR list_bool_or([lower(own) IN lower(user_agent) FOR own IN $own::VARCHAR[]])
        )
        """,
        own=limits.own_agents,
        **month,
    )
    return snapshot.arrow(
        """
        WITH named AS (
            SELECT click_id, category, if(genuine, operator, NULL) AS vouched_by,
                if(declared.user_agent IS NULL, clicks.crawler, declared.crawler) AS name
            FROM clicks LEFT JOIN claims USING (crawler, ip) LEFT JOIN declared USING (user_agent)
            WHERE time >= $start AND time < $end
        )
        SELECT click_id, 'crawler-' || left(md5(name), 12) AS finding_id,
            format(
                'The visitor names itself as {} {}{}.',
                if(category = 'own', 'the site''s own program', 'the crawler'), name,
                coalesce(', and comes from ' || vouched_by || '''s network', '')
            ) AS evidence
        FROM named WHERE name IS NOT NULL
        """,
        claims=traffic.once(claims_of),
        declared=declared_crawlers(agents["user_agent"].combine_chunks(), limits.own_agents),
        **month,
    )


def _sorted(snapshot: Snapshot, flags: pa.Table) -> pa.Table:
    """From the agent and not the stored finding, so that flags of any age follow today's list."""
    agents = flags["user_agent"].drop_null().unique()
    return snapshot.arrow(
        """
        SELECT click_id, coalesce(category, 'other') AS category,
            if(declared.user_agent IS NULL, ip, crawler) AS source
        FROM flags LEFT JOIN declared USING (user_agent)
        """,
        flags=flags.select(["click_id", "ip", "user_agent"]),
        declared=declared_crawlers(agents, snapshot.settings(CrawlerLimits).own_agents),
    )


CAUSE = Cause(
    name="declared_crawler",
    title="Declared crawler",
    place=50,
    category=InvalidTraffic.GENERAL,
    cases=ByCategory(
        kind="crawler",
        title="Crawler {source}",
        precedence=10,
        # The last is for clicks whose agent has been erased.
        categories=CATEGORIES | {"other": "Other crawlers"},
        sort=_sorted,
    ),
    spam_kind="crawler",
    may_stand=True,
    limits=CrawlerLimits,
    find=_find,
)
