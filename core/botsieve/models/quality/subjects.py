"""What comparing, drift and importance need to know of clicks and of users, in one shape."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from botsieve.clicks import wording
from botsieve.clicks.features import MARGIN, features_of, with_context
from botsieve.clicks.log import load_log
from botsieve.errors import BotsieveError
from botsieve.models.cards import LabelOrigin, Model, ModelCard, Subject
from botsieve.models.clicks.examples import click_examples, labelled_hours
from botsieve.models.quality.metrics import Floats
from botsieve.models.users import sentences
from botsieve.models.users.scoring import week_scores
from botsieve.models.users.training import Labels, week_labels
from botsieve.users.features import week_features
from botsieve.users.measures.visits import Vocabulary
from botsieve.users.weeks import WEEK, week_period, weeks_with_requests
from botsieve.workspace import Period, Snapshot
from botsieve.workspace.period import local_time

Scored = tuple[pd.DataFrame, list[Floats]]
"""Labelled rows (`time`, `month`, `source`, `label`, `weight`), and each model's scores of them."""


@dataclass(frozen=True)
class Kind:
    table: str
    source: str
    """The column that says whose a row is."""
    row_length: timedelta
    """How long after its time a row ends."""
    gap: timedelta
    """From the end of the last row learned from to the first that is fair to test on."""
    topic_of: Callable[[str], str]
    describe: Callable[[str, float, float | None], str]
    labelled_times: Callable[[Snapshot, Period, LabelOrigin], list[datetime]]
    scored: Callable[[Snapshot, Sequence[Model], Period, LabelOrigin], Scored]
    sample: Callable[[Snapshot, ModelCard, Period, int], pd.DataFrame]
    """The features of at most so many rows, drawn at random."""

    def sources(self, snapshot: Snapshot, period: Period) -> "pd.Series[str]":
        return snapshot.frame(
            f"SELECT DISTINCT {self.source} FROM {self.table} WHERE time >= $start AND time < $end",
            **period.bounds,
        )[self.source]


def _scored_clicks(
    snapshot: Snapshot, models: Sequence[Model], period: Period, labels: LabelOrigin
) -> Scored:
    examples = click_examples(snapshot, period, labels)
    return examples.rows, [model.score(examples.features) for model in models]


def _sample_of_clicks(snapshot: Snapshot, _: ModelCard, period: Period, most: int) -> pd.DataFrame:
    log = load_log(snapshot, with_context(period))
    rows = log.rows_in(period)
    drawn = np.random.default_rng(0).choice(rows, min(most, len(rows)), replace=False)
    return pd.concat([part for _, part in features_of(log, np.sort(drawn))], ignore_index=True)


def _weeks(snapshot: Snapshot) -> list[Period]:
    return [week_period(day, snapshot.site.time_zone) for day in weeks_with_requests(snapshot)]


def _labelled_weeks(
    snapshot: Snapshot, period: Period, labels: LabelOrigin
) -> dict[Period, "pd.Series[bool]"]:
    # A week with a change of the clocks is an hour shorter than the others.
    weeks = [week for week in _weeks(snapshot) if week.start + timedelta(hours=1) >= period.start]
    origin: Labels = "declared" if labels == "declared" else "stored"
    return {week: label for week in weeks if len(label := week_labels(snapshot, week, origin))}


def _scored_users(
    snapshot: Snapshot, models: Sequence[Model], period: Period, labels: LabelOrigin
) -> Scored:
    weeks = _labelled_weeks(snapshot, period, labels)
    rows = [
        pd.DataFrame({"source": label.index, "label": label.to_numpy()}).assign(
            time=week.start,
            month=f"{local_time(week.start, snapshot.site.time_zone):%Y-%m}",
            weight=1.0,
        )
        for week, label in weeks.items()
    ]
    scores = [
        np.concatenate([week_scores(snapshot, model, w)[label.index] for w, label in weeks.items()])
        for model in models
    ]
    return pd.concat(rows, ignore_index=True), scores


def _sample_of_users(
    snapshot: Snapshot, card: ModelCard, period: Period, most: int
) -> pd.DataFrame:
    weeks = [w for w in _weeks(snapshot) if w.start < period.end and w.end > period.start]
    if not weeks:
        raise BotsieveError("There are no requests in that month.")
    # Weeks that the log covers only in part would look like a change in behaviour.
    span = snapshot.span("requests") or period
    covered = span.widened(timedelta(days=1), timedelta(days=1))
    weeks = [w for w in weeks if w.start >= covered.start and w.end <= covered.end] or weeks
    vocabulary, samples = Vocabulary.of_features(card.features), []
    with snapshot.cursor() as cursor:
        for week in weeks:
            rows = week_features(cursor, week, vocabulary)
            samples.append(rows.sample(min(len(rows), most // len(weeks)), random_state=0))
    return pd.concat(samples, ignore_index=True)


SUBJECTS: dict[Subject, Kind] = {
    "clicks": Kind(
        table="clicks",
        source="ip",
        row_length=timedelta(microseconds=1),
        gap=MARGIN,
        topic_of=wording.topic_of,
        describe=wording.describe,
        labelled_times=labelled_hours,
        scored=_scored_clicks,
        sample=_sample_of_clicks,
    ),
    "users": Kind(
        table="requests",
        source="user_id",
        row_length=WEEK,
        gap=timedelta(0),
        topic_of=sentences.topic_of,
        describe=sentences.describe,
        labelled_times=lambda *chosen: [week.start for week in _labelled_weeks(*chosen)],
        scored=_scored_users,
        sample=_sample_of_users,
    ),
}
