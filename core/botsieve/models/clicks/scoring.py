"""Score a month's clicks, and flag those that the model, a rule or a spike points at."""

import hashlib
import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from botsieve.clicks import spikes
from botsieve.clicks.features import MARGIN, features_of, with_context
from botsieve.clicks.log import load_log
from botsieve.clicks.rules import rule_flags
from botsieve.errors import BotsieveError
from botsieve.models.cards import Model, ModelCard
from botsieve.models.registry import active_card, load_model
from botsieve.progress import Progress, portion, silent
from botsieve.workspace import Part, Snapshot, Workspace

_SETTINGS_THAT_COUNT = ["site", "rules", "spikes"]


@dataclass(frozen=True)
class Scored:
    card: ModelCard
    months: dict[str, tuple[int, int]]
    """Clicks scored and clicks flagged."""

    def __str__(self) -> str:
        lines = [
            f"{month}: {clicks:,} clicks scored, {flagged:,} flagged."
            for month, (clicks, flagged) in self.months.items()
        ]
        if lines and self.card.starter:
            lines.append(
                "The starter model has seen only simulated data: check its flags with care."
            )
        return "\n".join(lines) or "The clicks' scores are up to date."


def score_clicks(
    workspace: Workspace, month: str | None = None, *, progress: Progress = silent
) -> Scored:
    """Score one month, or every month that is stale, with the active model."""
    with workspace.turn("score clicks"):
        known = workspace.read().months("clicks")
        if not known or (month and month not in known):
            workspace.read().period(month)  # a misspelt month is the likelier cause
            raise BotsieveError(f"There are no clicks{f' in {month}' if month else ''} to score.")
        months = [month] if month else stale_months(workspace)
        model = load_model(workspace, active_card(workspace, "clicks").model_id)
        steps = [
            portion(progress, n / len(months), (n + 1) / len(months)) for n in range(len(months))
        ]
        done = {m: _score_month(workspace, model, m, s) for m, s in zip(months, steps, strict=True)}
    return Scored(model.card, done)


def stale_months(workspace: Workspace) -> list[str]:
    """The months not yet scored with today's model, settings and neighbouring clicks."""
    snapshot, card = workspace.read(), active_card(workspace, "clicks")
    scored = {part.month: json.loads(part.tag)["basis"] for part in snapshot.parts("click_scores")}
    return [m for m in snapshot.months("clicks") if scored.get(m) != _basis(snapshot, card, m)]


def last_import_scored(snapshot: Snapshot, month: str) -> int | None:
    """The newest import that the month's scores have seen."""
    parts = _parts_of(snapshot, "click_scores", month)
    return json.loads(parts[0].tag)["last_import"] if parts else None


def _score_month(
    workspace: Workspace, model: Model, month: str, progress: Progress
) -> tuple[int, int]:
    snapshot = workspace.read()
    progress(0, f"Scoring the clicks of {month}")
    scores = _model_scores(snapshot, model, month, portion(progress, 0, 0.7))
    progress(0.7, f"Looking for spikes in {month}")
    flags = _flags(snapshot, month, scores, model.card)
    last_import = snapshot.value("SELECT max(import_id) FROM live_imports")
    tag = json.dumps({"basis": _basis(snapshot, model.card, month), "last_import": last_import})
    made = {"click_scores": scores, "click_flags": flags}
    parts = [workspace.stage(table, month, rows, tag) for table, rows in made.items()]
    flagged = len(flags["click_id"].unique())
    with workspace.write("score clicks") as change:
        older = [part for table in made for part in change.parts(table) if part.month == month]
        change.list_parts(parts, replacing=older)
        change.summary = f"Scored {month} with {model.card.model_id}: {flagged:,} clicks flagged"
    return len(scores), flagged


def _model_scores(snapshot: Snapshot, model: Model, month: str, progress: Progress) -> pa.Table:
    log = load_log(snapshot, with_context(snapshot.period(month)))
    rows = log.rows_in(snapshot.period(month))
    score = np.empty(len(rows), np.float32)
    for block, features in features_of(log, rows):
        score[block - rows[0]] = model.score(features)
        progress((block[-1] - rows[0]) / len(rows), f"Scoring the clicks of {month}")
    return snapshot.arrow(
        """
        SELECT *, $model AS model_id,
            time + $margin > (SELECT max(last_time) FROM parts WHERE table_name = 'clicks')
                AS provisional
        FROM scored
        """,
        scored=log.clicks(rows).append_column("score", [score]),
        model=model.card.model_id,
        margin=MARGIN,
    )


def _flags(snapshot: Snapshot, month: str, scores: pa.Table, card: ModelCard) -> pa.Table:
    agents = card.labels != "declared"
    found = pd.concat(
        [finder(snapshot, month, agents=agents) for finder in (rule_flags, spikes.spike_flags)]
    )
    return snapshot.arrow(
        """
        WITH causes AS (
            SELECT click_id, 'model' AS cause FROM scores WHERE score >= $threshold
            UNION ALL BY NAME
            FROM found
        )
        SELECT * EXCLUDE (scores.time)
        FROM causes JOIN scores USING (click_id) JOIN clicks USING (click_id)
        WHERE clicks.time >= $start AND clicks.time < $end
        ORDER BY clicks.time, click_id, cause
        """,
        scores=scores,
        found=found[["click_id", "cause", "finding_id", "evidence"]].astype("string"),
        threshold=card.threshold,
        **snapshot.period(month).bounds,
    )


def _basis(snapshot: Snapshot, card: ModelCard, month: str) -> str:
    """A digest of all that a month's scores and flags depend on."""
    period = snapshot.period(month)
    seen = with_context(period), period.widened(spikes.HISTORY, spikes.LOOKAHEAD)
    files = sorted({part.path for reach in seen for part in snapshot.parts("clicks", reach)})
    span = snapshot.span("clicks")
    final = span is not None and span.end > period.end + MARGIN
    settings = snapshot.rows(
        "FROM settings WHERE list_contains($sections, section) ORDER BY section",
        sections=_SETTINGS_THAT_COUNT,
    )
    inputs = json.dumps([card.model_id, card.threshold, files, final, settings])
    return hashlib.sha256(inputs.encode()).hexdigest()


def _parts_of(snapshot: Snapshot, table: str, month: str) -> list[Part]:
    return [part for part in snapshot.parts(table) if part.month == month]
