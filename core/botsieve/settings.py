"""All sections of the settings, and the one way to change them."""

import contextlib
import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from botsieve.errors import BotsieveError
from botsieve.workspace import Section, SiteSettings, Workspace


def sections() -> dict[str, type[Section]]:
    import importlib

    for area in ("ingest", "clicks", "users", "models.aanet", "review"):
        with contextlib.suppress(ImportError):
            importlib.import_module(f"botsieve.{area}.settings")
    return {section.section: section for section in Section.__subclasses__()}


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


def _typed_in(value: Any, present: Any) -> Any:
    """Lists and tables are typed as JSON; a list of words may also be parted by commas."""
    if not isinstance(value, str) or isinstance(present, str):
        return value
    with contextlib.suppress(json.JSONDecodeError):
        return json.loads(value)
    if isinstance(present, list):
        return [word.strip() for word in value.split(",") if word.strip()]
    return value or None
