"""A single source that clicks one store day after day."""

import pyarrow as pa
from pydantic import Field

from botsieve.causes.cause import ByAttack, Cause, Limits, Traffic


class PatientLimits(Limits):
    section = "spikes"

    patient_sources: bool = Field(
        default=True,
        title="Flag patient sources",
        description="Single sources that click one store day after day.",
    )
    patient_days: int = Field(
        default=5,
        ge=2,
        title="Days of a patient source",
        description="The fewest days on which it has clicked the store.",
    )
    patient_clicks: int = Field(
        default=25,
        ge=5,
        title="Clicks of a patient source",
        description="The fewest clicks that it has made on the store.",
    )


def _find(traffic: Traffic, _: PatientLimits) -> pa.Table:
    from botsieve.causes.spikes import attacks  # slow to load

    return attacks(traffic, CAUSE)


CAUSE = Cause(
    name="patient_source",
    title="Patient source",
    place=30,
    cases=ByAttack(title="Patient source on {store}"),
    limits=PatientLimits,
    find=_find,
)
