"""Clicks are shared out by time. Each stretch reads the margins that its features can see."""

import pandas as pd

from botsieve.behaviour.visitors import telling_imports
from botsieve.clicks.features import with_context
from botsieve.clicks.log import ClickSource
from botsieve.cluster.logs import Log
from botsieve.cluster.workers import Cluster
from botsieve.models.cards import Model, ModelCard
from botsieve.models.clicks.predicting import Prediction, Suspects, predict
from botsieve.models.registry import model_of
from botsieve.progress import Progress
from botsieve.workspace import Period, Snapshot


def predict_on(
    cluster: Cluster,
    source: ClickSource,
    model: Model,
    period: Period,
    suspects: Suspects,
    progress: Progress,
) -> Prediction:
    """`predict` for a workspace's own clicks."""
    assert isinstance(source, Snapshot)
    log = Log.stored(source, "clicks")
    tasks = [(*each, model.card, suspects()) for each in shares(cluster, log, period)]
    return Prediction.joined(list(cluster.run(_predict, tasks, progress, "Scoring clicks")))


def shares(cluster: Cluster, log: Log, period: Period) -> list[tuple[Log, Period]]:
    """As few as keep the workers busy, since each reads a fortnight besides its own days."""
    whole = log.during(with_context(period))
    is_telling = bool(telling_imports(whole.open(), period))
    # Signals are weighed against the whole month, which each worker must then see.
    stretches = log.stretches(period, cluster.width)
    return [(whole if is_telling else log.during(with_context(s)), s) for s in stretches]


def _predict(log: Log, stretch: Period, card: ModelCard, suspects: "pd.Series[str]") -> Prediction:
    return predict(log.open(), model_of(log.root, card), stretch, lambda: suspects)
