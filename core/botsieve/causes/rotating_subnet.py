"""Subnets whose addresses take turns, so that the model is sure of only some of their clicks."""

import pyarrow as pa
from pydantic import Field

from botsieve.causes.cause import BySource, Cause, Limits, Traffic

_FEWEST_ADDRESSES = 4
# As shares of the threshold. People score far below both, so a shared subnet fails the first.
_MEDIAN_SCORE, DOUBTFUL_SCORE = 1 / 10, 1 / 50

# A /24 or a /48. Placeholder addresses have no range, and so no subnet.
_SUBNET = r"if(range IS NULL, '', regexp_extract(ip, '^(\d+\.){3}|^([0-9a-f]+:){3}'))"


class RotationLimits(Limits):
    section = "spikes"

    rotating_subnets: bool = Field(
        default=True,
        title="Flag the rest of a rotating subnet",
        description="Its doubtful clicks, where the model flags several of its addresses and most "
        "of its clicks look alike.",
    )


def _find(traffic: Traffic, _: RotationLimits) -> pa.Table:
    """The doubtful clicks of subnets where several addresses are flagged and most look alike."""
    return traffic.snapshot.arrow(
        f"""
        WITH doubtful AS MATERIALIZED (
            SELECT click_id, ip, score, {_SUBNET} AS subnet
            FROM clicks JOIN (FROM scores WHERE score >= $lowest) USING (click_id, time)
            -- Where a log shows the visit, the score has weighed the neighbours already.
            WHERE time >= $start AND time < $end AND method IS NULL AND referrer IS NULL
        ),
        suspects AS MATERIALIZED (
            SELECT subnet, count(DISTINCT ip) FILTER (score >= $threshold) AS addresses,
                count(*) FILTER (score >= $median) AS alike
            FROM doubtful WHERE subnet <> '' GROUP BY subnet HAVING addresses >= $fewest
        ),
        totals AS (
            SELECT {_SUBNET} AS subnet, sum(clicks) AS clicks
            FROM (
                SELECT ip, range, count(*) AS clicks FROM clicks
                WHERE time >= $start AND time < $end
                    AND left(ip, 6) IN (SELECT left(subnet, 6) FROM suspects)
                GROUP BY ALL
            )
            GROUP BY ALL
        )
        SELECT click_id, format(
            'The model flags {{:,}} addresses of this subnet, and most of its {{:,}} clicks '
            'are like theirs.', addresses, clicks::BIGINT
        ) AS evidence
        FROM doubtful JOIN suspects USING (subnet) JOIN totals USING (subnet)
        WHERE score < $threshold AND 2 * alike >= clicks
        """,
        scores=traffic.scores,
        threshold=traffic.threshold,
        median=traffic.threshold * _MEDIAN_SCORE,
        lowest=traffic.threshold * DOUBTFUL_SCORE,
        fewest=_FEWEST_ADDRESSES,
        **traffic.period.bounds,
    )


CAUSE = Cause(
    name="rotating_subnet",
    title="Rotating subnet",
    place=40,
    cases=BySource(strays=None),
    limits=RotationLimits,
    find=_find,
    after_scoring=True,
)
