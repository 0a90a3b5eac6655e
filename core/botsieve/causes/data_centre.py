"""A visitor from a data centre, on the days when it is busy.

Where people use the same network, a keen shopper is as busy, so it takes a sign of a machine too.
"""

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
from botsieve.workspace.period import QUARTER_HOUR

_LIGHT_DAY = 20
_FEWEST_PEOPLE = 5
_NIGHT_LEEWAY = 0.1
_TIRELESS_HOURS = 14
_EVEN_GAPS = 1.5
"""The upper quartile of the gaps over the lower. People's is 3 or more."""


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
        "clicks. On a network that the site's people use too, it must also click round the clock "
        "or at an even pace. With 1, every click from a data centre is flagged, VPN users' too.",
    )


def _find(traffic: Traffic, limits: DataCentreLimits) -> pa.Table:
    undeclared = "crawler IS NULL" if traffic.agents else "true"
    return traffic.snapshot.arrow(
        f"""
        WITH hosted AS (
            SELECT click_id, time, asn, {visitor(traffic.agents)} AS who, local(time)::DATE AS day,
                hour(local(time)) AS hour, {undeclared} AS undeclared,
                count(*) OVER (PARTITION BY who, day) AS that_day
            FROM clicks
            WHERE time >= $start AND time < $end AND hosting
        ),
        elsewhere AS (
            SELECT {QUARTER_HOUR} AS quarter, count(*) AS clicks FROM clicks
            WHERE time >= $start AND time < $end AND hosting IS NOT TRUE AND {undeclared}
            GROUP BY quarter
        ),
        site_night AS (SELECT weighted_avg((hour(local(quarter)) < 6)::INT, clicks) FROM elsewhere),
        -- A VPN, or a carrier that the look-up mistakes: many light visitors, who sleep at night.
        peopled AS (
            SELECT asn FROM hosted WHERE that_day < least($fewest, $light) AND undeclared
            GROUP BY asn
            HAVING count(DISTINCT who) >= $people
                AND avg((hour < 6)::INT) <= coalesce((FROM site_night), 0) + $night_leeway
        ),
        busy AS (
            SELECT *, epoch(time - lag(time) OVER (PARTITION BY who, day ORDER BY time)) AS gap_s
            FROM hosted WHERE that_day >= $fewest
        ),
        signs AS (
            SELECT who, day, CASE
                WHEN count(DISTINCT hour) >= $tireless_hours
                    THEN format(' It clicked in {{}} of the day''s hours.', count(DISTINCT hour))
                WHEN count(*) >= $light
                    AND quantile_cont(gap_s, 0.75) <= $even * quantile_cont(gap_s, 0.25) + 1
                    THEN ' Its clicks came at an even pace, as from a timer.'
            END AS sign
            FROM busy GROUP BY who, day
        )
        SELECT click_id,
            format(
                'The visitor came from a data centre, and made {{:,}} {{}} in one day.{{}}',
                that_day, if(that_day = 1, 'click', 'clicks'), coalesce(sign, '')
            ) AS evidence
        FROM busy JOIN signs USING (who, day)
        WHERE sign IS NOT NULL OR $fewest = 1 OR NOT undeclared
            OR NOT EXISTS (FROM peopled WHERE peopled.asn IS NOT DISTINCT FROM busy.asn)
        """,
        fewest=limits.data_centre_clicks,
        light=_LIGHT_DAY,
        people=_FEWEST_PEOPLE,
        night_leeway=_NIGHT_LEEWAY,
        tireless_hours=_TIRELESS_HOURS,
        even=_EVEN_GAPS,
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
