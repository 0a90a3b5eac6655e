"""The monthly routine: which of its steps are done, and what comes next. Asking writes nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import Literal

from botsieve.billing.checklist import Checklist
from botsieve.billing.checks.missing_logs import check_logs
from botsieve.billing.closing import prepare_closing
from botsieve.models.clicks.staleness import stale_months
from botsieve.models.users.staleness import stale_weeks
from botsieve.review.cases import Stake, cases, open_cases
from botsieve.review.closed_months import Closing, find_closing, is_closed
from botsieve.review.queue import queued_clicks
from botsieve.review.user_queue import scored_users, user_queue
from botsieve.wording import counted
from botsieve.workspace import Snapshot, Workspace
from botsieve.workspace.billing_settings import BillingSettings
from botsieve.workspace.period import local_time, now

StepName = Literal["import", "score", "review", "users", "checklist", "close", "export"]

_STEPS: dict[StepName, tuple[str, str]] = {
    "import": ("Import the logs", "import clicks"),
    "score": ("Score", "score clicks"),
    "review": ("Review the cases", "decide"),
    "users": ("Review the suspect users", "decide"),
    "checklist": ("Read the checklist", "close month"),
    "close": ("Close the month", "close month"),
    "export": ("Export", "download"),
}


@dataclass(frozen=True)
class Step:
    name: StepName
    state: Literal["done", "to do", "later", "warning"]
    """One for `later` waits for an earlier step. A `warning` holds up nothing."""
    text: str

    @property
    def title(self) -> str:
        return _STEPS[self.name][0]

    @property
    def action(self) -> str:
        """What a person must be allowed, to take the step."""
        return _STEPS[self.name][1]


def traffic_months(snapshot: Snapshot) -> list[str]:
    return sorted({*snapshot.months("clicks"), *snapshot.months("requests")})


def month_in_hand(snapshot: Snapshot) -> str:
    """The newest month, or the one before while that is unfinished and the newest is not all in."""
    *earlier, newest = snapshot.months("clicks") or snapshot.months("requests")
    span = snapshot.span("clicks")
    if not (earlier and span) or span.end > snapshot.period(newest).end - timedelta(days=1):
        return newest
    closing = find_closing(snapshot, earlier[-1])
    finished = is_closed(snapshot, newest) or (closing and _downloads(snapshot, closing))
    return newest if finished else earlier[-1]


def steps_of(workspace: Workspace, month: str) -> list[Step]:
    """In the order that they are taken, without those that the month's data has no use for."""
    snapshot, whole = workspace.read(), workspace.may("see all traffic")
    has_clicks = month in snapshot.months("clicks")
    steps = [_importing(workspace, month), _scoring(workspace, month)] if whole else []
    if has_clicks:
        steps.append(_reviewing(workspace, month))
    if month in snapshot.months("requests"):
        steps.append(_reviewing_users(snapshot, month))
    if has_clicks and whole:
        waiting = any(step.state in ("to do", "later") for step in steps if step.name != "users")
        steps += _billing(workspace, month, waiting)
    return steps


def next_step(steps: list[Step]) -> Step | None:
    return next((step for step in steps if step.state == "to do"), None)


def _importing(workspace: Workspace, month: str) -> Step:
    snapshot = workspace.read()
    rows = {
        unit: sum(part.rows for part in snapshot.parts(f"{unit}s") if part.month == month)
        for unit in ("click", "request")
    }
    held = " and ".join(counted(number, unit) for unit, number in rows.items() if number)
    if rows["click"] and not is_closed(snapshot, month):
        logs = check_logs(snapshot, month)
        if not logs.passed:
            over = now() >= snapshot.period(month).end
            lack = "Some hours or days have no clicks." if over else "The month is not over."
            return Step("import", "warning", f"{held} so far. {lack}")
    return Step("import", "done", f"{held}.")


def _scoring(workspace: Workspace, month: str) -> Step:
    snapshot = workspace.read()
    closed = is_closed(snapshot, month)
    if not closed and month in stale_months(workspace):
        if month not in snapshot.months("click_scores"):
            return Step("score", "to do", "The clicks have not been scored, so none is flagged.")
        return Step("score", "to do", "The clicks, the model or the rules have changed since.")
    if not closed and month in snapshot.months("requests") and stale_weeks(workspace, month):
        return Step("score", "to do", "The users' scores are missing or out of date.")
    return Step("score", "done", "Done." if closed else "The scores are up to date.")


def _reviewing(workspace: Workspace, month: str) -> Step:
    snapshot, queue = workspace.read(), cases(workspace, month)
    closed = is_closed(snapshot, month)
    if queue.empty and not closed and month not in snapshot.months("click_scores"):
        return Step("review", "later", "The cases come with the scores.")
    if (waiting := open_cases(queue)).empty:
        return Step("review", "done", "No case is open.")
    clicks = queued_clicks(workspace, month)
    stake = Stake.of(clicks[clicks["status"] == "open"]).text(
        snapshot.settings(BillingSettings).currency
    )
    left = counted(len(waiting), "case")
    if closed:
        return Step("review", "done", f"Undecided, and billed: {left} with {stake}.")
    return Step("review", "to do", f"{left} to review: {stake}.")


def _reviewing_users(snapshot: Snapshot, month: str) -> Step:
    if waiting := len(user_queue(snapshot, month, "open")):
        return Step("users", "to do", f"{counted(waiting, 'user')} to review.")
    if not scored_users(snapshot, month):
        return Step("users", "later", "The suspects come with the scores.")
    return Step("users", "done", "No user waits for review.")


def _billing(workspace: Workspace, month: str, waiting: bool) -> Iterator[Step]:
    """The checklist reads every click, so it is not made while earlier steps are `waiting`."""
    snapshot = workspace.read()
    if closing := find_closing(snapshot, month):
        day = local_time(closing.closed_at, snapshot.site.time_zone).date()
        yield Step("checklist", "done", "It was acknowledged.")
        yield Step("close", "done", f"Closed by {closing.closed_by} on {day}.")
        if downloads := _downloads(snapshot, closing):
            yield Step("export", "done", f"{counted(downloads, 'download')} since the closing.")
        else:
            yield Step("export", "to do", "Download what the stores owe, and the removed clicks.")
        return
    if waiting:
        yield Step("checklist", "later", "It checks the logs, the scores, prices and spam rates.")
        yield Step("close", "later", "Closing freezes the bill. Undecided clicks are billed.")
    else:
        checklist = checklist_of(workspace, month)
        if warnings := ", ".join(checklist.warnings).lower():
            yield Step("checklist", "to do", f"It warns of: {warnings}.")
        else:
            yield Step("checklist", "done", "Every check passes.")
        yield Step("close", "to do", checklist.bill)
    yield Step("export", "later", "The exports change until the month is closed.")


def checklist_of(workspace: Workspace, month: str) -> Checklist:
    """As `prepare_closing`, kept until the next write."""
    kept = _kept(workspace.read().revision, month)
    if not kept:
        kept.append(prepare_closing(workspace, month))
    return kept[0]


@lru_cache(maxsize=8)
def _kept(revision: str, month: str) -> list[Checklist]:
    return []


def _downloads(snapshot: Snapshot, closing: Closing) -> int:
    query = "SELECT count(*) FROM audit WHERE action = 'download' AND contains(summary, $standing)"
    return int(snapshot.value(query, standing=closing.standing))
