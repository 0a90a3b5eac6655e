"""A log, parted in time: weeks to learn from, one to choose thresholds on, and two to test on."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.aanet_studies.hard_log import hard_log
from botsieve.behaviour.signals import FEATURES
from botsieve.errors import BotsieveError
from botsieve.ingest.load import import_requests
from botsieve.models.aanet.curriculum import read_weeks, weeks_before
from botsieve.models.aanet.next_week import next_week
from botsieve.models.aanet.presets import Shape
from botsieve.models.aanet.sequences import Rows, Sequences
from botsieve.models.aanet.settings import AanetSettings
from botsieve.models.aanet.vocabulary import Vocabulary, learn_vocabulary
from botsieve.models.users.training import Labels, stated_labels
from botsieve.users.features import week_features
from botsieve.users.measures.visits import Vocabulary as TreeVocabulary
from botsieve.workspace import Period, Snapshot, Workspace

_TEST_WEEKS = 2


@dataclass(frozen=True, eq=False)
class Question:
    """A yes or no for each sequence, and which sequences serve which purpose."""

    truth: NDArray[np.bool_]
    training: Rows
    tuning: Rows
    test: Rows


@dataclass(frozen=True, eq=False)
class Data:
    snapshot: Snapshot
    weeks: list[Period]
    vocabulary: Vocabulary
    sequences: Sequences
    unlabelled: Rows
    """Every sequence from before the test weeks."""
    crawler: Question
    next_week: Question
    next_week_target: str
    active_next_week: NDArray[np.bool_]
    """On two days or more: the second auxiliary task."""

    @cached_property
    def unseen(self) -> NDArray[np.bool_]:
        """For each sequence: its user made no request before the test weeks."""
        users = self.sequences.users["source"]
        return ~users.isin(users.iloc[self.unlabelled]).to_numpy()

    @cached_property
    def features(self) -> pd.DataFrame:
        """The tree model's, in the order of the sequences. The signals would give the labels
        away, since they read the user agent."""
        with self.snapshot.cursor() as cursor:
            words = TreeVocabulary.commonest(cursor, self.weeks[:-_TEST_WEEKS])
            weeks = [week_features(cursor, week, words) for week in self.weeks]
        return pd.concat(weeks, ignore_index=True).drop(columns=FEATURES, errors="ignore")


def load(folder: Path, log: Path | None, shape: Shape) -> Data:
    """An access log with its declared crawlers as labels or, with none, the simulated log."""
    workspace = Workspace(folder / "workspace", actor="benchmark")
    if not workspace.read().count("requests"):
        if not log:
            hard_log().to_parquet(folder / "requests.parquet")
        import_requests(workspace, [log or folder / "requests.parquet"])
    snapshot = workspace.read()
    span = snapshot.span("requests")
    weeks = [w for w in weeks_before(snapshot, None) if span and w.end - span.end < timedelta(1)]
    if len(weeks) < _TEST_WEEKS + 3:
        raise BotsieveError(f"The studies need a log of {_TEST_WEEKS + 3} weeks or more.")
    tuning, test = weeks[-_TEST_WEEKS - 1].start, weeks[-_TEST_WEEKS].start
    vocabulary = learn_vocabulary(snapshot, Period(weeks[0].start, test), shape)
    sequences = read_weeks(snapshot, weeks, vocabulary, shape, folder / "sequences")

    def question(known: pd.DataFrame, answer: "pd.Series[bool]") -> Question:
        rows, time = sequences.rows_of(known), known["time"]
        truth = np.zeros(len(sequences), dtype=bool)
        truth[rows] = answer
        return Question(truth, rows[time < tuning], rows[time == tuning], rows[time >= test])

    labelled = _labels(snapshot, weeks, "declared" if log else "stored")
    outcomes = next_week(snapshot, weeks, AanetSettings())
    if outcomes is None:
        raise BotsieveError("In this log too few users return for the auxiliary task.")
    return Data(
        snapshot,
        weeks,
        vocabulary,
        sequences,
        unlabelled=np.flatnonzero(sequences.users["time"] < test),
        crawler=question(labelled, labelled["label"]),
        next_week=question(outcomes.rows, outcomes.rows[outcomes.target]),
        next_week_target=outcomes.target,
        active_next_week=question(outcomes.rows, outcomes.rows["days"] >= 2).truth,
    )


def _labels(snapshot: Snapshot, weeks: list[Period], origin: Labels) -> pd.DataFrame:
    by_week = {week.start: stated_labels(snapshot, week, origin) for week in weeks}
    return pd.concat(by_week, names=["time", "source"]).rename("label").reset_index()
