"""All sections of the settings, and the one way to change them."""

import contextlib
import json
from collections.abc import Mapping
from typing import Any
from zoneinfo import available_timezones

from pydantic import ValidationError

from botsieve.causes.rises.campaigns import CampaignSettings
from botsieve.causes.settings import RuleSettings, SpikeSettings
from botsieve.errors import BotsieveError
from botsieve.ingest.fields.countries import countries
from botsieve.ingest.home import Home
from botsieve.ingest.settings import ImportSettings
from botsieve.models.aanet.settings import AanetSettings
from botsieve.nightly.settings import NightlySettings
from botsieve.orders.settings import OrderSettings
from botsieve.review.settings import ReviewSettings
from botsieve.upkeep.rezoning import write_in_zone
from botsieve.users.settings import MapSettings
from botsieve.workspace import Section, SiteSettings, Workspace
from botsieve.workspace.access.people import AccessSettings
from botsieve.workspace.billing_settings import BillingSettings, refuse_relabelling
from botsieve.workspace.privacy import PrivacySettings

_COUNTRIES = ("site.home_country", "site.neighbours")


def sections() -> dict[str, type[Section]]:
    declared = (
        SiteSettings,
        ImportSettings,
        OrderSettings,
        RuleSettings,
        SpikeSettings,
        CampaignSettings,
        ReviewSettings,
        BillingSettings,
        MapSettings,
        AanetSettings,
        NightlySettings,
        AccessSettings,
        PrivacySettings,
    )
    return {section.section: section for section in declared}


def choices(setting: str) -> dict[str, str]:
    """The values that a setting can take, each with its label. Empty where any text will do."""
    if setting == "site.time_zone":
        return {zone: zone for zone in available_timezones()}
    if setting in _COUNTRIES:
        return {code: f"{country.name} ({code})" for code, country in countries().items()}
    if setting == "billing.currency":
        return {each.currency: each.currency for each in countries().values() if each.currency}
    return {}


def set_home(workspace: Workspace, home: Home) -> None:
    """The neighbours of another home country are dropped."""
    site = workspace.read().site
    neighbours = site.neighbours if home.country == site.home_country else []
    wanted = {"time_zone": home.time_zone, "home_country": home.country, "neighbours": neighbours}
    if site != site.model_copy(update=wanted):
        change_settings(workspace, "site", wanted)
    if home.currency != workspace.read().settings(BillingSettings).currency:
        change_settings(workspace, "billing", {"currency": home.currency})


def wanted_settings(workspace: Workspace, section: str, changes: Mapping[str, Any]) -> Section:
    """The section as `change_settings` would leave it."""
    if section not in sections():
        raise BotsieveError(
            f"There is no section {section!r}. Use one of: {', '.join(sections())}."
        )
    return _changed(workspace.read().settings(sections()[section]), changes)


def change_settings(workspace: Workspace, section: str, changes: Mapping[str, Any]) -> Section:
    """Change some fields of a section. A value may be given as text, as a person would type it."""
    wanted = wanted_settings(workspace, section, changes)
    if isinstance(wanted, SiteSettings) and "time_zone" in changes:
        writing = write_in_zone(workspace, wanted.time_zone)
    else:
        writing = workspace.write("change settings")
    with writing as change:
        before = change.settings(type(wanted))
        after = _changed(before, changes)
        refuse_relabelling(change, after)
        change.save_settings(after)
        old, new = before.model_dump(mode="json"), after.model_dump(mode="json")
        change.summary = "; ".join(
            f"{section}.{name}: {old[name]} → {new[name]}" for name in new if old[name] != new[name]
        )
    return after


def _changed(before: Section, changes: Mapping[str, Any]) -> Section:
    values = before.model_dump(mode="json")
    if unknown := changes.keys() - values.keys():
        raise BotsieveError(
            f"{before.section} has no setting {min(unknown)!r}. It has: {', '.join(values)}."
        )
    typed = {name: _typed_in(value, values[name]) for name, value in changes.items()}
    try:
        after = before.model_validate(values | typed)
    except ValidationError as error:
        fault = error.errors()[0]
        name = ".".join(map(str, (before.section, *fault["loc"][:1])))
        raise BotsieveError(f"{name}: {fault['msg'].removeprefix('Value error, ')}") from error
    # Checked here and not by the section, so that a wrong code that is stored already still loads.
    for name in (name for name in changes if f"{before.section}.{name}" in _COUNTRIES):
        value = getattr(after, name)
        for code in set(value if isinstance(value, list) else [value]) - countries().keys():
            advice = " The United Kingdom is GB." * (code == "UK")
            raise BotsieveError(f"{before.section}.{name}: {code} is no country's code.{advice}")
    return after


def as_typed(value: Any) -> str:
    """A list or table as a person would type it: plain words by commas, and all else as JSON."""
    if isinstance(value, list) and _typed_in(words := ", ".join(map(str, value)), value) == value:
        return words
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _typed_in(value: Any, present: Any) -> Any:
    """Lists and tables are typed as JSON; a list of words may also be parted by commas."""
    if not isinstance(value, str) or isinstance(present, str):
        return value
    with contextlib.suppress(json.JSONDecodeError):
        return json.loads(value)
    if isinstance(present, list):
        return [word.strip() for word in value.split(",") if word.strip()]
    return value or None
