"""Settings for training AANet."""

from pydantic import Field

from botsieve.workspace import Section


class AanetSettings(Section):
    """What AANet practises on before it sees a label."""

    section = "aanet"

    purchase_action: str = Field(
        default="/purchase",
        title="Purchase action",
        description="AANet practises by predicting who makes this request in the next week. "
        "In a log without it, it predicts who returns.",
    )
    well_behaved_actions: list[str] = Field(
        default=["/purchase"],
        title="Actions of well-behaved users",
        description="Well-behaved users are left out of that practice. With no actions here, "
        "nobody is.",
    )
    well_behaved_at_least: int = Field(
        default=2,
        ge=1,
        title="Fewest such actions",
        description="A well-behaved user makes at least this many of them in the week.",
    )
    well_behaved_at_most: int = Field(
        default=300,
        ge=1,
        title="Most requests",
        description="A well-behaved user makes at most this many requests in the week.",
    )
    seed: int = Field(
        default=0,
        ge=0,
        lt=2**32,
        title="Seed",
        description="On one machine, the same seed and data give the same network.",
    )
