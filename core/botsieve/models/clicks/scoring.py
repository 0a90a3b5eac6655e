"""Score the clicks of each month that is due, and store their scores and flags."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.causes import spikes
from botsieve.causes.cause import Traffic
from botsieve.causes.rises.rise import rises_tag
from botsieve.clicks.features import MARGIN
from botsieve.clicks.habits import HISTORY
from botsieve.errors import BotsieveError
from botsieve.models.cards import Model, ModelCard
from botsieve.models.clicks.flagging import (
    flags_of,
    found_after_scoring,
    found_before_scoring,
    traffic_of,
)
from botsieve.models.clicks.predicting import Predict, Prediction, predict
from botsieve.models.clicks.staleness import ScoringInputs, stale_months
from botsieve.models.registry import active_card, load_model
from botsieve.orders.settings import OrderSettings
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


class _Search(NamedTuple):
    """For what rules and spikes find in a month. It runs beside the scoring."""

    traffic: Traffic
    found: Future[pd.DataFrame]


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
        done: dict[str, tuple[int, int]] = {}
        with ThreadPoolExecutor(1) as thread:

            def begun(month: str) -> _Search:
                traffic = traffic_of(_in_reach(workspace.read(), month), month, model.card)
                return _Search(traffic, thread.submit(found_before_scoring, traffic))

            # The search leaves a core idle much of the time, so the next month's is begun early.
            for search, _ in pairwise(chain(map(begun, due), [None])):
                assert search
                step = portion(progress, len(done) / len(due), (len(done) + 1) / len(due))
                counts = _score(workspace, model, search, bool(month), predictor, step)
                done[search.traffic.month] = counts
    return Scored(model.card, done)


def _in_reach(snapshot: Snapshot, month: str) -> Snapshot:
    """With all the logs that the features, the rules and the search for spikes read."""
    after = spikes.LOOKAHEAD + snapshot.settings(OrderSettings).window
    return snapshot.near(snapshot.period(month).widened(max(spikes.HISTORY, HISTORY), after))


def _score(
    workspace: Workspace,
    model: Model,
    search: _Search,
    afresh: bool,
    predictor: Predict,
    progress: Progress,
) -> tuple[int, int]:
    snapshot, month, card = search.traffic.snapshot, search.traffic.month, model.card
    progress(0, f"Looking for spikes in {month}")
    inputs, period = ScoringInputs.today(snapshot, card, month), snapshot.period(month)
    outdated = inputs.outdated(None if afresh else ScoringInputs.stored(snapshot, month), period)
    rescored = Prediction.joined([])
    if outdated.start < outdated.end:
        scoring = portion(progress, 0.25, 0.95)
        rescored = predictor(
            snapshot,
            model,
            outdated,
            lambda: search.found.result()["click_id"],
            lambda share, _: scoring(share, f"Scoring the clicks of {month}"),
        )
    scores = _spliced(snapshot, "click_scores", period, outdated, rescored.scores)
    scores = snapshot.arrow(
        "SELECT *, $model AS model_id, time + $margin >= $newest AS provisional FROM scores",
        scores=scores,
        model=card.model_id,
        margin=MARGIN,
        newest=(snapshot.span("clicks") or period).end,
    )
    found = pd.concat([search.found.result(), found_after_scoring(snapshot, month, card, scores)])
    flags = flags_of(snapshot, period, scores, found, card.threshold)
    needed = rescored.values.filter(pc.is_in(rescored.values["click_id"], flags["click_id"]))
    values = _spliced(snapshot, "click_values", period, outdated, needed)
    made = {"click_scores": scores, "click_flags": flags, "click_values": values}
    tags = dict.fromkeys(made, inputs.model_dump_json())
    tags["click_flags"] = rises_tag(spikes.rises_in(search.traffic))
    parts = [workspace.stage(table, month, rows, tags[table]) for table, rows in made.items()]
    flagged = len(flags["click_id"].unique())
    with workspace.write("score clicks") as change:
        older = [part for table in _TABLES for part in change.parts(table) if part.month == month]
        change.list_parts(parts, replacing=older)
        change.summary = f"Scored {month} with {card.model_id}: {counted(flagged, 'click')} flagged"
    return len(scores), flagged


def _spliced(
    snapshot: Snapshot, table: str, month: Period, outdated: Period, rescored: pa.Table
) -> pa.Table:
    """The table's rows of the month, with rescored ones in place of the outdated stretch."""
    before, after = (
        snapshot.arrow(
            f"SELECT {', '.join(rescored.column_names)} FROM {table} "
            "WHERE time >= $start AND time < $end",
            **kept.bounds,
        ).cast(rescored.schema)
        if kept.start < kept.end
        else rescored[:0]
        for kept in (Period(month.start, outdated.start), Period(outdated.end, month.end))
    )
    return pa.concat_tables([before, rescored, after])
