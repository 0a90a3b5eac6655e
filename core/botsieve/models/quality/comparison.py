"""Models side by side, on the same labelled days that none of them has seen."""

import math
from collections.abc import Sequence
from datetime import date, datetime, timedelta

import pandas as pd
from pydantic import BaseModel

from botsieve.errors import BotsieveError
from botsieve.models.cards import MEASURED_ON, LabelOrigin, ModelCard, Subject
from botsieve.models.examples import TooFewLabels
from botsieve.models.quality.evaluation import METRICS, Curves, Slice, curves, random_split, slices
from botsieve.models.quality.metrics import Figures
from botsieve.models.quality.subjects import SUBJECTS
from botsieve.models.registry import active_card, find_card, load_model, model_cards, starter_card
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
        raise BotsieveError(_nothing_to_judge_on(workspace, cards))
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


def models_to_compare(workspace: Workspace, subject: Subject) -> set[str]:
    """The newest model, and the rivals that it last had, or else the active one."""
    newest, last = model_cards(workspace, subject)[0].model_id, last_comparison(workspace, subject)
    compared = {model.model_id for model in last.models} if last else set()
    return compared if newest in compared else {newest, active_card(workspace, subject).model_id}


@job("train")
def retrain(workspace: Workspace, subject: Subject, *, progress: Progress = silent) -> Comparison:
    """Train as the active model was, on today's labels, and compare the two. Activates nothing.

    The last quarter of the labelled days that the active model has not seen is kept for the test.
    """
    active = active_card(workspace, subject)
    plan = Plan.of(active)
    days = _labelled_days(workspace, plan, _after([active]))
    if len(days) < 2:
        raise BotsieveError(
            "There is too little that the active model has not learned from: retraining needs "
            "labels on at least two later days (for users, weeks). Decide cases or close a month."
        )
    until = _before_last_quarter(days, subject)
    card = train(workspace, plan, until=until, activate=None, progress=portion(progress, 0, 0.7))
    return compare_models(
        workspace,
        [card.model_id, active.model_id],
        with_random_split=False,
        progress=portion(progress, 0.7, 1),
    )


@job("train")
def train_and_compare(
    workspace: Workspace, plan: Plan, *, until: date | None = None, progress: Progress = silent
) -> str:
    """Train on the days before `until`, and judge the model on the later ones beside a rival.

    By default the last quarter of the labelled days is kept aside: of those that are new to the
    active model, if any are. That model is the rival, or the starter where it has seen them all.
    """
    workspace.require("train")
    active, training = active_card(workspace, plan.subject), portion(progress, 0, 0.7)
    unseen = _labelled_days(workspace, plan, _after([active]))
    days = unseen or _labelled_days(workspace, plan, ALWAYS)
    try:
        end = until or (_before_last_quarter(days, plan.subject) if days else None)
        card = train(workspace, plan, until=end, progress=training)
    except TooFewLabels:
        if until:
            raise
        card = train(workspace, plan, progress=training)
        return f"{card}\nThe labels are too few to keep later days aside, so nothing was compared."
    if not _labelled_days(workspace, plan, _after([card])):
        return f"{card}\nNo later day has labels, so nothing was compared."
    rival = active if unseen else starter_card(plan.subject)
    comparison = compare_models(
        workspace,
        [card.model_id, rival.model_id],
        with_random_split=False,
        progress=portion(progress, 0.7, 1),
    )
    instead = f" The rival is the starter, as {active.model_id} has learned from those days."
    return f"{card}\n{comparison}{instead * (not unseen)}"


def _labelled_days(workspace: Workspace, plan: Plan, period: Period) -> list[date]:
    """For users, the Mondays."""
    times = SUBJECTS[plan.subject].labelled_times(workspace.read(), period, plan.labels)
    return sorted({_day(workspace, time) for time in times})


def _before_last_quarter(days: Sequence[date], subject: Subject) -> date:
    gap = timedelta(days=math.ceil(SUBJECTS[subject].gap / timedelta(days=1)))
    return days[len(days) * 3 // 4] - gap


def _nothing_to_judge_on(workspace: Workspace, cards: Sequence[ModelCard]) -> str:
    latest = max(cards, key=lambda card: _learned_from(card).end)
    if latest.starter:
        return "Models are judged by labels, and there are none. Import some, or decide cases."
    return (
        f"The model {latest.model_id} learned from the days up to {_last_day(workspace, latest)}. "
        "A model is judged on later days, and no such day has labels. Leave that model out, "
        "review a later month, or train one that keeps the last days aside."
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
    until = _last_day(workspace, card) + timedelta(days=1)
    return random_split(*examples_and_recipe(workspace.read(), plan, until))


def _last_day(workspace: Workspace, card: ModelCard) -> date:
    return _day(workspace, _learned_from(card).end - timedelta(microseconds=1))


def _day(workspace: Workspace, time: datetime) -> date:
    return local_time(time, workspace.read().site.time_zone).date()


def _with_interval(part: Slice, metric: str) -> str:
    if (value := getattr(part.figures, metric)) is None or not part.figures.positives:
        return "–"
    interval = part.intervals.get(metric)
    return f"{value:.3f}" + (f" ({interval[0]:.2f}–{interval[1]:.2f})" if interval else "")
