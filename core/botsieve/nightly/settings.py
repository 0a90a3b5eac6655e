"""What the nightly run does beside its saved sources and exports."""

from pydantic import Field, field_validator

from botsieve.connections.buckets import require_no_credentials
from botsieve.connections.locations import in_bucket
from botsieve.errors import BotsieveError
from botsieve.workspace import Section


class NightlySettings(Section):
    """The nightly run. It is off until a source is saved with `botsieve nightly add-source`."""

    section = "nightly"

    backup_to: str = Field(
        default="",
        title="Back up to",
        description="A folder, here or in a bucket, for each night's backup. Empty for none.",
    )
    console_url: str = Field(
        default="http://localhost:8501",
        pattern=r"^https?://[^\s@]+$",
        title="The console's address",
        description="The digest's links begin with it.",
    )
    costly_amount: float = Field(
        default=100,
        ge=0,
        title="A costly case",
        description="The digest tells of an open case once this much money is undecided in it.",
    )
    costly_clicks: int = Field(
        default=200,
        ge=1,
        title="A costly case, in clicks",
        description="The same for a case whose clicks have no price.",
    )
    silent_hours: int = Field(
        default=36,
        ge=1,
        title="Hours without logs",
        description="The digest tells when the newest click or request is older than this.",
    )

    @field_validator("backup_to")
    @classmethod
    def _a_place_for_files(cls, place: str) -> str:
        try:
            if in_bucket(place):
                require_no_credentials(place)
        except BotsieveError as error:
            raise ValueError(str(error)) from None
        return place
