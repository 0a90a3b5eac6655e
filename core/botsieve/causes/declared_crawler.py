"""A visitor whose user agent names a crawler."""

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from botsieve.causes.cause import Cause, Limits, OwnCases, Traffic
from botsieve.ingest.lookups.crawlers import name_crawlers


class CrawlerLimits(Limits):
    section = "rules"

    declared_crawler: bool = Field(
        default=True,
        title="Flag declared crawlers",
        description="Clicks whose user agent names a crawler.",
    )


def _find(traffic: Traffic, _: CrawlerLimits) -> pa.Table:
    return traffic.snapshot.arrow(
        """
        SELECT click_id, 'crawler-' || left(md5(crawler), 12) AS finding_id,
            format('The visitor names itself as the crawler {}.', crawler) AS evidence
        FROM clicks
        WHERE time >= $start AND time < $end AND crawler IS NOT NULL
        """,
        **traffic.period.bounds,
    )


def _names(flags: pa.Table) -> pa.ChunkedArray:
    """The stored finding is a digest, and a case goes by the crawler's name."""
    agents = flags["user_agent"].drop_null().unique()
    names = name_crawlers(agents).take(pc.index_in(flags["user_agent"], agents))
    return pc.coalesce(names, flags["ip"])


CAUSE = Cause(
    name="declared_crawler",
    title="Declared crawler",
    place=50,
    cases=OwnCases(kind="crawler", title="Crawler {source}", precedence=10, sources=_names),
    spam_kind="crawler",
    may_stand=True,
    limits=CrawlerLimits,
    find=_find,
)
