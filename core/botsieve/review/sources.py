"""Decide an address or a user for a month, without the console."""

from dataclasses import dataclass

from botsieve.errors import BotsieveError
from botsieve.filters.addresses import address_of
from botsieve.filters.terms import equal
from botsieve.ingest.fields.addresses import canonical_address
from botsieve.review.cases import Stake
from botsieve.review.decisions import Outcome, Verdict, decide_clicks, decide_user
from botsieve.review.history import verdicts_on_weeks
from botsieve.review.overruling import check_overruling
from botsieve.review.search import find_clicks, weeks_of
from botsieve.wording import counted
from botsieve.workspace import Workspace


@dataclass(frozen=True)
class SourceOutcome:
    subject: str
    outcomes: list[Outcome]
    """One for its clicks and one for its weeks, where it has them."""
    stake: Stake
    """Of the clicks whose verdict changed."""
    imported_as_spam: int
    left_alone: int
    """Clicks that were not taken, since they are not flagged."""


def decide_source(
    workspace: Workspace,
    month: str,
    verdict: Verdict,
    reason: str,
    *,
    ip: str | None = None,
    user_id: str | None = None,
    kind: str | None = None,
    everything: bool = False,
    overrule: bool = True,
) -> SourceOutcome:
    """Decide the source's flagged clicks and weeks of the month, or with `everything` all."""
    if (ip is None) == (user_id is None) or not (name := (ip or user_id or "").strip()):
        raise BotsieveError("Name one source: either an address (--ip) or a user (--user).")
    name = address_of(name) if ip else name
    subject = f"{'Address' if ip else 'User'} {workspace.read().as_stored(name)}"
    found = find_clicks(workspace, month, equal("ip" if ip else "user_id", name))
    # Where a request log names no users, its addresses stand in for them.
    weeks = {} if ip and len(found) else weeks_of(workspace, name, month)
    if found.empty and not weeks and (spelled := canonical_address(name)) and spelled != name:
        name, weeks = spelled, weeks_of(workspace, spelled, month)
    if found.empty and not weeks:
        raise BotsieveError(f"{subject} has no clicks or requests in {month}.")

    clicks = found if everything else found[found["case_id"].notna()]
    mondays = [monday for monday, flagged in weeks.items() if flagged or everything]
    if clicks.empty and not mondays:
        has = counted(len(found), "click") if len(found) else counted(len(weeks), "week")
        raise BotsieveError(
            f"{subject} has {has} in {month}, but none is flagged. Add --all to decide them anyway."
        )
    if mondays:  # a refusal must come before the clicks are decided
        snapshot = workspace.read()
        earlier = verdicts_on_weeks(snapshot, snapshot.as_stored(name), mondays)
        check_overruling(
            snapshot, earlier, actor=workspace.actor, verdict=verdict, overrule=overrule
        )
    outcomes = []
    if len(clicks):
        outcomes.append(
            decide_clicks(
                workspace, clicks, verdict, reason, kind=kind, subject=subject, overrule=overrule
            )
        )
    if mondays:
        outcomes.append(
            decide_user(workspace, name, mondays, verdict, reason, kind=kind, overrule=overrule)
        )
    changed = clicks[clicks["verdict"] != verdict]
    imported = int((changed["label"] == 1).sum())
    return SourceOutcome(subject, outcomes, Stake.of(changed), imported, len(found) - len(clicks))
