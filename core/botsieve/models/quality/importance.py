"""What a model leans on overall: SHAP values on a sample of a month's rows."""

from dataclasses import dataclass

import pandas as pd

from botsieve.errors import BotsieveError
from botsieve.models.quality.subjects import SUBJECTS
from botsieve.models.registry import load_model
from botsieve.models.training import Plan
from botsieve.workspace import Workspace

_SAMPLE = 20_000
_EXPLAINED = 400


@dataclass(frozen=True)
class Importance:
    values: pd.DataFrame
    added: pd.DataFrame
    """What each of those values adds to its row's log-odds."""
    by_topic: "pd.Series[float]"
    """The mean size of what a topic's features add together, largest first."""

    @property
    def by_feature(self) -> "pd.Series[float]":
        return self.added.abs().mean().sort_values(ascending=False)


def importance(workspace: Workspace, model_id: str, month: str) -> Importance:
    """Half of the rows are the sample's highest scores: at random, hardly any would be spam."""
    model, snapshot = load_model(workspace, model_id), workspace.read()
    if Plan.of(model.card).reads_sequences:
        raise BotsieveError("This model reads sequences. The Trail page shows what weighs in each.")
    kind = SUBJECTS[model.card.subject]
    rows = kind.sample(snapshot, model.card, snapshot.period(month), _SAMPLE)
    rows = model.inputs(rows.iloc[model.score(rows).argsort()[::-1]])
    highest, others = rows[: _EXPLAINED // 2], rows[_EXPLAINED // 2 :]
    values = pd.concat([highest, others.sample(min(len(others), len(highest)), random_state=0)])
    added, _ = model.shap_values(values)
    by_topic = added.T.groupby(kind.topic_of).sum().abs().mean(axis="columns")
    return Importance(model.as_read(values), added, by_topic.sort_values(ascending=False))
