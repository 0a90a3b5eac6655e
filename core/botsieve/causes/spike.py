"""A swarm: a surge on one store that its usual visitors do not account for."""

import pyarrow as pa
from pydantic import Field

from botsieve.causes.cause import ByAttack, Cause, Limits, Traffic


class SwarmLimits(Limits):
    section = "spikes"

    swarms: bool = Field(
        default=True,
        title="Flag swarms",
        description="Surges on one store that its usual visitors do not account for.",
    )
    certainty: float = Field(
        default=0.6,
        ge=0.5,
        le=0.99,
        title="Certainty of a swarm's click",
        description="A click is flagged if it is at least this likely to be the swarm's. Raise it "
        "to flag fewer people, and less of each swarm.",
    )


def _find(traffic: Traffic, _: SwarmLimits) -> pa.Table:
    from botsieve.causes.spikes import attacks  # slow to load

    return attacks(traffic, CAUSE)


CAUSE = Cause(
    name="spike",
    title="Spike",
    place=20,
    cases=ByAttack(title="Spike on {store}"),
    limits=SwarmLimits,
    find=_find,
)
