"""Settings come in sections. Each is declared beside the code that reads it."""

from typing import Annotated, ClassVar
from zoneinfo import available_timezones

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    IPvAnyNetwork,
    StringConstraints,
    field_validator,
)

Country = Annotated[
    str, StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[A-Za-z]{2}$")
]


class Section(BaseModel):
    """A group of settings. Every field has a default, a title and a description."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_default=True)

    section: ClassVar[str]


class SiteSettings(Section):
    """Where the site is at home."""

    section = "site"

    time_zone: str = Field(
        default="Europe/Stockholm",
        title="Time zone",
        description="Hours, nights and months are reckoned in it, as are times with no offset. "
        "It can change while no month is closed: the scores then go, and times that are stored "
        "already stay as they were read.",
    )
    home_country: Country = Field(
        default="SE", title="Home country", description="The site's market, as a two-letter code."
    )
    neighbours: list[Country] = Field(
        default=["NO", "DK"],
        title="Neighbours",
        description="The countries that make up the home region, with the home country.",
    )
    placeholder_ranges: list[IPvAnyNetwork] = Field(
        default=["240.0.0.0/4"],  # type: ignore[list-item]
        title="Placeholder ranges",
        description="Ranges that the site logs in place of real addresses, as some do for IPv6. "
        "They form no subnet case and no block-list entry.",
    )

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        if zone not in _ZONES:
            raise ValueError(f"{zone!r} is not a time zone; write it as in Europe/Stockholm")
        return zone

    @property
    def region(self) -> list[str]:
        return [self.home_country, *self.neighbours]


_ZONES = available_timezones()
