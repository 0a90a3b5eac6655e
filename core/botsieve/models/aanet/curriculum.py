"""From a workspace's requests through the three stages to a calibrated model."""

import hashlib
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
from safetensors.torch import save

from botsieve.models.aanet import stages
from botsieve.models.aanet.attribution import base_log_odds
from botsieve.models.aanet.descent import Run
from botsieve.models.aanet.network import Actions, Network, View, new_views
from botsieve.models.aanet.next_week import next_week
from botsieve.models.aanet.presets import Preset, Shape
from botsieve.models.aanet.sequences import Sequences, read_week, spool
from botsieve.models.aanet.settings import AanetSettings
from botsieve.models.aanet.stored import Description, SequenceModel, blended
from botsieve.models.aanet.views import VIEWS
from botsieve.models.aanet.vocabulary import Vocabulary, learn_vocabulary
from botsieve.models.cards import Matrix, Model, Predictor
from botsieve.models.examples import Examples
from botsieve.models.fitting import Recipe, _require_both_classes, fit_model
from botsieve.models.metrics import Floats
from botsieve.models.trees import Trees
from botsieve.models.users.training import Labels, _grow_on_starter, labelled_weeks
from botsieve.progress import Progress, portion, silent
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
    _require_both_classes(examples, "users")
    weeks, settings = weeks_before(snapshot, until), snapshot.settings(AanetSettings)
    period = Period(weeks[0].start, weeks[-1].end)
    files = [part.path for part in snapshot.parts("requests", period)]
    folder = _only_folder(workspace.path / "checkpoints", _digest(files, weeks, preset, settings))
    vocabulary = learn_vocabulary(snapshot, period, preset.shape)
    try:
        reading = portion(progress, 0.05, 0.1)
        sequences = read_weeks(snapshot, weeks, vocabulary, preset.shape, folder / "weeks", reading)

        views = new_views(preset.shape, vocabulary, settings.seed)
        run = Run(
            preset.masked, settings.seed, folder / "1.safetensors", portion(progress, 0.1, 0.3)
        )
        accuracy = stages.learn_masked_tokens(
            cast(Actions, views["actions"]), sequences, np.arange(len(sequences)), run
        )

        if outcomes := next_week(snapshot, weeks, settings):
            truth = outcomes.rows[[outcomes.target]].to_numpy(bool)
            task = stages.Task(sequences, sequences.rows_of(outcomes.rows), truth)
            share = portion(progress, 0.3, 0.45)
            run = Run(preset.auxiliary, settings.seed, folder / "2.safetensors", share)
            views = stages.learn_next_week(views, preset.shape, task, run).trained_views

        labelled = stages.Task(sequences, sequences.rows_of(examples.rows), examples.label[:, None])
        run = Run(preset.main, settings.seed, folder / "3")
        fit = partial(_fit_to_labels, views, preset.shape, labelled, run, blend)
        features = examples.features if blend else examples.features[[]]
        model = fit_model(
            replace(examples, features=features.assign(**{_EXAMPLE: np.arange(len(examples))})),
            Recipe("blend" if blend else "aanet", fit),
            subject="users",
            labels=labels,
            gap=timedelta(0),
            progress=portion(progress, 0.45, 1),
        )
    finally:
        # Windows keeps a mapped file; the next run then writes over it.
        shutil.rmtree(folder / "weeks", ignore_errors=True)

    fitted = cast(_Fitted, model.predictor)
    description = Description(
        shape=preset.shape,
        vocabulary=vocabulary,
        base=base_log_odds(fitted.network),
        blend=blend,
        masked_accuracy=accuracy,
        auxiliary=outcomes.target if outcomes else None,
    )
    typical = {name: model.card.typical[name] for name in features} | dict.fromkeys(VIEWS)
    card = model.card.model_copy(update={"features": list(typical), "typical": typical})
    return Model(card, SequenceModel(description, save(fitted.network.state_dict()), fitted.trees))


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
            yield from read_week(snapshot, week, vocabulary, shape.day_tokens)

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
    seen = [pd.util.hash_pandas_object(part.rows).sum() for part in (examples, watched) if part]
    checkpoint = run.checkpoint.with_name(f"3-{_digest(seen)}.safetensors")
    network, curve = stages.learn_crawlers(
        views,
        shape,
        task(examples),
        replace(run, checkpoint=checkpoint, progress=progress),
        task(watched) if watched else None,
    )
    plain = replace(examples, features=examples.features.drop(columns=_EXAMPLE))
    trees = _grow_on_starter(plain, None, portion(progress, 1, 1))[0] if blend else None
    return cast(Predictor, _Fitted(network, trees, labelled)), curve


def _only_folder(parent: Path, name: str) -> Path:
    """Checkpoints of other requests or settings can never be taken up again, so they go."""
    for other in parent.glob("*"):
        if other.name != name:
            shutil.rmtree(other, ignore_errors=True)
    return parent / name


def _digest(*inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
