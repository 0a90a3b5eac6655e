"""A swarm: a rise on one store whose visitors do what the site's people do not."""

import pyarrow as pa
from pydantic import Field

from botsieve.causes.cause import ByAttack, Cause, Limits, Traffic


class SwarmLimits(Limits):
    section = "spikes"

    swarms: bool = Field(
        default=True,
        title="Flag swarms",
        description="Rises on one store whose visitors do what the site's people do not. "
        "The other rises are shown on the Stores page.",
    )
    certainty: float = Field(
        default=0.6,
        ge=0.5,
        le=0.99,
        title="Certainty of a swarm's click",
        description="How much more a click must resemble the swarm than the store's usual "
        "visitors, from 0.5 to 0.99. Raise it to flag fewer people, and less of each swarm.",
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
