"""A visitor from a data centre, on the days when it is busy."""

import pyarrow as pa
from pydantic import Field

from botsieve.causes.cause import (
    BySource,
    Cause,
    InvalidTraffic,
    Limits,
    Strength,
    Traffic,
    visitor,
)


class DataCentreLimits(Limits):
    section = "rules"

    data_centre: bool = Field(
        default=True,
        title="Flag busy visitors from data centres",
        description="People on a VPN also come from data centres, so the rule has a limit.",
    )
    data_centre_clicks: int = Field(
        default=60,
        ge=1,
        title="Clicks in a day",
        description="A visitor from a data centre is flagged on the days when it makes this many "
        "clicks. With 1, every click from a data centre is flagged, VPN users' too.",
    )


def _find(traffic: Traffic, limits: DataCentreLimits) -> pa.Table:
    who = visitor(traffic.agents)
    return traffic.snapshot.arrow(
        f"""
        WITH hosted AS (
            SELECT click_id, count(*) OVER (PARTITION BY {who}, local(time)::DATE) AS that_day
            FROM clicks
            WHERE time >= $start AND time < $end AND hosting
        )
        SELECT click_id,
            format(
                'The visitor came from a data centre, and made {{:,}} {{}} in one day.',
                that_day, if(that_day = 1, 'click', 'clicks')
            ) AS evidence
        FROM hosted
        WHERE that_day >= $fewest
        """,
        fewest=limits.data_centre_clicks,
        **traffic.period.bounds,
    )


CAUSE = Cause(
    name="data_centre",
    title="Data centre",
    rule_title="Data-centre network",
    place=60,
    category=InvalidTraffic.GENERAL,
    strength=Strength.WEAK,  # people on a VPN set it off
    cases=BySource(strays="Stray data-centre clicks"),
    may_stand=True,
    limits=DataCentreLimits,
    find=_find,
)
