"""Put a source on the allow or deny list, and take it off."""

import re
from dataclasses import dataclass
from datetime import date

import pandas as pd

from botsieve.errors import BotsieveError
from botsieve.filters.addresses import address_of, network_of, overlap
from botsieve.review.decisions import Outcome, decide_clicks
from botsieve.review.lists import (
    Entry,
    Listing,
    ListName,
    Scope,
    entries,
    require_addresses,
)
from botsieve.review.queue import with_status
from botsieve.review.standing import apply_standing, subject_of, take_back_standing
from botsieve.wording import counted
from botsieve.workspace import SiteSettings, Snapshot, Transaction, Workspace


@dataclass(frozen=True)
class Listed:
    entry: Entry
    outcomes: list[Outcome]
    """What a standing decision confirmed at once, or what an allow entry billed again."""
    still_credited: int = 0
    """How many confirmed clicks an allow entry covers. It leaves them as they are."""

    def __str__(self) -> str:
        entry = self.entry
        done = f"Put {entry} on the {entry.list} list{entry.terms} (entry {entry.entry_id})."
        left = f"Confirmed earlier, and still credited: {counted(self.still_credited, 'click')}."
        return " ".join([done, *map(str, self.outcomes), *[left] * bool(self.still_credited)])


def add_entry(
    workspace: Workspace,
    name: ListName,
    scope: Scope,
    value: str,
    note: str,
    *,
    expires: date | None = None,
    standing: bool = False,
    bill: bool = False,
) -> Listed:
    """List a source. An entry for the same source on the same list is replaced.

    With `bill`, an allow entry also clears those of its clicks that were confirmed without review.
    """
    if bill and name != "allow":
        raise BotsieveError("Only an entry on the allow list can bill clicks again.", option="bill")
    with workspace.write("add to list") as change:
        entry = put_entry(change, name, scope, value, note, expires=expires, standing=standing)
    if name == "deny":
        return Listed(entry, apply_standing(workspace) if standing else [])
    outcomes, left = [], 0
    for month in workspace.read().months("clicks"):
        unreviewed, reviewed = credited_clicks(workspace.read(), entry, month)
        left += len(reviewed) + len(unreviewed) * (not bill)
        if bill and len(unreviewed):
            reason = "The source was put on the allow list"  # a store may read it, so not the note
            clicks, subject = unreviewed[["click_id", "time"]], f"Allowed {entry}"
            outcomes.append(decide_clicks(workspace, clicks, "ham", reason, subject=subject))
    return Listed(entry, outcomes, left)


def remove_entry(workspace: Workspace, entry_id: int, *, take_back: bool = False) -> Entry:
    """Take an entry off its list. Its standing decisions stay, unless they are taken back too.

    Clicks that are no longer allowed are confirmed at once where a standing decision covers them.
    """
    with workspace.write("remove from list") as change:
        entry = drop_entry(change, entry_id)
    if entry.list == "allow":
        apply_standing(workspace)
    elif take_back:
        take_back_standing(workspace, subject_of(entry), change.summary)
    return entry


def put_entry(
    change: Transaction,
    name: ListName,
    scope: Scope,
    value: str,
    note: str,
    *,
    expires: date | None = None,
    standing: bool = False,
) -> Entry:
    if not note.strip():
        raise BotsieveError("Add a note that says why, for whoever reads the list next.")
    if standing and name == "allow":
        raise BotsieveError("Only an entry on the deny list can be a standing decision.")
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
    return entry


def drop_entry(change: Transaction, entry_id: int) -> Entry:
    entry = next((entry for entry in entries(change) if entry.entry_id == entry_id), None)
    if entry is None:
        raise BotsieveError(f"Entry {entry_id} is on neither list. It may have been removed.")
    change.execute(
        "UPDATE list_entries SET removed_at = $at WHERE entry_id = $id", at=change.at, id=entry_id
    )
    change.summary = f"Took {entry} off the {entry.list} list"
    return entry


def credited_clicks(
    snapshot: Snapshot, entry: Entry, month: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The month's confirmed clicks that an entry covers: those without review, and an analyst's."""
    decided = snapshot.arrow(
        """
        WITH spam AS (FROM click_verdicts WHERE time >= $start AND time < $end AND verdict = 'spam')
        SELECT click_id, time, ip, asn, user_id, store_id, category_id, price, label
        FROM clicks SEMI JOIN spam USING (click_id) WHERE time >= $start AND time < $end
        """,
        **snapshot.period(month).bounds,
    )
    clicks = with_status(snapshot, decided)
    covered = Listing((entry,), snapshot.site.time_zone).match(clicks) > 0
    clicks = clicks[covered & (clicks["status"] == "confirmed")]
    return clicks[clicks["method"] != "analyst"], clicks[clicks["method"] == "analyst"]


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
