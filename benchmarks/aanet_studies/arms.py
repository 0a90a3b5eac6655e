"""One arm of a study, trained and measured. Arms that begin alike share their checkpoints."""

import hashlib
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal, cast

import numpy as np
import torch

from benchmarks.aanet_studies.baselines import Ase, InceptionTime, Lstm, pretrain_ase
from benchmarks.aanet_studies.consistency import learn_consistently
from benchmarks.aanet_studies.data import Data, Question
from botsieve.models.aanet import stages
from botsieve.models.aanet.descent import Run
from botsieve.models.aanet.network import Actions, Network, View, new_views
from botsieve.models.aanet.presets import Preset, Schedule
from botsieve.models.aanet.sequences import Rows
from botsieve.models.aanet.stored import blended
from botsieve.models.cards import probability
from botsieve.models.examples import Examples
from botsieve.models.learners.trees import fit_trees
from botsieve.models.quality.metrics import Floats, best_threshold, measure
from botsieve.models.users.training import RECIPE
from botsieve.progress import silent
from botsieve.users.features import VIEWED
from botsieve.users.measures.movement import MOVEMENT

_BASELINES = {"lstm": Lstm, "inception": InceptionTime, "ase": Ase}
_PLAIN_TREES = partial(fit_trees, trees=140, parameters={"eta": 0.1, "max_depth": 5})
_TRAIL_FEATURES = {"place_distance_km", *MOVEMENT, *(VIEWED + name for name in MOVEMENT)}


@dataclass(frozen=True)
class Arm:
    model: Literal["aanet", "lstm", "inception", "ase", "gbdt", "plain trees", "trees", "blend"] = (
        "aanet"
    )
    stages: str = "PAM"
    """Pre-training, auxiliary task, main task. The arm is measured on the last one."""
    views: tuple[str, ...] = ("actions", "movement", "context")
    pretraining: float = 1.0
    """The share of the preset's steps that stage 1 runs."""
    labels: int = 400
    idea: Literal["", "second task", "consistency"] = ""


@dataclass(frozen=True, eq=False)
class Bench:
    data: Data
    preset: Preset
    seed: int
    folder: Path

    def measure(self, arm: Arm) -> dict[str, float | None]:
        """On the test weeks. F1 is at the threshold that was best in the week before them."""
        question = self.data.crawler if "M" in arm.stages else self.data.next_week
        asked = np.r_[question.tuning, question.test]
        log_odds, accuracy = self._log_odds(arm, asked)
        return _figures(question, log_odds, self.data.unseen) | {"Masked-token accuracy": accuracy}

    def _log_odds(self, arm: Arm, asked: Rows) -> tuple[Floats, float | None]:
        if arm.model in ("gbdt", "plain trees", "trees"):
            return self._tree_log_odds(arm, asked), None
        if arm.model == "blend":
            network, _ = self._log_odds(replace(arm, model="aanet"), asked)
            return blended(network, self._tree_log_odds(arm, asked)), None
        views, accuracy = self._pretrained(arm)
        if "A" in arm.stages:
            trained = self._auxiliary(arm, views)
            views = trained.trained_views
        if "M" in arm.stages:
            trained = self._main(arm, views)
        return stages.log_odds(trained, self.data.sequences, asked), accuracy

    def _pretrained(self, arm: Arm) -> tuple[dict[str, View], float | None]:
        data, shape, masked = self.data, self.preset.shape, self.preset.masked
        schedule = replace(masked, steps=round(masked.steps * arm.pretraining))
        run = self._run(schedule, "P", arm.model)
        if arm.model != "aanet":
            torch.manual_seed(self.seed)
            view = _BASELINES[arm.model](shape, data.vocabulary)
            if isinstance(view, Ase) and "P" in arm.stages:
                pretrain_ase(view, data.sequences, data.unlabelled, run)
            return {arm.model: view}, None
        views, accuracy = new_views(shape, data.vocabulary, self.seed), None
        if "P" in arm.stages and "actions" in arm.views:
            encoder = cast(Actions, views["actions"])
            accuracy = stages.learn_masked_tokens(encoder, data.sequences, data.unlabelled, run)
        return {name: views[name] for name in arm.views}, accuracy

    def _auxiliary(self, arm: Arm, views: dict[str, View]) -> Network:
        question, second = self.data.next_week, arm.idea == "second task"
        truth = np.c_[question.truth, self.data.active_next_week][question.training, : 1 + second]
        task = stages.Task(self.data.sequences, question.training, truth)
        begun = (arm.model, arm.views, "P" in arm.stages, arm.pretraining, second)
        run = self._run(self.preset.auxiliary, "A", begun)
        return stages.learn_next_week(views, self.preset.shape, task, run)

    def _main(self, arm: Arm, views: dict[str, View]) -> Network:
        rows = self._labelled(arm)
        task = stages.Task(self.data.sequences, rows, self.data.crawler.truth[rows, None])
        shape, run = self.preset.shape, self._run(self.preset.main, "M", arm)
        if arm.idea == "consistency":
            return learn_consistently(views, shape, task, self.data.unlabelled, run)
        return stages.learn_crawlers(views, shape, task, run)[0]

    def _tree_log_odds(self, arm: Arm, asked: Rows) -> Floats:
        features, rows = self.data.features, self._labelled(arm)
        if arm.model == "gbdt":  # the paper's has statistics of visits, and none of the map
            features = features[[name for name in features if name not in _TRAIL_FEATURES]]
        known = self.data.sequences.users.assign(label=self.data.crawler.truth, weight=1.0)
        examples = Examples(features.iloc[rows], known.iloc[rows])
        fit = RECIPE.fit if arm.model == "trees" else _PLAIN_TREES
        trees, _ = fit(examples, None, silent)
        return trees.log_odds(features.iloc[asked].to_numpy(np.float32))

    def _labelled(self, arm: Arm) -> Rows:
        """The same for every arm of a seed; a smaller number takes the first of them."""
        return np.random.default_rng(self.seed).permutation(self.data.crawler.training)[
            : arm.labels
        ]

    def _run(self, schedule: Schedule, stage: str, what: object) -> Run:
        name = hashlib.sha256(repr((what, schedule, self.preset.shape)).encode()).hexdigest()[:12]
        return Run(schedule, self.seed, self.folder / f"{self.seed}-{stage}-{name}.safetensors")


def _figures(question: Question, log_odds: Floats, unseen: np.ndarray) -> dict[str, float | None]:
    tuning, test = np.split(probability(log_odds), [len(question.tuning)])
    threshold = best_threshold(question.truth[question.tuning], tuning, np.ones(len(tuning)))
    truth, new = question.truth[question.test], unseen[question.test]
    figures = measure(truth, test, test >= threshold)
    return {
        "P90R": figures.recall_at_90_precision,
        "AUC": figures.auc,
        "KS": figures.ks,
        "F1": figures.f1,
        "AUC, new users": measure(truth[new], test[new], test[new] >= threshold).auc,
    }
