"""A network of data centres that clicks at night. It reads the scores only to show that it can."""

import pyarrow as pa
from pydantic import Field

from botsieve.causes.cause import Cause, Limits, OwnCases, Traffic


class NightLimits(Limits):
    section = "rules"

    night: bool = Field(default=True, title="Flag the night shift", description="Until dawn.")
    night_ends: int = Field(default=5, ge=1, le=12, title="Dawn", description="A local hour.")


def _find(traffic: Traffic, limits: NightLimits) -> pa.Table:
    return traffic.snapshot.arrow(
        """
        SELECT click_id, 'AS' || asn AS finding_id, 'It clicked before dawn.' AS evidence
        FROM clicks JOIN scores USING (click_id, time)
        WHERE hosting AND hour(local(time)) < $dawn AND score >= 0
        """,
        scores=traffic.scores,
        dawn=limits.night_ends,
    )


CAUSE = Cause(
    name="data_centre_night",
    title="Night shift",
    cases=OwnCases(kind="night", title="Night shift of {addresses} addresses in {source}"),
    spam_kind="click bot",
    may_stand=True,
    limits=NightLimits,
    find=_find,
    after_scoring=True,
)
