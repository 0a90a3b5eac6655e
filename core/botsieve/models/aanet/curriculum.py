"""From a workspace's requests through the three stages to a calibrated model."""

import hashlib
import logging
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import cast

import numpy as np
from safetensors.torch import save

from botsieve.models.aanet import stages
from botsieve.models.aanet.attribution import base_log_odds
from botsieve.models.aanet.descent import Run
from botsieve.models.aanet.network import Actions, Network, View, new_views
from botsieve.models.aanet.next_week import NO_SECOND_STAGE, NextWeek, next_week
from botsieve.models.aanet.presets import Preset, Schedule, Shape
from botsieve.models.aanet.sequences import Sequences, read_sequences, spool
from botsieve.models.aanet.settings import AanetSettings
from botsieve.models.aanet.stored import Description, SequenceModel, blended
from botsieve.models.aanet.views import VIEWS
from botsieve.models.aanet.vocabulary import Vocabulary, learn_vocabulary
from botsieve.models.cards import Matrix, Model, Predictor
from botsieve.models.examples import Examples
from botsieve.models.learners.fitting import Recipe, fit_model, require_both_classes
from botsieve.models.learners.trees import Trees
from botsieve.models.quality.metrics import Floats
from botsieve.models.users.training import RECIPE, Labels, labelled_weeks
from botsieve.progress import Progress, portion, silent
from botsieve.users.batches import user_batches
from botsieve.users.weeks import week_period, weeks_with_requests
from botsieve.workspace import Period, Snapshot, Workspace
from botsieve.workspace.period import ALWAYS, midnight

# While fitting, a last column tells which labelled week a row is, and so which sequence.
_EXAMPLE = "example"


@dataclass(frozen=True, eq=False)
class _Fitted:
    """What `fit_model` scores the held-out weeks with."""

    network: Network
    trees: Trees | None
    labelled: stages.Task

    def log_odds(self, values: Matrix) -> Floats:
        rows = self.labelled.rows[values[:, -1].astype(np.intp)]
        own = stages.log_odds(self.network, self.labelled.sequences, rows)
        return blended(own, self.trees.log_odds(values[:, :-1])) if self.trees else own


def fit_aanet(
    workspace: Workspace,
    until: date | None,
    labels: Labels,
    preset: Preset,
    blend: bool,
    progress: Progress,
) -> Model:
    snapshot = workspace.read()
    examples = labelled_weeks(snapshot, until, labels, portion(progress, 0, 0.05))
    require_both_classes(examples, "users")
    weeks, settings = weeks_before(snapshot, until), snapshot.settings(AanetSettings)
    period = Period(weeks[0].start, weeks[-1].end)
    files = [part.path for part in snapshot.parts("requests", period)]
    inputs = _digest(files, weeks, settings, version("botsieve"))
    folder = _without_rivals(workspace.path / "checkpoints" / _digest(preset) / inputs)
    vocabulary = learn_vocabulary(snapshot, period, preset.shape)
    try:
        reading = portion(progress, 0.05, 0.1)
        sequences = read_weeks(snapshot, weeks, vocabulary, preset.shape, folder / "weeks", reading)
        outcomes = next_week(snapshot, weeks, settings)
        views = new_views(preset.shape, vocabulary, settings.seed)

        def run(stage: str, schedule: Schedule, start: float, end: float) -> Run:
            checkpoint = folder / f"{stage}.safetensors"
            return Run(schedule, settings.seed, checkpoint, portion(progress, start, end))

        encoder, everyone = cast(Actions, views["actions"]), np.arange(len(sequences))
        first = run("masked", preset.masked, 0.1, 0.3)
        accuracy = stages.learn_masked_tokens(encoder, sequences, everyone, first)

        if outcomes:
            truth = outcomes.rows[[outcomes.target]].to_numpy(bool)
            task = stages.Task(sequences, sequences.rows_of(outcomes.rows), truth)
            second = run("auxiliary", preset.auxiliary, 0.3, 0.45)
            views = stages.learn_next_week(views, preset.shape, task, second).trained_views
        else:
            logging.getLogger(__name__).warning(NO_SECOND_STAGE)

        labelled = stages.Task(sequences, sequences.rows_of(examples.rows), examples.label[:, None])
        by_labels = _without_rivals(folder / "main" / _digest(examples.rows.to_csv()))
        third = Run(preset.main, settings.seed, by_labels)
        features = examples.features if blend else examples.features[[]]
        model = fit_model(
            replace(examples, features=features.assign(**{_EXAMPLE: np.arange(len(examples))})),
            Recipe(
                "blend" if blend else "aanet",
                partial(_fit_to_labels, views, preset.shape, labelled, third, blend),
            ),
            subject="users",
            labels=labels,
            gap=timedelta(0),
            progress=portion(progress, 0.45, 1),
        )
    finally:
        # Windows keeps a mapped file; the next run then writes over it.
        shutil.rmtree(folder / "weeks", ignore_errors=True)
    return _for_keeping(model, preset.shape, vocabulary, accuracy, outcomes)


def weeks_before(snapshot: Snapshot, until: date | None) -> list[Period]:
    """The weeks with requests, the last of them cut at `until`."""
    zone = snapshot.site.time_zone
    end = midnight(until, zone) if until else ALWAYS.end
    weeks = [week_period(monday, zone) for monday in weeks_with_requests(snapshot)]
    return [Period(week.start, min(week.end, end)) for week in weeks if week.start < end]


def read_weeks(
    snapshot: Snapshot,
    weeks: list[Period],
    vocabulary: Vocabulary,
    shape: Shape,
    folder: Path,
    progress: Progress = silent,
) -> Sequences:
    """Every user's sequence in each of the weeks, kept in files in the folder."""

    def portions() -> Iterator[Sequences]:
        for done, week in enumerate(weeks):
            progress(done / len(weeks), f"Reading week {done + 1} of {len(weeks)} as sequences")
            with snapshot.cursor() as cursor:
                for batch in user_batches(cursor, week):
                    for part in read_sequences(batch, vocabulary, shape.day_tokens):
                        yield replace(part, users=part.users.assign(time=week.start))

    return spool(portions(), folder)


def _fit_to_labels(
    views: Mapping[str, View],
    shape: Shape,
    labelled: stages.Task,
    run: Run,
    blend: bool,
    examples: Examples,
    watched: Examples | None,
    progress: Progress,
) -> tuple[Predictor, list[float]]:
    def task(part: Examples) -> stages.Task:
        chosen = part.features[_EXAMPLE].to_numpy()
        truth = labelled.truth[chosen]
        return stages.Task(labelled.sequences, labelled.rows[chosen], truth, part.weight)

    assert run.checkpoint
    checkpoint = run.checkpoint / f"{'earlier' if watched else 'all'}-weeks.safetensors"
    network, curve = stages.learn_crawlers(
        views,
        shape,
        task(examples),
        replace(run, checkpoint=checkpoint, progress=progress),
        task(watched) if watched else None,
    )
    plain = replace(examples, features=examples.features.drop(columns=_EXAMPLE))
    trees = cast(Trees, RECIPE.fit(plain, None, portion(progress, 1, 1))[0]) if blend else None
    return cast(Predictor, _Fitted(network, trees, labelled)), curve


def _for_keeping(
    model: Model, shape: Shape, vocabulary: Vocabulary, accuracy: float, outcomes: NextWeek | None
) -> Model:
    """The fitted model with its views as features, in place of the examples' numbers."""
    fitted = cast(_Fitted, model.predictor)
    description = Description(
        shape=shape,
        vocabulary=vocabulary,
        base=base_log_odds(fitted.network),
        blend=fitted.trees is not None,
        masked_accuracy=accuracy,
        auxiliary=outcomes.target if outcomes else None,
    )
    typical = {name: value for name, value in model.card.typical.items() if name != _EXAMPLE}
    typical |= dict.fromkeys(VIEWS)
    card = model.card.model_copy(update={"features": list(typical), "typical": typical})
    return Model(card, SequenceModel(description, save(fitted.network.state_dict()), fitted.trees))


def _without_rivals(folder: Path) -> Path:
    """The folders beside it hold checkpoints of other inputs, which no run will take up again."""
    for other in folder.parent.glob("*"):
        if other != folder:
            shutil.rmtree(other, ignore_errors=True)
    return folder


def _digest(*inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
