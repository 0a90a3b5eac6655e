"""The scoring run as the console and the command line start it: scores, then standing decisions."""

from collections.abc import Callable

from botsieve.errors import BotsieveError
from botsieve.models.clicks.predicting import Predict, predict
from botsieve.models.clicks.scoring import Scored, score_clicks
from botsieve.models.users.scoring import WeekScorer, score_stored_week, score_users
from botsieve.progress import Progress, portion, silent
from botsieve.review.standing import apply_standing
from botsieve.workspace import Snapshot, Workspace
from botsieve.workspace.jobs import job


def queue_clicks(
    workspace: Workspace,
    month: str | None = None,
    *,
    predictor: Predict = predict,
    progress: Progress = silent,
) -> Scored:
    """Score clicks, and let the standing decisions take theirs."""
    scored = score_clicks(workspace, month, predictor=predictor, progress=progress)
    apply_standing(workspace, month)
    return scored


@job("score users")
def queue_users(
    workspace: Workspace,
    month: str | None = None,
    *,
    scorer: WeekScorer = score_stored_week,
    progress: Progress = silent,
) -> str:
    if not workspace.read().count("requests"):
        raise BotsieveError("There are no requests to score. Import some first.")
    weeks = score_users(workspace, month, scorer=scorer, progress=progress)
    return f"{weeks:,} user weeks scored." if weeks else "The users' scores are up to date."


@job("score clicks")
def score_month(
    workspace: Workspace, month: str | None = None, *, progress: Progress = silent
) -> str:
    """Score whichever of clicks and users the month has; without a month, all that is stale.

    Requests that came only as the evidence of clicks wait until someone first scores their users.
    """
    snapshot, results = workspace.read(), []
    steps: dict[str, Callable[..., object]] = {"clicks": queue_clicks, "requests": queue_users}
    due = [t for t in steps if (month in snapshot.months(t) if month else snapshot.count(t))]
    if "requests" in due and _requests_are_only_evidence(snapshot):
        due.remove("requests")
    for number, table in enumerate(due):
        step = portion(progress, number / len(due), (number + 1) / len(due))
        results.append(str(steps[table](workspace, month, progress=step)))
    return "\n".join(results) or "There is nothing to score yet."


def _requests_are_only_evidence(snapshot: Snapshot) -> bool:
    tables = dict(snapshot.rows("SELECT import_id::VARCHAR, table_name FROM live_imports"))
    return (
        "requests" not in tables.values()
        and not snapshot.parts("user_scores")
        and all(part.tag in tables for part in snapshot.parts("requests"))
    )
