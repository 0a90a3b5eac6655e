"""The queues, the reasons behind a score, and decisions."""

from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Annotated, Any

import pandas as pd
from fastapi import APIRouter, HTTPException, Path
from pydantic import BaseModel, ConfigDict, Field

from botsieve.api.callers import Caller
from botsieve.api.paging import Instant, Page, Window
from botsieve.causes.cause import SpamKind
from botsieve.errors import BotsieveError
from botsieve.models.clicks.explaining import explain_clicks
from botsieve.models.explanation import Explanation, Reason
from botsieve.models.users.explaining import explain_user
from botsieve.review.decisions import Outcome, Verdict, decide_clicks, decide_user, undo
from botsieve.review.queue import queued_clicks
from botsieve.review.search import described, weeks_of
from botsieve.review.sources import explanation_of
from botsieve.review.user_queue import queued_weeks
from botsieve.workspace import Workspace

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
    causes: str
    status: str


class QueuedWeek(BaseModel):
    user_id: str
    period_start: date = Field(validation_alias="week")
    score: float | None
    pattern: str | None
    top_reason: str | None
    status: str


class Explained(BaseModel):
    """`base` and the reasons' `log_odds` sum to the log-odds of `score`."""

    model_id: str
    score: float
    base: float
    reasons: list[Reason]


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


class ClickRuling(_Ruling):
    click_ids: list[Annotated[str, Field(min_length=1)]] = Field(min_length=1)


class UserRuling(_Ruling):
    user_id: str = Field(min_length=1)
    period_starts: list[date] = Field(description="The Monday of each week.")


@routes.get("/queue/clicks", response_model=Page[QueuedClick])
def list_flagged_clicks(workspace: Caller, window: Window, month: str) -> Page[Any]:
    """The month's flagged clicks in order of time, decided or not."""
    return window.of(queued_clicks(workspace, month))


@routes.get("/queue/users", response_model=Page[QueuedWeek])
def list_flagged_weeks(workspace: Caller, window: Window, month: str) -> Page[Any]:
    """The flagged and the decided user weeks that touch the month, the highest score first."""
    return window.of(queued_weeks(workspace.read(), month))


@routes.get("/explanations/click", response_model=Explained)
def explain_a_click(workspace: Caller, click_id: str) -> Explanation:
    """Why a stored click scored as it did."""
    return explain_clicks(workspace, _stored_clicks(workspace, [click_id]))


@routes.get("/explanations/user", response_model=Explained)
def explain_a_week(workspace: Caller, user_id: str, period_start: date) -> Explanation:
    """Why a user's week, named by its Monday, scored as it did."""
    return explain_user(workspace, user_id, period_start)


@routes.get("/decisions", response_model=Page[Decision])
def list_decisions(workspace: Caller, window: Window) -> Page[Any]:
    """Every decision and undo, oldest first, so that an offset stays valid."""
    entries = "SELECT * EXCLUDE (evidence) FROM decisions ORDER BY decision_id"
    return window.of(workspace.read().frame(entries))


@routes.post("/decisions/clicks")
def decide_on_clicks(workspace: Caller, ruling: ClickRuling) -> Outcome:
    """Confirm or clear these clicks, flagged or not, as one decision."""
    workspace.require("decide")
    clicks = described(workspace, _stored_clicks(workspace, ruling.click_ids))
    why = None
    with suppress(BotsieveError):  # a model that cannot be loaded must not stop a person
        why = explanation_of(workspace, clicks)
    return decide_clicks(
        workspace, clicks, explanation=why, **ruling.model_dump(exclude={"click_ids"})
    )


@routes.post("/decisions/users")
def decide_on_weeks(workspace: Caller, ruling: UserRuling) -> Outcome:
    """Confirm or clear a user's weeks."""
    workspace.require("decide")
    for day in ruling.period_starts:
        if day not in weeks_of(workspace, ruling.user_id, f"{day:%Y-%m}"):
            raise HTTPException(
                404, f"The user {ruling.user_id!r} has no requests in a week that starts on {day}."
            )
    return decide_user(workspace, **ruling.model_dump())


@routes.post("/decisions/{decision_id}/undo")
def undo_a_decision(
    workspace: Caller, decision_id: Annotated[int, Path(ge=1, lt=2**31)], reason: str = ""
) -> dict[str, str]:
    """Take a decision back. Both stay on record."""
    return {"message": undo(workspace, decision_id, reason)}


def _stored_clicks(workspace: Workspace, click_ids: list[str]) -> pd.DataFrame:
    wanted = pd.DataFrame({"click_id": click_ids})
    found = workspace.read().frame(
        "SELECT click_id, time FROM clicks SEMI JOIN wanted USING (click_id)", wanted=wanted
    )
    if missing := set(click_ids) - set(found["click_id"]):
        raise HTTPException(404, f"There is no click {min(missing)!r}.")
    return found
