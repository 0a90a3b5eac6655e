"""The days on which a store has said that it sends visitors."""

from datetime import date, timedelta
from typing import Annotated, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from botsieve.errors import BotsieveError
from botsieve.workspace import Period, Section, Workspace

_AFTERGLOW = timedelta(days=2)
"""A mailing is still being read so long after its last day."""


class Campaign(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    store_id: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    first_day: Annotated[date, Field(ge=date(1990, 1, 1))]
    last_day: Annotated[date, Field(lt=date(2200, 1, 1))]

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.last_day < self.first_day:
            raise ValueError("a campaign cannot end before it begins")
        return self

    def __str__(self) -> str:
        return f"store {self.store_id}, {self.first_day} to {self.last_day}"

    def reach(self, zone: str) -> Period:
        """The time in which it accounts for a rise."""
        return Period.of_days(self.first_day, self.last_day + timedelta(days=1) + _AFTERGLOW, zone)


class CampaignSettings(Section):
    """Stores' mailings and campaigns. The Stores page has a form for them."""

    section = "campaigns"

    days: list[Campaign] = Field(
        default=[],
        title="Campaign days",
        description="Each has a `store_id`, a `first_day` and a `last_day`. A rise on those days "
        "and the next two is flagged only if it comes from data centres or odd browsers.",
    )

    def during(self, period: Period, zone: str) -> list[Campaign]:
        reaches = ((campaign, campaign.reach(zone)) for campaign in self.days)
        return [
            each for each, span in reaches if span.start < period.end and span.end > period.start
        ]

    def of_store(self, store_id: str) -> list[Campaign]:
        return [campaign for campaign in self.days if campaign.store_id == store_id]


def add_campaign(workspace: Workspace, store_id: str, first_day: date, last_day: date) -> Campaign:
    """It explains a rise at once. Flags that it lifts go with the month's next scoring."""
    campaign = _campaign(store_id, first_day, last_day)
    known = "SELECT true FROM clicks WHERE store_id = $store LIMIT 1"
    if not workspace.read().rows(known, store=campaign.store_id):
        raise BotsieveError(f"No click names the store {store_id!r}. Give its id, not its name.")
    with workspace.write("change campaign days") as change:
        days = change.settings(CampaignSettings).days
        if campaign in days:
            raise BotsieveError(f"That campaign is entered already: {campaign}.")
        change.save_settings(CampaignSettings(days=[*days, campaign]))
        change.summary = f"Entered a campaign: {campaign}"
    return campaign


def remove_campaign(
    workspace: Workspace, store_id: str, first_day: date, last_day: date
) -> Campaign:
    campaign = _campaign(store_id, first_day, last_day)
    with workspace.write("change campaign days") as change:
        days = change.settings(CampaignSettings).days
        if campaign not in days:
            raise BotsieveError(f"There is no such campaign: {campaign}.")
        change.save_settings(CampaignSettings(days=[each for each in days if each != campaign]))
        change.summary = f"Removed a campaign: {campaign}"
    return campaign


def _campaign(store_id: str, first_day: date, last_day: date) -> Campaign:
    try:
        return Campaign(store_id=store_id, first_day=first_day, last_day=last_day)
    except ValidationError as error:
        fault = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise BotsieveError(f"That is no campaign: {fault}.") from error
