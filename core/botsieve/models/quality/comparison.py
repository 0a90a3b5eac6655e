"""Models side by side, on the same labelled days that none of them has seen."""

import math
from collections.abc import Sequence
from datetime import date, datetime, timedelta

import pandas as pd
from pydantic import BaseModel

from botsieve.errors import BotsieveError
from botsieve.models.cards import MEASURED_ON, LabelOrigin, ModelCard, Subject
from botsieve.models.quality.evaluation import METRICS, Curves, Slice, curves, random_split, slices
from botsieve.models.quality.metrics import Figures
from botsieve.models.quality.subjects import SUBJECTS
from botsieve.models.registry import active_card, find_card, load_model
from botsieve.models.training import Plan, examples_and_recipe, train
from botsieve.progress import Progress, portion, silent
from botsieve.workspace import Period, Workspace
from botsieve.workspace.jobs import job
from botsieve.workspace.period import ALWAYS, local_time

RANDOM_SPLIT = "Random split (flattering)"


class Evaluation(BaseModel, frozen=True):
    model_id: str
    algorithm: str
    slices: list[Slice]
    curves: Curves
    random_split: Figures | None


class Comparison(BaseModel, frozen=True):
    first_day: date
    last_day: date
    measured_on: str
    models: list[Evaluation]

    def table(self) -> pd.DataFrame:
        """A row for each model and slice, with every figure and its interval as text."""
        rows = []
        for model in self.models:
            parts = list(model.slices)
            if model.random_split:
                parts.append(Slice(name=RANDOM_SPLIT, figures=model.random_split, intervals={}))
            rows += [
                {"Model": f"{model.model_id} ({model.algorithm})", "On": part.name}
                | {"Rows": part.figures.rows, "Spam": part.figures.positives}
                | {title: _with_interval(part, metric) for metric, title in METRICS.items()}
                for part in parts
            ]
        return pd.DataFrame(rows)

    def __str__(self) -> str:
        return f"Compared on {self.first_day} to {self.last_day}, by {self.measured_on}."


@job("compare models")
def compare_models(
    workspace: Workspace,
    model_ids: Sequence[str],
    *,
    labels: LabelOrigin | None = None,
    with_random_split: bool = True,
    progress: Progress = silent,
) -> Comparison:
    """Measure the models, and keep the result for the Models page.

    `labels` defaults to those that the first model of the site's own learned from.
    """
    workspace.require("compare models")
    snapshot = workspace.read()
    cards = [find_card(workspace, model_id) for model_id in dict.fromkeys(model_ids)]
    if len({card.subject for card in cards}) != 1:
        raise BotsieveError("Name one or more models, all for clicks or all for users.")
    subject = cards[0].subject
    labels = labels or next((card.labels for card in cards if not card.starter), "stored")
    progress(0, "Reading the later days")
    if not SUBJECTS[subject].labelled_times(snapshot, _after(cards), labels):
        raise BotsieveError(
            "A model is judged on days later than those it learned from, and no such day has "
            "labels. Review a later month, or train with an earlier last day."
        )
    models = [load_model(workspace, card.model_id) for card in cards]
    rows, scores = SUBJECTS[subject].scored(snapshot, models, _after(cards), labels)
    evaluations = []
    for number, (card, score) in enumerate(zip(cards, scores, strict=True)):
        progress((number + 1) / (len(cards) + 1), f"Measuring {card.model_id}")
        known = SUBJECTS[subject].sources(snapshot, _learned_from(card))
        scored = rows.assign(
            score=score,
            flagged=score >= card.threshold,
            unseen=~rows["source"].astype(object).isin(known),
        )
        evaluations.append(
            Evaluation(
                model_id=card.model_id,
                algorithm=card.algorithm,
                slices=slices(scored),
                curves=curves(scored),
                random_split=_random_split(workspace, card) if with_random_split else None,
            )
        )
    comparison = Comparison(
        first_day=_day(workspace, rows["time"].min()),
        last_day=_day(workspace, rows["time"].max()),
        measured_on=MEASURED_ON["simulated" if snapshot.simulated else labels],
        models=evaluations,
    )
    with workspace.write("compare models") as change:
        change.execute("DELETE FROM comparisons WHERE subject = $subject", subject=subject)
        change.insert("comparisons", subject=subject, comparison=comparison.model_dump_json())
        change.summary = f"Compared {', '.join(card.model_id for card in cards)}"
    return comparison


def last_comparison(workspace: Workspace, subject: Subject) -> Comparison | None:
    query = "SELECT comparison FROM comparisons WHERE subject = $subject"
    stored = workspace.read().value(query, subject=subject)
    return Comparison.model_validate_json(stored) if stored else None


@job("train")
def retrain(workspace: Workspace, subject: Subject, *, progress: Progress = silent) -> Comparison:
    """Train as the active model was, on today's labels, and compare the two. Activates nothing.

    The last quarter of the labelled days that the active model has not seen is kept for the test.
    """
    active = active_card(workspace, subject)
    plan = Plan.of(active)
    newer = SUBJECTS[subject].labelled_times(workspace.read(), _after([active]), plan.labels)
    days = sorted({_day(workspace, time) for time in newer})
    if len(days) < 2:
        raise BotsieveError(
            "There is too little that the active model has not learned from: retraining needs "
            "labels on at least two later days (for users, weeks). Decide cases or close a month."
        )
    gap = timedelta(days=math.ceil(SUBJECTS[subject].gap / timedelta(days=1)))
    until = days[len(days) * 3 // 4] - gap
    card = train(workspace, plan, until=until, activate=None, progress=portion(progress, 0, 0.7))
    return compare_models(
        workspace,
        [card.model_id, active.model_id],
        with_random_split=False,
        progress=portion(progress, 0.7, 1),
    )


def _after(cards: Sequence[ModelCard]) -> Period:
    gap = SUBJECTS[cards[0].subject].gap
    ends = [_learned_from(card).end + gap for card in cards if not card.starter]
    return Period(max(ends, default=ALWAYS.start), ALWAYS.end)


def _learned_from(card: ModelCard) -> Period:
    if card.starter:
        return Period(ALWAYS.start, ALWAYS.start)
    return Period(card.first_time, card.last_time + SUBJECTS[card.subject].row_length)


def _random_split(workspace: Workspace, card: ModelCard) -> Figures | None:
    plan = Plan.of(card)
    if card.starter or plan.reads_sequences:
        return None
    until = _day(workspace, _learned_from(card).end - timedelta(microseconds=1)) + timedelta(days=1)
    return random_split(*examples_and_recipe(workspace.read(), plan, until))


def _day(workspace: Workspace, time: datetime) -> date:
    return local_time(time, workspace.read().site.time_zone).date()


def _with_interval(part: Slice, metric: str) -> str:
    if (value := getattr(part.figures, metric)) is None or not part.figures.positives:
        return "–"
    interval = part.intervals.get(metric)
    return f"{value:.3f}" + (f" ({interval[0]:.2f}–{interval[1]:.2f})" if interval else "")
