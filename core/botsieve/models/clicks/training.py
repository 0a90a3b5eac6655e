"""Train a click model on the workspace's own clicks."""

from datetime import date
from typing import Literal

from botsieve.clicks.features import MARGIN, NETWORK_KEYS, PAPER_FEATURES
from botsieve.models.cards import LabelOrigin, ModelCard
from botsieve.models.clicks.examples import MOST_OF_A_CLASS, click_examples
from botsieve.models.examples import Examples
from botsieve.models.learners.fitting import fit_model
from botsieve.models.learners.recipes import most_important, recipe_named
from botsieve.models.registry import store_model
from botsieve.progress import Progress, portion, silent
from botsieve.workspace import Period, Snapshot, Workspace
from botsieve.workspace.period import ALWAYS, midnight

FeatureSet = Literal["all", "paper", "top65"]


def train_clicks(
    workspace: Workspace,
    *,
    until: date | None = None,
    model: str = "default",
    features: FeatureSet | None = None,
    labels: LabelOrigin = "stored",
    activate: bool | None = False,
    progress: Progress = silent,
) -> ModelCard:
    """Learn from the clicks before `until`, and keep the model.

    `features` is "all" for the default model and "paper" for the thesis's, unless it is given.
    """
    examples = training_examples(
        workspace.read(), until, model, features, labels, portion(progress, 0, 0.25)
    )
    trained = fit_model(
        examples,
        recipe_named(model),
        subject="clicks",
        labels=labels,
        gap=MARGIN,
        progress=portion(progress, 0.25, 1),
    )
    return store_model(workspace, trained, activate=activate)


def training_examples(
    snapshot: Snapshot,
    until: date | None,
    model: str,
    features: FeatureSet | None,
    labels: LabelOrigin,
    progress: Progress = silent,
) -> Examples:
    """The rows and columns that such a model learns from. Only the baseline takes all rows."""
    features = features or ("all" if recipe_named(model).tuned else "paper")
    end = midnight(until, snapshot.site.time_zone) if until else ALWAYS.end
    baseline = (model, features) == ("xgboost", "paper")
    examples = click_examples(
        snapshot,
        Period(ALWAYS.start, end),
        labels,
        most_of_a_class=None if baseline else MOST_OF_A_CLASS,
        sees_until=end,
        progress=progress,
    )
    if features != "all":
        examples = examples.only(PAPER_FEATURES)
    elif model != "default":
        examples = examples.only(list(examples.features.columns.drop(NETWORK_KEYS)))
    if features == "top65":
        progress(1, "Choosing features")
        examples = examples.only(most_important(examples, 65))
    return examples
