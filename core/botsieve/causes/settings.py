"""The limits of the plain rules, and of the search for attacks on stores."""

from pydantic import Field

from botsieve.workspace import Section


class RuleSettings(Section):
    """Plain rules that put clicks in the queue. The Rules page previews a change."""

    section = "rules"

    declared_crawler: bool = Field(
        default=True,
        title="Flag declared crawlers",
        description="Clicks whose user agent names a crawler.",
    )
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


class SpikeSettings(Section):
    """The search for swarms and patient sources, which needs no labels."""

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
    rotating_subnets: bool = Field(
        default=True,
        title="Flag the rest of a rotating subnet",
        description="Its doubtful clicks, where the model flags several of its addresses and most "
        "of its clicks look alike.",
    )
