"""The one check before a decision or an undo reverses what somebody else decided."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import pandas as pd

from botsieve.errors import BotsieveError
from botsieve.wording import counted
from botsieve.workspace import Snapshot
from botsieve.workspace.period import local_time

Overrule = bool | Collection[int]
"""Which of other people's decisions may be reversed: all, none, or those with these ids."""

DONE = {"spam": "confirmed", "ham": "cleared"}
_MOST_NAMED = 3


class AlreadyDecided(BotsieveError):
    """Somebody decided the same thing first, in the decisions `by`. Nothing was recorded."""

    def __init__(self, *message: object, by: Collection[int] = ()) -> None:
        super().__init__(*message)
        self.by = frozenset(by)


@dataclass(frozen=True)
class Overruled:
    """Another person's decision, and how many of its clicks or weeks were reversed."""

    decision_id: int
    decided_by: str
    reason: str
    count: int


def check_overruling(
    snapshot: Snapshot,
    earlier: pd.DataFrame,
    *,
    actor: str,
    verdict: str,
    overrule: Overrule,
    seen: int | None = None,
) -> tuple[Overruled, ...]:
    """Say whom `verdict` overrules, or raise AlreadyDecided where it may not.

    `earlier` are the rows of `click_verdicts` or `user_verdicts` that it would replace, or for an
    undo the row of `decisions`. An automatic confirmation is nobody's, and a standing one is its
    maker's. Whatever was decided after `seen` stops it too: the actor has not looked at that.
    """
    others = (earlier["decided_by"] != actor) & (earlier["method"] != "automatic")
    reverses = others & (earlier["verdict"] != verdict)
    allowed = overrule if isinstance(overrule, bool) else earlier["decision_id"].isin([*overrule])
    stops = reverses & ~pd.Series(allowed, earlier.index)
    if seen is not None:
        stops |= earlier["decision_id"] > seen
    if stops.any():
        # All who would be overruled are named at once, so that one more press is enough.
        decisions = _by_decision(earlier[stops | reverses])
        unit = "click" if "click_id" in earlier else "week" if "period_start" in earlier else ""
        told = [_told(snapshot, each, unit) for each in decisions[:_MOST_NAMED]]
        if rest := decisions[_MOST_NAMED:]:
            names = ", ".join(sorted({each["decided_by"] for each in rest}))
            told.append(f"So did {names}, in {counted(len(rest), 'more decision')}.")
        told.append(f"Your {'undo' if verdict == 'undo' else 'decision'} was not recorded.")
        raise AlreadyDecided(" ".join(told), by=[each["decision_id"] for each in decisions])
    return tuple(
        Overruled(each["decision_id"], each["decided_by"], each["reason"], each["count"])
        for each in _by_decision(earlier[reverses])
    )


def _by_decision(verdicts: pd.DataFrame) -> list[dict[Any, Any]]:
    counts = verdicts["decision_id"].map(verdicts["decision_id"].value_counts())
    decisions = verdicts.assign(count=counts).drop_duplicates("decision_id")
    return decisions.sort_values("decision_id").to_dict("records")


def _told(snapshot: Snapshot, decision: dict[Any, Any], unit: str) -> str:
    when = local_time(decision["decided_at"].to_pydatetime(), snapshot.site.time_zone)
    size = f", on {counted(decision['count'], unit)}" if unit else ""
    return (
        f"{decision['decided_by']} {DONE[decision['verdict']]} this first, at {when:%H:%M} on "
        f"{when:%Y-%m-%d}: “{decision['reason']}” (decision {decision['decision_id']}{size})."
    )
