"""The settings of the monthly review."""

from pydantic import Field

from botsieve.workspace import Section


class ReviewSettings(Section):
    """What comes before an analyst, and what is confirmed without one."""

    section = "review"

    spot_checks: int = Field(
        default=50,
        ge=1,
        le=5_000,
        title="Spot checks a month",
        description="How many unflagged clicks are drawn at random, to estimate the spam missed.",
    )
    return_factor: float = Field(
        default=2.0,
        ge=1,
        title="Growth that brings a cleared source back",
        description="A cleared source returns to the queue when it has more than this many times "
        "the flagged clicks that were cleared in a month.",
    )
    automatic: bool = Field(
        default=False,
        title="Confirm the highest scores automatically",
        description="Done after each scoring run. Such removals are logged as automatic, can be "
        "undone, and are never learned from.",
    )
    automatic_score: float = Field(
        default=0.99,
        ge=0.5,
        le=1,
        title="Lowest score confirmed automatically",
        description="Only flagged clicks whose score is final count.",
    )
    automatic_cap: int = Field(
        default=1_000,
        ge=0,
        title="Most clicks confirmed automatically in a month",
        description="The highest scores go first. The others wait for an analyst.",
    )
