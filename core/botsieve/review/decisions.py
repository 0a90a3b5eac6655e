"""Decisions: appended with who, when, why and the evidence, and bound to the ids that were seen."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal, get_args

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
from botsieve.review.history import history, last_decision_id, verdicts_on_clicks, verdicts_on_weeks
from botsieve.review.overruling import DONE, Overrule, Overruled, check_overruling
from botsieve.review.overruling import AlreadyDecided as AlreadyDecided
from botsieve.review.search import described
from botsieve.review.user_groups import Group, group_ties
from botsieve.wording import counted
from botsieve.workspace import Part, Snapshot, Transaction, Workspace
from botsieve.workspace.period import local_time
from botsieve.workspace.privacy import ErasedPeople

Verdict = Literal["spam", "ham"]
Method = Literal["analyst", "standing", "automatic"]
KINDS: tuple[str, ...] = get_args(SpamKind)

_KEPT = ["click_id", "time", "score", "ip", "user_id", "store_id", "case_id", "causes", "evidence"]
_FLAGGED_AS = {
    "group_id": "The score and its reasons are those of a group that this id is one of.",
    "stretch_start": "A stretch of the week is a crawl. The account may be shared or taken over.",
}


@dataclass(frozen=True)
class Outcome:
    decision_id: int | None
    """None where there was nothing new to record."""
    verdict: Verdict
    unit: Literal["click", "week", "id"]
    decided: int
    unchanged: int
    """How many had this verdict already."""
    months: tuple[str, ...] = ()
    """Of the decided clicks, or of the decided weeks' Mondays."""
    overruled: tuple[Overruled, ...] = ()

    def __str__(self) -> str:
        done = DONE[self.verdict]
        if not self.decided:
            return f"Nothing changed: {counted(self.unchanged, self.unit)} already {done}."
        text = f"{done.capitalize()} {counted(self.decided, self.unit)}"
        text += (
            f" as {'spam' if self.verdict == 'spam' else 'valid'} (decision {self.decision_id})."
        )
        text += f" {self.unchanged:,} more already {done}." * bool(self.unchanged)
        whom = ", ".join(
            f"{each.decided_by} on {counted(each.count, self.unit)} (decision {each.decision_id})"
            for each in self.overruled
        )
        return text + f" Overruled {whom}." * bool(whom)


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
    overrule: Overrule = True,
) -> Outcome:
    """Decide these clicks, however many cases they are in, as one entry with one undo.

    `clicks` are rows of `queued_clicks` or `find_clicks`, whose scores and evidence are kept as
    they were shown; or just `click_id` and `time`, and the rest is looked up. `seen` is
    `last_decision_id` from when they were shown: if any of them has been decided since, this
    raises AlreadyDecided. Clicks that have the verdict already are left as they are.

    The outcome names the other people whose verdicts were reversed. With `overrule=False` this
    raises AlreadyDecided instead, and with some decisions' ids it reverses only those.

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
        earlier = verdicts_on_clicks(snapshot, clicks)
        overruled = check_overruling(
            snapshot, earlier, actor=workspace.actor, verdict=verdict, overrule=overrule, seen=seen
        )
        settled = _settled(earlier, verdict, method)["click_id"]
        new = clicks[~among(clicks["click_id"], settled)]
        if new.empty:
            return Outcome(None, verdict, "click", 0, len(clicks))
        number = last_decision_id(snapshot) + 1
        # A history belongs to a source, whichever case gathered it at the time.
        kept = new[_KEPT].assign(case_id=new["source_id"], decision_id=number)
        longer, shorter = _stage(workspace, snapshot, kept)
        outcome = Outcome(
            number,
            verdict,
            "click",
            decided=len(new),
            unchanged=len(clicks) - len(new),
            months=tuple(sorted(part.month for part in longer)),
            overruled=overruled if method == "analyst" else (),
        )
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
    overrule: Overrule = True,
) -> Outcome:
    """Decide a user's weeks, named by their Mondays. In all else as `decide_clicks`."""
    _check(verdict, reason, kind)
    mondays = sorted({pd.Timestamp(day).date() for day in period_starts})
    if not mondays or any(day.weekday() for day in mondays):
        raise BotsieveError("Name at least one week, and each by its Monday.")
    user_id = workspace.read().as_stored(user_id)
    weeks = _scored_weeks(workspace.read(), [user_id], mondays)
    if explanation is None:
        with suppress(BotsieveError):
            explanation = explanation_of_weeks(workspace, user_id, weeks)
    notes = [note for column, note in _FLAGGED_AS.items() if weeks[column].notna().any()]
    ruling = _Ruling(verdict, reason, kind, f"User {user_id}", explanation, notes, seen, overrule)
    return _decide_weeks(workspace, weeks, ruling, "week")


def decide_group(
    workspace: Workspace,
    group: Group,
    user_ids: Iterable[str],
    verdict: Verdict,
    reason: str,
    *,
    kind: str | None = None,
    explanation: Explanation | None = None,
    seen: int | None = None,
    overrule: Overrule = True,
) -> Outcome:
    """Decide the week of these members, as one entry with one undo. The others stay as they are.

    It binds to the ids and scores of `group` as it was loaded, whatever a scoring has done since.
    """
    _check(verdict, reason, kind)
    snapshot = workspace.read()
    chosen = sorted({snapshot.as_stored(user_id) for user_id in user_ids})
    group.require_members(chosen)
    if not chosen:
        raise BotsieveError("Every id is left out, so there is nothing to decide.")
    weeks = _scored_weeks(snapshot, chosen, [group.week])
    if explanation is None:
        with suppress(BotsieveError):
            explanation = explanation_of_weeks(workspace, chosen[0], weeks.head(1))
    shown = group.members.iloc[0][["group_id", "score", "top_reason"]]
    subject = f"Group {group.group_id}, {len(chosen):,} of {counted(len(group.members), 'id')}"
    notes = group_ties(snapshot, group.week, group.user_ids)
    ruling = _Ruling(verdict, reason, kind, subject, explanation, notes, seen, overrule)
    return _decide_weeks(workspace, weeks.assign(**shown), ruling, "id")


@dataclass(frozen=True)
class _Ruling:
    verdict: Verdict
    reason: str
    kind: str | None
    subject: str
    explanation: Explanation | None
    notes: Sequence[str]
    """Kept as the facts of the evidence."""
    seen: int | None
    overrule: Overrule


def _scored_weeks(snapshot: Snapshot, user_ids: list[str], mondays: list[date]) -> pd.DataFrame:
    return snapshot.frame(
        """
        WITH scored AS (FROM user_scores WHERE user_id IN $users AND period_start IN $mondays)
        SELECT user_id, period_start, score, score IS NULL AS unscored, model_id, top_reason,
            group_id, stretch[1] AS stretch_start, stretch[-1] AS stretch_end
        FROM unnest($users::VARCHAR[]) AS users(user_id)
        CROSS JOIN unnest($mondays::DATE[]) AS chosen(period_start)
        LEFT JOIN scored USING (user_id, period_start)
        ORDER BY user_id, period_start
        """,
        users=user_ids,
        mondays=mondays,
    )


def _decide_weeks(
    workspace: Workspace, weeks: pd.DataFrame, ruling: _Ruling, unit: Literal["week", "id"]
) -> Outcome:
    verdict, key = ruling.verdict, ["user_id", "period_start"]
    with workspace.turn("decisions"):
        snapshot = workspace.read()
        unscored = weeks.loc[weeks["unscored"], key].set_axis(["value", "time"], axis="columns")
        _refuse_if_erased(snapshot, unscored)
        mondays = list(weeks["period_start"].dt.date.unique())
        earlier = verdicts_on_weeks(snapshot, list(weeks["user_id"].unique()), mondays)
        overruled = check_overruling(
            snapshot,
            earlier,
            actor=workspace.actor,
            verdict=verdict,
            overrule=ruling.overrule,
            seen=ruling.seen,
        )
        settled = _settled(earlier, verdict, "analyst")
        new = weeks[~weeks.set_index(key).index.isin(settled.set_index(key).index)]
        if new.empty:
            return Outcome(None, verdict, unit, 0, len(weeks))
        facts = " ".join(ruling.notes) or None
        with workspace.write("decide") as change:
            number = _append(
                change,
                verdict=verdict,
                kind=ruling.kind,
                reason=ruling.reason,
                subject=ruling.subject,
                model_id=_commonest(new["model_id"]),
                evidence=kept_evidence(new["top_reason"], ruling.explanation, facts),
            )
            change.execute(
                """
                INSERT INTO decided_users
                SELECT $n, user_id, period_start, score, group_id, stretch_start, stretch_end
                FROM chosen
                """,
                n=number,
                chosen=new,
            )
            months = tuple(sorted({f"{monday:%Y-%m}" for monday in new["period_start"]}))
            unchanged = len(weeks) - len(new)
            outcome = Outcome(number, verdict, unit, len(new), unchanged, months, overruled)
            change.summary = _summary(outcome, ruling.subject, ruling.reason, "analyst")
    return outcome


def undo(
    workspace: Workspace, decision_id: int, reason: str = "", *, overrule: Overrule = True
) -> str:
    """Append an undo, so that what held before the decision holds again. Says what was done.

    What later decisions cover stays as they left it. With `overrule=False`, another person's
    decision is not undone: this raises AlreadyDecided.
    """
    workspace.require("undo")
    with workspace.turn("decisions"):
        snapshot = workspace.read()
        stored = snapshot.frame("FROM decisions WHERE decision_id = $id", id=decision_id)
        if stored.empty:
            raise BotsieveError(f"There is no decision {decision_id}.")
        if stored["verdict"][0] == "undo":
            raise BotsieveError(f"Entry {decision_id} is itself an undo. Decide again instead.")
        [entry] = history(workspace, decision_id=decision_id).fillna("").to_dict("records")
        if entry["undone_by"]:
            raise AlreadyDecided(f"{entry['undone_by']} has already undone decision {decision_id}.")
        check_overruling(snapshot, stored, actor=workspace.actor, verdict="undo", overrule=overrule)
        what = ", in ".join(filter(None, [entry["subject"], entry["months"]]))
        done = f"Undid decision {decision_id} by {entry['decided_by']}" + f" ({what})" * bool(what)
        rest = _left_as_decided_later(entry)
        with workspace.write("undo") as change:
            why, subject = reason.strip() or "Undone", entry["subject"] or None
            _append(change, verdict="undo", undoes=decision_id, reason=why, subject=subject)
            change.summary = done + f": {why}" * bool(reason.strip()) + f".{rest}" * bool(rest)
    return f"{done}.{rest}"


def _left_as_decided_later(entry: dict[Any, Any]) -> str:
    """The part of a row of `history` that its undo does not reach."""
    if not (later := entry["decided_later"]):
        return ""
    size, unit = (entry["weeks"], "week") if entry["weeks"] else (entry["own_clicks"], "click")
    why = f"overruled by {entry['overruled_by']}" if entry["overruled"] else "decided again"
    if later == size:
        return f" That changes nothing now: it was {why}."
    return f" That changes only {size - later:,} of its {counted(size, unit)}: the rest were {why}."


def _check(verdict: str, reason: str, kind: str | None) -> None:
    if verdict not in DONE:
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


def _settled(earlier: pd.DataFrame, verdict: Verdict, method: Method) -> pd.DataFrame:
    """The verdicts that stay. Only an analyst overrules, or puts a name to an automatic one."""
    if method != "analyst":
        return earlier
    return earlier[(earlier["verdict"] == verdict) & (earlier["method"] != "automatic")]


def _stage(
    workspace: Workspace, snapshot: Snapshot, rows: pd.DataFrame
) -> tuple[list[Part], list[Part]]:
    """For each month of these rows, a file with them; and the files that those have taken in."""
    months = [m for (m,) in snapshot.rows("SELECT DISTINCT month_of(time) FROM new", new=rows)]
    added, replaced = [], []
    for month in months:
        within = "FROM new WHERE time >= $start AND time < $end"
        new = snapshot.arrow(within, new=rows, **snapshot.period(month).bounds)
        stored = [part for part in snapshot.parts("decided_clicks") if part.month == month]
        if taken := _worth_joining(stored, len(new)):
            joined = (
                "FROM read_parquet($files, hive_partitioning = false) UNION ALL BY NAME FROM new"
            )
            new = snapshot.arrow(
                joined, new=new, files=[str(snapshot.root / p.path) for p in taken]
            )
        added.append(workspace.stage("decided_clicks", month, new))
        replaced += taken
    return added, replaced


def _worth_joining(parts: list[Part], rows: int) -> list[Part]:
    """Those that are not much longer than what is written anyway.

    Each file that stays is over twice the next, so a month has a dozen at most, and a small
    decision never rewrites a large one.
    """
    taken = []
    for part in sorted(parts, key=lambda part: part.rows):
        if part.rows > 2 * rows:
            break
        taken.append(part)
        rows += part.rows
    return taken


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
    what = f"{subject}, in" if subject else "In"
    return f"{how}{outcome} {what} {', '.join(outcome.months)}: {reason.strip()}"
