"""A visitor who clicks the same offer again and again within seconds."""

from datetime import timedelta

import pyarrow as pa
from pydantic import Field

from botsieve.causes.cause import (
    BySource,
    Cause,
    InvalidTraffic,
    Limits,
    Strength,
    Traffic,
    followed,
)


class RepeatLimits(Limits):
    section = "rules"

    repeat_click: bool = Field(
        default=True,
        title="Flag repeat clicks",
        description="One visitor clicks the same offer again and again within seconds.",
    )
    repeat_seconds: int = Field(
        default=10,
        ge=1,
        le=86_400,
        title="Within seconds",
        description="How close together the clicks on one offer must be to count as repeats.",
    )
    repeat_allowed: int = Field(
        default=4,
        ge=1,
        le=1_000,
        title="Clicks let through",
        description="This many clicks pass, and the further ones are flagged. With 1, the second "
        "half of every double click is flagged.",
    )


def _find(traffic: Traffic, limits: RepeatLimits) -> pa.Table:
    return traffic.snapshot.arrow(
        f"""
        WITH aimed AS (
            SELECT click_id, time,
                hash({followed(traffic.agents)}, store_id, coalesce(offer_id, product_id, url))
                    AS pair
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
        SELECT click_id, $evidence AS evidence
        FROM repeated
        WHERE time >= $start AND time - earlier <= $within
        """,
        within=timedelta(seconds=limits.repeat_seconds),
        allowed=limits.repeat_allowed,
        evidence=f"The visitor clicked the same offer {limits.repeat_allowed + 1} times or more "
        f"within {limits.repeat_seconds:,} seconds.",
        **traffic.period.bounds,
    )


CAUSE = Cause(
    name="repeat_click",
    title="Repeat click",
    place=70,
    category=InvalidTraffic.GENERAL,
    strength=Strength.FAINT,  # people click twice
    cases=BySource(strays="Repeat clicks"),
    spam_kind="repeat click",
    may_stand=True,
    limits=RepeatLimits,
    find=_find,
)
