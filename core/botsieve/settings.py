"""All sections of the settings, and the one way to change them."""

import contextlib
import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from botsieve.causes.rises.campaigns import CampaignSettings
from botsieve.causes.settings import RuleSettings, SpikeSettings
from botsieve.errors import BotsieveError
from botsieve.ingest.settings import ImportSettings
from botsieve.models.aanet.settings import AanetSettings
from botsieve.review.settings import ReviewSettings
from botsieve.users.settings import MapSettings
from botsieve.workspace import Section, SiteSettings, Workspace
from botsieve.workspace.access.people import AccessSettings
from botsieve.workspace.billing_settings import BillingSettings
from botsieve.workspace.privacy import PrivacySettings


def sections() -> dict[str, type[Section]]:
    declared = (
        SiteSettings,
        ImportSettings,
        RuleSettings,
        SpikeSettings,
        CampaignSettings,
        ReviewSettings,
        BillingSettings,
        MapSettings,
        AanetSettings,
        AccessSettings,
        PrivacySettings,
    )
    return {section.section: section for section in declared}


def change_settings(workspace: Workspace, section: str, changes: Mapping[str, Any]) -> Section:
    """Change some fields of a section. A value may be given as text, as a person would type it."""
    if section not in sections():
        raise BotsieveError(
            f"There is no section {section!r}. Use one of: {', '.join(sections())}."
        )
    kind = sections()[section]
    with workspace.write("change settings") as change:
        before = change.settings(kind)
        after = _changed(before, changes)
        zone = change.settings(SiteSettings).time_zone
        if getattr(after, "time_zone", zone) != zone and change.parts("clicks") + change.parts(
            "requests"
        ):
            raise BotsieveError(
                "The time zone decides which month each click is billed in, so it cannot "
                "change once logs are imported. Take the imports back, or use a new workspace."
            )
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
        return before.model_validate(values | typed)
    except ValidationError as error:
        fault = error.errors()[0]
        name = ".".join(map(str, (before.section, *fault["loc"][:1])))
        raise BotsieveError(f"{name}: {fault['msg'].removeprefix('Value error, ')}") from error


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
