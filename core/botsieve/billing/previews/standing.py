"""What a list entry, a standing rule or automatic confirmation would do. None of it writes."""

from datetime import date

from botsieve.billing.previews.effect import Effect, trial
from botsieve.billing.previews.lines import (
    STILL_CREDITED,
    billed_again,
    effect_from,
    for_the_future,
    in_queues,
    line_of,
    reversing,
    withdrawn,
)
from botsieve.causes.registry import CAUSES
from botsieve.filters.addresses import network_of
from botsieve.review.list_changes import credited_clicks, drop_entry, put_entry
from botsieve.review.lists import Entry, ListName, Scope
from botsieve.review.settings import ReviewSettings
from botsieve.review.standing import standing_decisions, subject_of, switch_rule
from botsieve.workspace import Workspace


def preview_entry(
    workspace: Workspace,
    name: ListName,
    scope: Scope,
    value: str,
    note: str,
    *,
    expires: date | None = None,
    standing: bool = False,
    bill: bool = False,
) -> Effect:
    """The effect of `add_entry`."""
    before, after, change = trial(workspace)
    entry = put_entry(change, name, scope, value, note, expires=expires, standing=standing)
    lines = [*in_queues(before, after, confirming=standing)]
    reversed_ids: set[int] = set()
    for month in after.months("clicks") if name == "allow" else ():
        unreviewed, reviewed = credited_clicks(after, entry, month)
        lines += (
            billed_again(after, month, unreviewed)
            if bill
            else line_of(month, STILL_CREDITED, unreviewed)
        )
        reversed_ids.update(unreviewed["decision_id"].unique().tolist() if bill else ())
        lines += line_of(month, "Confirmed by an analyst, and credited until cleared", reviewed)
    effect = effect_from(
        after, lines, f"Put {entry} on the {name} list{entry.terms}.", *_extent(entry)
    )
    return for_the_future(after, effect) if standing else reversing(after, effect, reversed_ids)


def preview_removal(workspace: Workspace, entry_id: int, *, take_back: bool = False) -> Effect:
    """The effect of `remove_entry`."""
    before, after, change = trial(workspace)
    entry = drop_entry(change, entry_id)
    if entry.list == "allow":
        lines = [*in_queues(before, after, confirming=True)]
    else:
        lines = withdrawn(before, after, change, subject_of(entry), take_back)
    effect = effect_from(after, lines, f"Take {entry} off the {entry.list} list.")
    undone = take_back and entry.list == "deny"
    return reversing(before, effect, standing_decisions(before, subject_of(entry)) * undone)


def preview_standing(
    workspace: Workspace, cause: str, standing: bool, *, take_back: bool = False
) -> Effect:
    """The effect of `set_standing`."""
    before, after, change = trial(workspace)
    switch_rule(change, cause, standing)
    heading = CAUSES[cause].heading
    if not standing:
        lines = withdrawn(before, after, change, heading, take_back)
        effect = effect_from(after, lines, f"Let the new clicks of “{heading}” wait for review.")
        return reversing(before, effect, standing_decisions(before, heading) * take_back)
    lines = [*in_queues(before, after, confirming=True)]
    return for_the_future(
        after, effect_from(after, lines, f"Make “{heading}” a standing decision.")
    )


def preview_automatic(workspace: Workspace, limits: ReviewSettings) -> Effect:
    """What the next scoring run would confirm at these limits, by the scores as they are now."""
    before, after, change = trial(workspace)
    change.save_settings(limits)
    lines = [*in_queues(before, after, confirming=True)]
    return effect_from(after, lines, "When a month is next scored, by its present scores:")


def _extent(entry: Entry) -> list[str]:
    """A range spelled out, which shows a slip such as /2 for /24."""
    if entry.scope != "range" or not (network := network_of(entry.value)):
        return []
    return [f"That is {network.num_addresses:,} addresses, from {network[0]} to {network[-1]}."]
