"""A visitor who names a big crawler, from a network that its operator does not use."""

import pyarrow as pa
from pydantic import Field

from botsieve.causes.cause import Cause, InvalidTraffic, Limits, OwnCases, Traffic
from botsieve.causes.declared_crawler import claims_of


class ImpostorLimits(Limits):
    section = "rules"

    impostor: bool = Field(
        default=True,
        title="Flag impostors",
        description="Clicks that name a big crawler, such as Googlebot, and come from somebody "
        "else's network. They get their own case.",
    )


def _find(traffic: Traffic, _: ImpostorLimits) -> pa.Table:
    return traffic.snapshot.arrow(
        """
        SELECT click_id, operator AS finding_id,
            format(
                'The visitor poses as {}, but {} does not crawl from {}.',
                crawler, operator, coalesce('the network ' || claims.host, 'its network')
            ) AS evidence
        FROM clicks JOIN claims USING (crawler, ip)
        WHERE time >= $start AND time < $end AND NOT genuine
        """,
        claims=traffic.once(claims_of),
        **traffic.period.bounds,
    )


CAUSE = Cause(
    name="impostor",
    title="Impostor",
    rule_title="Crawler impostor",
    place=55,
    category=InvalidTraffic.SOPHISTICATED,
    cases=OwnCases(kind="impostor", title="Posing as {source}", precedence=20),
    spam_kind="crawler",
    may_stand=True,
    limits=ImpostorLimits,
    find=_find,
)
