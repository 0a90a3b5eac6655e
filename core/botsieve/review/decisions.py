"""Decisions: appended with who, when, why and the evidence, and bound to the ids that were seen."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal, get_args

import pandas as pd

from botsieve.causes.cause import SpamKind
from botsieve.errors import BotsieveError
from botsieve.models.explanation import Explanation
from botsieve.review.evidence import (
    explanation_of_clicks,
    explanation_of_weeks,
    facts_of_clicks,
    kept_evidence,
)
from botsieve.review.frames import among
from botsieve.review.history import last_decision_id
from botsieve.review.search import described
from botsieve.wording import counted
from botsieve.workspace import Part, Snapshot, Transaction, Workspace
from botsieve.workspace.period import local_time
from botsieve.workspace.privacy import ErasedPeople

Verdict = Literal["spam", "ham"]
Method = Literal["analyst", "standing", "automatic"]
KINDS: tuple[str, ...] = get_args(SpamKind)

_DONE = {"spam": "confirmed", "ham": "cleared"}
_KEPT = ["click_id", "time", "score", "ip", "user_id", "store_id", "case_id", "causes", "evidence"]


class AlreadyDecided(BotsieveError):
    """Somebody decided the same thing after the analyst last looked. Nothing was recorded."""


@dataclass(frozen=True)
class Outcome:
    decision_id: int | None
    """None where there was nothing new to record."""
    verdict: Verdict
    unit: Literal["click", "week"]
    decided: int
    unchanged: int
    """How many had this verdict already."""

    def __str__(self) -> str:
        done = _DONE[self.verdict]
        if not self.decided:
            return f"Nothing changed: {counted(self.unchanged, self.unit)} already {done}."
        text = f"{done.capitalize()} {counted(self.decided, self.unit)}"
        text += f" as {self.verdict} (decision {self.decision_id})."
        return text + f" {self.unchanged:,} more already {done}." * bool(self.unchanged)


def decide_clicks(
    workspace: Workspace,
    clicks: pd.DataFrame,
    verdict: Verdict,
    reason: str,
    *,
    kind: str | None = None,
    subject: str | None = None,
    explanation: Explanation | None = None,
    seen: int | None = None,
    method: Method = "analyst",
) -> Outcome:
    """Decide these clicks, however many cases they are in, as one entry with one undo.

    `clicks` are rows of `queued_clicks` or `find_clicks`, whose scores and evidence are kept as
    they were shown; or just `click_id` and `time`, and the rest is looked up. `seen` is
    `last_decision_id` from when they were shown: if any of them has been decided since, this
    raises AlreadyDecided. Clicks that have the verdict already are left as they are.

    An analyst's decision keeps the log's facts and the model's explanation: the one given, or else
    one worked out here. A model that cannot be loaded does not stop the decision.
    """
    _check(verdict, reason, kind)
    if clicks.empty:
        raise BotsieveError("There are no clicks to decide.")
    clicks = clicks.drop_duplicates("click_id")
    if not {*_KEPT, "source_id", "model_id", "user_agent"} <= set(clicks):
        clicks = described(workspace, clicks)
    if explanation is None and method == "analyst":
        with suppress(BotsieveError):
            explanation = explanation_of_clicks(workspace, clicks)
    facts = facts_of_clicks(workspace, clicks) if method == "analyst" else None
    with workspace.turn("decisions"):
        snapshot = workspace.read()
        _refuse_if_erased(snapshot, clicks.melt("time", ["ip", "user_id"]))
        earlier = snapshot.frame(
            """
            FROM (FROM click_verdicts WHERE time BETWEEN $first AND $last)
            SEMI JOIN chosen USING (click_id)
            """,
            chosen=clicks[["click_id"]],
            first=clicks["time"].min(),
            last=clicks["time"].max(),
        )
        settled = _settled(snapshot, earlier, seen, verdict, method)["click_id"]
        new = clicks[~among(clicks["click_id"], settled)]
        if new.empty:
            return Outcome(None, verdict, "click", 0, len(clicks))
        number = last_decision_id(snapshot) + 1
        outcome = Outcome(number, verdict, "click", len(new), len(clicks) - len(new))
        # A history belongs to a source, whichever case gathered it at the time.
        kept = new[_KEPT].assign(case_id=new["source_id"], decision_id=number)
        longer, shorter = _stage(workspace, snapshot, kept)
        with workspace.write("decide") as change:
            change.list_parts(longer, replacing=shorter)
            _append(
                change,
                verdict=verdict,
                method=method,
                kind=kind,
                reason=reason,
                subject=subject,
                model_id=_commonest(new["model_id"]),
                evidence=kept_evidence(new["evidence"], explanation, facts),
                clicks=len(new),
                first_time=new["time"].min(),
                last_time=new["time"].max(),
                seen_until=_seen_until(snapshot, new),
            )
            change.summary = _summary(outcome, subject, reason, method)
    return outcome


def decide_user(
    workspace: Workspace,
    user_id: str,
    period_starts: Iterable[date],
    verdict: Verdict,
    reason: str,
    *,
    kind: str | None = None,
    explanation: Explanation | None = None,
    seen: int | None = None,
) -> Outcome:
    """Decide a user's weeks, named by their Mondays. In all else as `decide_clicks`."""
    _check(verdict, reason, kind)
    mondays = sorted({pd.Timestamp(day).date() for day in period_starts})
    if not mondays or any(day.weekday() for day in mondays):
        raise BotsieveError("Name at least one week, and each by its Monday.")
    user_id = workspace.read().as_stored(user_id)
    weeks = workspace.read().frame(
        """
        WITH scored AS (FROM user_scores WHERE user_id = $user)
        SELECT period_start, score, model_id, top_reason
        FROM unnest($mondays::DATE[]) AS chosen(period_start) LEFT JOIN scored USING (period_start)
        """,
        user=user_id,
        mondays=mondays,
    )
    if explanation is None:
        with suppress(BotsieveError):
            explanation = explanation_of_weeks(workspace, user_id, weeks)
    subject = f"User {user_id}"
    with workspace.turn("decisions"):
        snapshot = workspace.read()
        unscored = weeks.loc[weeks["score"].isna(), "period_start"]
        _refuse_if_erased(snapshot, pd.DataFrame({"time": unscored, "value": user_id}))
        earlier = snapshot.frame(
            "FROM user_verdicts WHERE user_id = $user AND period_start IN $mondays",
            user=user_id,
            mondays=mondays,
        )
        settled = _settled(snapshot, earlier, seen, verdict, "analyst")["period_start"]
        new = weeks[~weeks["period_start"].isin(settled)]
        if new.empty:
            return Outcome(None, verdict, "week", 0, len(weeks))
        with workspace.write("decide") as change:
            number = _append(
                change,
                verdict=verdict,
                kind=kind,
                reason=reason,
                subject=subject,
                model_id=_commonest(new["model_id"]),
                evidence=kept_evidence(new["top_reason"], explanation),
            )
            change.execute(
                "INSERT INTO decided_users SELECT $n, $user, period_start, score FROM chosen",
                n=number,
                user=user_id,
                chosen=new,
            )
            outcome = Outcome(number, verdict, "week", len(new), len(weeks) - len(new))
            change.summary = _summary(outcome, subject, reason, "analyst")
    return outcome


def undo(workspace: Workspace, decision_id: int, reason: str = "") -> str:
    """Append an undo, so that what held before the decision holds again. Says what was done."""
    with workspace.turn("decisions"), workspace.write("undo") as change:
        found = change.rows(
            """
            SELECT verdict, subject, decided_by,
                (SELECT decided_by FROM decisions WHERE undoes = $id)
            FROM decisions WHERE decision_id = $id
            """,
            id=decision_id,
        )
        if not found:
            raise BotsieveError(f"There is no decision {decision_id}.")
        [(verdict, subject, decided_by, undone_by)] = found
        if verdict == "undo":
            raise BotsieveError(f"Entry {decision_id} is itself an undo. Decide again instead.")
        if undone_by:
            raise AlreadyDecided(f"{undone_by} has already undone decision {decision_id}.")
        why = reason.strip() or "Undone"
        _append(change, verdict="undo", undoes=decision_id, reason=why, subject=subject)
        done = f"Undid decision {decision_id} by {decided_by}" + f" ({subject})" * bool(subject)
        change.summary = f"{done}: {why}" if reason.strip() else done
    return f"{done}."


def _check(verdict: str, reason: str, kind: str | None) -> None:
    if verdict not in _DONE:
        raise BotsieveError(f"A verdict is spam or ham, not {verdict!r}.")
    if not reason.strip():
        raise BotsieveError("Give a reason: it is kept with the decision.")
    if kind is not None and kind not in KINDS:
        raise BotsieveError(f"{kind!r} is not a kind. Use one of: {', '.join(KINDS)}.")
    if kind and verdict == "ham":
        raise BotsieveError("Only spam has a kind. Leave it out when you clear.")


def _refuse_if_erased(snapshot: Snapshot, names: pd.DataFrame) -> None:
    """A page drawn before an erasure must not bring an address or user id (`value`) back."""
    erased = ErasedPeople(snapshot.root)
    for name, first in names.groupby("value")["time"].min().items() if erased.latest else ():
        if (erased_at := erased.erased_at(str(name))) and first < erased_at:
            raise BotsieveError("Someone here has just been erased. Look again, and then decide.")


def _settled(
    snapshot: Snapshot, earlier: pd.DataFrame, seen: int | None, verdict: Verdict, method: Method
) -> pd.DataFrame:
    """The verdicts that stay. Only an analyst overrules, or puts a name to an automatic one."""
    if seen is not None and not (since := earlier[earlier["decision_id"] > seen]).empty:
        first = since.sort_values("decision_id").iloc[0]
        when = local_time(first["decided_at"].to_pydatetime(), snapshot.site.time_zone)
        raise AlreadyDecided(
            f"{first['decided_by']} {_DONE[first['verdict']]} this first, at {when:%H:%M} on "
            f"{when:%Y-%m-%d}: “{first['reason']}”. Your decision was not recorded."
        )
    if method != "analyst":
        return earlier
    return earlier[(earlier["verdict"] == verdict) & (earlier["method"] != "automatic")]


def _stage(
    workspace: Workspace, snapshot: Snapshot, rows: pd.DataFrame
) -> tuple[list[Part], list[Part]]:
    """For each month of these rows, a file with them added; and the files that those replace.

    One file a month keeps a query as quick after a thousand decisions as after ten.
    """
    months = [m for (m,) in snapshot.rows("SELECT DISTINCT month_of(time) FROM new", new=rows)]
    query = """
        FROM (FROM decided_clicks UNION ALL BY NAME FROM new) WHERE time >= $start AND time < $end
    """
    longer = [
        workspace.stage(
            "decided_clicks",
            month,
            snapshot.arrow(query, new=rows, **snapshot.period(month).bounds),
        )
        for month in months
    ]
    return longer, [part for part in snapshot.parts("decided_clicks") if part.month in months]


def _append(change: Transaction, *, reason: str, **entry: object) -> int:
    number = change.next_id("decisions", "decision_id")
    change.insert(
        "decisions",
        decision_id=number,
        decided_at=change.at,
        decided_by=change.actor,
        reason=reason.strip(),
        **entry,
    )
    return number


def _commonest(values: "pd.Series[str]") -> str | None:
    return next(iter(values.mode()), None)


def _seen_until(snapshot: Snapshot, clicks: pd.DataFrame) -> datetime:
    """The end of the clicks' month, or of the log so far."""
    latest = local_time(clicks["time"].max().to_pydatetime(), snapshot.site.time_zone)
    month = snapshot.period(f"{latest:%Y-%m}")
    return min(month.end, (snapshot.span("clicks") or month).end)


def _summary(outcome: Outcome, subject: str | None, reason: str, method: Method) -> str:
    how = {"analyst": "", "standing": "Standing decision. ", "automatic": "Automatic. "}[method]
    return f"{how}{outcome} {f'{subject}: ' if subject else ''}{reason.strip()}"
