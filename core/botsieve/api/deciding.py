"""The queues, the reasons behind a score, and decisions."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Any

from fastapi import APIRouter, Path
from pydantic import BaseModel, ConfigDict, Field

from botsieve.api.callers import Caller
from botsieve.api.paging import Instant, Page, Window
from botsieve.causes.cause import SpamKind
from botsieve.models.clicks.explaining import explain_clicks
from botsieve.models.explanation import Explanation, Reason
from botsieve.models.users.explaining import explain_user
from botsieve.review.case_records import CaseRecord
from botsieve.review.cases import cases
from botsieve.review.decisions import (
    Outcome,
    Verdict,
    decide_clicks,
    decide_group,
    decide_user,
    undo,
)
from botsieve.review.evidence import facts_of_clicks
from botsieve.review.history import all_decisions
from botsieve.review.queue import queued_clicks
from botsieve.review.search import clicks_by_id, described, require_weeks
from botsieve.review.user_groups import group_ties, load_group, month_groups
from botsieve.review.user_queue import queued_weeks
from botsieve.review.whole_cases import decide_case

routes = APIRouter()


class QueuedClick(BaseModel):
    click_id: str
    time: Instant
    ip: str
    user_id: str | None
    store_id: str | None
    amount: Decimal | None
    score: float | None
    case_id: str
    source_id: str
    causes: str
    status: str


class QueuedWeek(BaseModel):
    user_id: str
    period_start: date = Field(validation_alias="week")
    score: float | None
    pattern: str | None
    top_reason: str | None
    status: str
    own_score: float | None = Field(description="Of the week by itself.")
    group_id: str | None = Field(description="The group whose score and reason these are.")
    stretch_start: Instant | None = Field(description="Of a crawl inside the week.")
    stretch_end: Instant | None


class QueuedGroup(BaseModel):
    group_id: str
    period_start: date = Field(validation_alias="week")
    score: float
    pattern: str | None
    top_reason: str | None
    requests: int
    user_ids: list[str]
    open: int = Field(description="How many of the ids wait for review.")


class Explained(BaseModel):
    """`base` and the reasons' `log_odds` sum to the log-odds of `score`."""

    model_id: str
    score: float
    base: float
    reasons: list[Reason]


class ExplainedClick(Explained):
    facts: str | None = Field(description="What the log shows of the click's visitor, in a line.")


class ExplainedGroup(Explained):
    ties: list[str] = Field(description="Why the ids are taken for one crawler.")


class Decision(BaseModel):
    decision_id: int
    decided_at: Instant
    decided_by: str
    verdict: str
    undoes: int | None
    method: str
    kind: str | None
    reason: str
    subject: str | None
    model_id: str | None


class _Ruling(BaseModel):
    model_config = ConfigDict(extra="forbid")

    verdict: Verdict
    reason: str = Field(max_length=10_000)
    kind: SpamKind | None = None
    seen: int | None = Field(
        default=None,
        description="The last decision id that you saw. If a later one covers any of these, "
        "nothing is recorded and the answer is 409.",
    )
    overrule: bool | list[int] = Field(
        default=True,
        description="Whether other people's verdicts may be reversed, or the ids of the decisions "
        "that may. For any other, nothing is recorded and the answer is 409.",
    )


class ClickRuling(_Ruling):
    click_ids: list[Annotated[str, Field(min_length=1)]] = Field(min_length=1)


class CaseRuling(_Ruling):
    month: str
    case_id: str


class UserRuling(_Ruling):
    user_id: str = Field(min_length=1)
    period_starts: list[date] = Field(description="The Monday of each week.")


class GroupRuling(_Ruling):
    group_id: str
    user_ids: list[str] = Field(min_length=1, description="The members to decide.")


@routes.get("/cases", response_model=Page[CaseRecord])
def list_cases(workspace: Caller, window: Window, month: str) -> Page[Any]:
    """The month's cases, decided or not, the costliest first."""
    return window.of(cases(workspace, month))


@routes.get("/queue/clicks", response_model=Page[QueuedClick])
def list_flagged_clicks(workspace: Caller, window: Window, month: str) -> Page[Any]:
    """The month's flagged clicks in order of time, decided or not."""
    return window.of(queued_clicks(workspace, month))


@routes.get("/queue/users", response_model=Page[QueuedWeek])
def list_flagged_weeks(workspace: Caller, window: Window, month: str) -> Page[Any]:
    """The flagged and the decided user weeks that touch the month, the highest score first."""
    return window.of(queued_weeks(workspace.read(), month))


@routes.get("/queue/groups", response_model=Page[QueuedGroup])
def list_groups(workspace: Caller, window: Window, month: str) -> Page[Any]:
    """The groups of ids that together make one crawl, in the weeks that touch the month."""
    return window.of(month_groups(workspace.read(), month))


@routes.get("/explanations/click")
def explain_a_click(workspace: Caller, click_id: str) -> ExplainedClick:
    """Why a stored click scored as it did."""
    click = described(workspace, clicks_by_id(workspace, [click_id]))
    why, facts = explain_clicks(workspace, click), facts_of_clicks(workspace, click)
    return ExplainedClick(
        model_id=why.model_id, score=why.score, base=why.base, reasons=[*why.reasons], facts=facts
    )


@routes.get("/explanations/user", response_model=Explained)
def explain_a_week(workspace: Caller, user_id: str, period_start: date) -> Explanation:
    """Why a user's week, named by its Monday, scored as it did."""
    return explain_user(workspace, user_id, period_start)


@routes.get("/explanations/group")
def explain_a_group(workspace: Caller, group_id: str) -> ExplainedGroup:
    """Why a group's ids are one suspect, and why their joined trail scored as it did."""
    group = load_group(workspace.read(), group_id)
    why = explain_user(workspace, group.user_ids[0], group.week)
    ties = group_ties(workspace.read(), group.week, group.user_ids)
    return ExplainedGroup(
        model_id=why.model_id, score=why.score, base=why.base, reasons=[*why.reasons], ties=ties
    )


@routes.get("/decisions", response_model=Page[Decision])
def list_decisions(workspace: Caller, window: Window) -> Page[Any]:
    """Every decision and undo, oldest first, so that an offset stays valid."""
    return window.of(all_decisions(workspace.read()))


@routes.post("/decisions/clicks")
def decide_on_clicks(workspace: Caller, ruling: ClickRuling) -> Outcome:
    """Confirm or clear these clicks, flagged or not, as one decision."""
    workspace.require("decide")
    clicks = clicks_by_id(workspace, ruling.click_ids)
    return decide_clicks(workspace, clicks, **ruling.model_dump(exclude={"click_ids"}))


@routes.post("/decisions/cases")
def decide_on_a_case(workspace: Caller, ruling: CaseRuling) -> Outcome:
    """Confirm or clear a case's undecided clicks, or reverse it if all have the other verdict."""
    return decide_case(workspace, **ruling.model_dump())


@routes.post("/decisions/users")
def decide_on_weeks(workspace: Caller, ruling: UserRuling) -> Outcome:
    """Confirm or clear a user's weeks."""
    workspace.require("decide")
    require_weeks(workspace, ruling.user_id, ruling.period_starts)
    return decide_user(workspace, **ruling.model_dump())


@routes.post("/decisions/groups")
def decide_on_a_group(workspace: Caller, ruling: GroupRuling) -> Outcome:
    """Confirm or clear these members of a group as one decision. The others stay as they are."""
    workspace.require("decide")
    group = load_group(workspace.read(), ruling.group_id)
    return decide_group(workspace, group, **ruling.model_dump(exclude={"group_id"}))


@routes.post("/decisions/{decision_id}/undo")
def undo_a_decision(
    workspace: Caller,
    decision_id: Annotated[int, Path(ge=1, lt=2**31)],
    reason: str = "",
    overrule: bool = True,
) -> dict[str, str]:
    """Take a decision back. Both stay on record. Another person's takes `overrule`, or is 409."""
    return {"message": undo(workspace, decision_id, reason, overrule=overrule)}
