"""Score a month's clicks, and flag those that the model, a rule or a spike points at."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from botsieve.clicks.features import MARGIN
from botsieve.clicks.rules import rule_flags
from botsieve.clicks.settings import SpikeSettings
from botsieve.clicks.spikes import spike_flags
from botsieve.errors import BotsieveError
from botsieve.models.cards import Model, ModelCard
from botsieve.models.clicks.basis import Basis, stale_months
from botsieve.models.clicks.predicting import Predict, Prediction, predict
from botsieve.models.clicks.rotation import rotation_flags
from botsieve.models.registry import active_card, load_model
from botsieve.progress import Progress, portion, silent
from botsieve.wording import counted
from botsieve.workspace import Period, Snapshot, Workspace

_TABLES = ("click_scores", "click_flags", "click_values")


@dataclass(frozen=True)
class Scored:
    card: ModelCard
    months: dict[str, tuple[int, int]]
    """Clicks scored and clicks flagged."""

    def __str__(self) -> str:
        lines = [
            f"{month}: {counted(clicks, 'click')} scored, {flagged:,} flagged."
            for month, (clicks, flagged) in self.months.items()
        ]
        if lines and self.card.starter:
            lines.append(
                "The starter model has seen only simulated data: check its flags with care."
            )
        return "\n".join(lines) or "The clicks' scores are up to date."


def score_clicks(
    workspace: Workspace,
    month: str | None = None,
    *,
    predictor: Predict = predict,
    progress: Progress = silent,
) -> Scored:
    """Score one month afresh, or else what is out of date in any month, with the active model."""
    workspace.require("score clicks")
    with workspace.turn("score clicks"):
        known = workspace.read().months("clicks")
        if not known or (month and month not in known):
            workspace.read().period(month)  # a misspelt month is the likelier cause
            raise BotsieveError(f"There are no clicks{f' in {month}' if month else ''} to score.")
        due = [month] if month else stale_months(workspace)
        model = load_model(workspace, active_card(workspace, "clicks").model_id)
        done = {}
        with ThreadPoolExecutor(1) as thread:
            # The search leaves a core idle much of the time, so it runs a month ahead.
            searches = (thread.submit(_search, workspace, each, model.card) for each in due)
            ahead = next(searches, None)
            while ahead:
                step = portion(progress, len(done) / len(due), (len(done) + 1) / len(due))
                step(0, f"Looking for spikes in {due[len(done)]}")
                search, ahead = ahead.result(), next(searches, None)
                done[search.month] = _score(workspace, model, search, bool(month), predictor, step)
    return Scored(model.card, done)


class _Search(NamedTuple):
    snapshot: Snapshot
    month: str
    found: pd.DataFrame


def _search(workspace: Workspace, month: str, card: ModelCard) -> _Search:
    snapshot = workspace.read()
    return _Search(snapshot, month, suspicions(snapshot, month, card))


def _score(
    workspace: Workspace,
    model: Model,
    search: _Search,
    afresh: bool,
    predictor: Predict,
    progress: Progress,
) -> tuple[int, int]:
    (snapshot, month, found), card = search, model.card
    basis, period = Basis.today(snapshot, card, month), snapshot.period(month)
    outdated = basis.outdated(None if afresh else Basis.stored(snapshot, month), period)
    fresh = Prediction.joined([])
    if outdated.start < outdated.end:
        scoring = portion(progress, 0.25, 0.95)
        fresh = predictor(
            snapshot,
            model,
            outdated,
            found["click_id"],
            lambda share, _: scoring(share, f"Scoring the clicks of {month}"),
        )
    scores = _spliced(snapshot, "click_scores", period, outdated, fresh.scores)
    scores = snapshot.arrow(
        "SELECT *, $model AS model_id, time + $margin >= $newest AS provisional FROM scores",
        scores=scores,
        model=card.model_id,
        margin=MARGIN,
        newest=(snapshot.span("clicks") or period).end,
    )
    if snapshot.settings(SpikeSettings).rotating_subnets:
        found = pd.concat([found, rotation_flags(snapshot, period, scores, card.threshold)])
    flags = flags_of(snapshot, period, scores, found, card.threshold)
    values = _spliced(snapshot, "click_values", period, outdated, fresh.values)
    made = {"click_scores": scores, "click_flags": flags, "click_values": values}
    tag = basis.model_dump_json()
    parts = [workspace.stage(table, month, rows, tag) for table, rows in made.items()]
    flagged = len(flags["click_id"].unique())
    with workspace.write("score clicks") as change:
        older = [part for table in _TABLES for part in change.parts(table) if part.month == month]
        change.list_parts(parts, replacing=older)
        change.summary = f"Scored {month} with {card.model_id}: {counted(flagged, 'click')} flagged"
    return len(scores), flagged


def _spliced(
    snapshot: Snapshot, table: str, month: Period, outdated: Period, fresh: pa.Table
) -> pa.Table:
    """The table's rows of the month, with fresh ones in place of the outdated stretch."""
    before, after = (
        snapshot.arrow(
            f"SELECT {', '.join(fresh.column_names)} FROM {table} "
            "WHERE time >= $start AND time < $end",
            **kept.bounds,
        ).cast(fresh.schema)
        for kept in (Period(month.start, outdated.start), Period(outdated.end, month.end))
    )
    return pa.concat_tables([before, fresh, after])


def suspicions(snapshot: Snapshot, month: str, card: ModelCard) -> pd.DataFrame:
    """What rules and spikes find in the month, whatever the model's scores."""
    agents = card.labels != "declared"
    with ThreadPoolExecutor(1) as thread:
        rules = thread.submit(rule_flags, snapshot, month, agents=agents)
        spikes = spike_flags(snapshot, month, agents=agents)
    return pd.concat([rules.result(), spikes])


def flags_of(
    snapshot: Snapshot, month: Period, scores: pa.Table, found: pd.DataFrame, threshold: float
) -> pa.Table:
    copied = sorted(snapshot.columns("click_flags").keys() & snapshot.columns("clicks"))
    return snapshot.arrow(
        f"""
        WITH causes AS MATERIALIZED (
            SELECT click_id, 'model' AS cause FROM scores WHERE score >= $threshold
            UNION ALL BY NAME
            FROM found
        ),
        scored AS MATERIALIZED (FROM scores SEMI JOIN causes USING (click_id)),
        suspects AS MATERIALIZED (
            SELECT {", ".join(copied)} FROM clicks SEMI JOIN causes USING (click_id)
            WHERE time >= $start AND time < $end
        )
        FROM causes JOIN scored USING (click_id) JOIN suspects USING (click_id, time)
        ORDER BY time, click_id, cause
        """,
        scores=scores,
        found=found[["click_id", "cause", "finding_id", "evidence"]].astype("string"),
        threshold=threshold,
        **month.bounds,
    )
