"""Clicks by filter, and a team's own rules."""

from dataclasses import asdict
from datetime import date
from decimal import Decimal
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, ConfigDict, Field

from botsieve.api.callers import Caller
from botsieve.api.paging import Instant, Page, Window
from botsieve.billing.previews.effect import Effect
from botsieve.billing.previews.own_rules import preview_own_rule, preview_rule_removal
from botsieve.causes.cause import InvalidTraffic
from botsieve.causes.own_rules import (
    Action,
    OwnRule,
    Per,
    RuleTerms,
    fault_of,
    own_rules,
    rule_named,
    versions,
)
from botsieve.insight.rule_record import record_of
from botsieve.review.decisions import Outcome
from botsieve.review.rule_changes import Saved, remove_rule, save_rule
from botsieve.review.search import count_clicks, find_clicks
from botsieve.review.selection import period_of

routes = APIRouter()

RuleId = Annotated[int, Path(ge=1, lt=2**31)]


class FoundClick(BaseModel):
    click_id: str
    time: Instant
    ip: str
    user_id: str | None
    store_id: str | None
    amount: Decimal | None
    score: float | None
    case_id: str | None
    causes: str | None
    status: str


class Terms(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    where: str = Field(max_length=100_000, description='Such as: referrer contains "ptc"')
    action: Action = "queue"
    limit: int | None = Field(default=None, description="Let so many of each visitor's pass.")
    per: Per = "day"
    category: InvalidTraffic = InvalidTraffic.SOPHISTICATED
    note: str = Field(default="", max_length=10_000)


class Version(Terms):
    rule_id: int
    version: int
    removed: bool
    made_by: str
    made_at: Instant


class ListedRule(Version):
    hits: dict[str, int]
    upheld: int
    overturned: int
    fault: str | None = Field(description="Why it takes no clicks now.")


class Changed(BaseModel):
    effect: Effect
    rule: Version | None = Field(default=None, description="Left empty by a preview.")
    outcomes: list[Outcome] = []


@routes.get("/clicks", response_model=Page[FoundClick])
def list_clicks(
    workspace: Caller,
    window: Window,
    where: str = "",
    month: str | None = None,
    first: Annotated[date | None, Query(alias="from")] = None,
    last: Annotated[date | None, Query(alias="to")] = None,
) -> Page[Any]:
    """The clicks that match a filter, flagged or not, in order of time."""
    period = period_of(workspace.read(), month, first, last)
    found = find_clicks(workspace, period, where, window.limit, offset=window.offset)
    return window.holding(found, count_clicks(workspace.read(), period, where))


@routes.get("/rules", response_model=Page[ListedRule])
def list_rules(workspace: Caller, window: Window) -> Page[Any]:
    """The own rules, with their hits by month and how often analysts overturned them."""
    snapshot = workspace.read()
    return window.of(
        [
            _flat(rule) | asdict(record_of(snapshot, rule)) | {"fault": fault_of(snapshot, rule)}
            for rule in own_rules(snapshot)
        ]
    )


@routes.get("/rules/{rule_id}/versions", response_model=Page[Version])
def list_versions(workspace: Caller, window: Window, rule_id: RuleId) -> Page[Any]:
    """A rule's versions, oldest first."""
    snapshot = workspace.read()
    rule = rule_named(snapshot, rule_id, removed_too=True)
    return window.of([_flat(each) for each in versions(snapshot, rule.rule_id)])


@routes.post("/rules")
def add_a_rule(workspace: Caller, terms: Terms, preview: bool = False) -> Changed:
    """Make a filter a cause of its own. With `preview`, only say what that would do."""
    return _save(workspace, terms, None, preview)


@routes.put("/rules/{rule_id}")
def change_a_rule(
    workspace: Caller, rule_id: RuleId, terms: Terms, preview: bool = False
) -> Changed:
    """Save a new version. What the rule has confirmed stays confirmed."""
    return _save(workspace, terms, rule_id, preview)


@routes.delete("/rules/{rule_id}")
def remove_a_rule(
    workspace: Caller, rule_id: RuleId, take_back: bool = False, preview: bool = False
) -> Changed:
    """End a rule. With `take_back`, undo its standing decisions too."""
    effect = preview_rule_removal(workspace, rule_id, take_back=take_back)
    return _changed(
        effect, None if preview else remove_rule(workspace, rule_id, take_back=take_back)
    )


def _save(workspace: Caller, given: Terms, rule_id: int | None, preview: bool) -> Changed:
    terms = RuleTerms(**given.model_dump())
    effect = preview_own_rule(workspace, terms, rule_id)
    return _changed(effect, None if preview else save_rule(workspace, terms, rule_id))


def _changed(effect: Effect, saved: Saved | None) -> Changed:
    if not saved:
        return Changed(effect=effect)
    return Changed(effect=effect, rule=Version(**_flat(saved.rule)), outcomes=saved.outcomes)


def _flat(rule: OwnRule) -> dict[str, Any]:
    fields = asdict(rule)
    return fields.pop("terms") | fields
