"""Put a source on the allow or deny list, and take it off."""

import re
from dataclasses import dataclass
from datetime import date

from botsieve.errors import BotsieveError
from botsieve.review.decisions import Outcome
from botsieve.review.lists import (
    Entry,
    ListName,
    Scope,
    address_of,
    entries,
    network_of,
    overlap,
    require_addresses,
)
from botsieve.review.standing import apply_standing
from botsieve.workspace import SiteSettings, Workspace


@dataclass(frozen=True)
class Listed:
    entry: Entry
    outcomes: list[Outcome]
    """What a standing decision confirmed at once."""


def add_entry(
    workspace: Workspace,
    name: ListName,
    scope: Scope,
    value: str,
    note: str,
    *,
    expires: date | None = None,
    standing: bool = False,
) -> Listed:
    """List a source. An entry for the same source on the same list is replaced."""
    if not note.strip():
        raise BotsieveError("Add a note that says why, for whoever reads the list next.")
    if standing and name == "allow":
        raise BotsieveError("Only an entry on the deny list can be a standing decision.")
    with workspace.write("add to list") as change:
        value = _canonical(scope, value)
        if scope == "range":
            require_addresses(change, "A range cannot be listed")
        elif scope != "asn":
            value = change.as_stored(value)
        if name == "deny" and scope == "range":
            _refuse_placeholders(value, change.settings(SiteSettings))
        change.execute(
            """
            UPDATE list_entries SET removed_at = $at
            WHERE list = $name AND scope = $scope AND value = $value AND removed_at IS NULL
            """,
            at=change.at,
            name=name,
            scope=scope,
            value=value,
        )
        number = change.next_id("list_entries", "entry_id")
        entry = Entry(
            number, name, scope, value, note.strip(), expires, standing, change.actor, change.at
        )
        change.insert("list_entries", **vars(entry))
        change.summary = f"Put {entry} on the {name} list{entry.terms}: {entry.note}"
    return Listed(entry, apply_standing(workspace) if standing else [])


def remove_entry(workspace: Workspace, entry_id: int) -> Entry:
    """Take an entry off its list. Decisions that were made by it stay until they are undone."""
    with workspace.write("remove from list") as change:
        entry = next((entry for entry in entries(change) if entry.entry_id == entry_id), None)
        if entry is None:
            raise BotsieveError(f"Entry {entry_id} is on neither list. It may have been removed.")
        change.execute(
            "UPDATE list_entries SET removed_at = $at WHERE entry_id = $id",
            at=change.at,
            id=entry_id,
        )
        change.summary = f"Took {entry} off the {entry.list} list"
    return entry


def _canonical(scope: Scope, text: str) -> str:
    text = text.strip()
    if scope == "address":
        return address_of(text)
    if scope == "range":
        if "/" not in text or not (network := network_of(text)):
            raise BotsieveError(f"{text!r} is not a range. Write it as 192.0.2.0/24.")
        return str(network)
    if scope == "asn":
        if not (found := re.fullmatch(r"(?:AS ?)?([0-9]{1,10})", text, re.IGNORECASE)):
            raise BotsieveError(f"{text!r} is not a network number. Write it as AS64500.")
        return str(int(found[1]))
    if not text:
        raise BotsieveError("Name the user.")
    return text


def _refuse_placeholders(value: str, site: SiteSettings) -> None:
    if any(overlap(str(placeholder), value) for placeholder in site.placeholder_ranges):
        raise BotsieveError(
            f"{value} holds placeholder addresses, whose visitors have nothing in common. "
            "Deny single addresses instead."
        )
