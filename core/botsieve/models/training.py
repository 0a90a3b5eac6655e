"""One way to ask for any model, for clicks or for users."""

from datetime import date
from typing import Literal, Self

from pydantic import BaseModel

from botsieve.clicks.features import PAPER_FEATURES
from botsieve.errors import BotsieveError
from botsieve.models import aanet
from botsieve.models.aanet.training import train_aanet
from botsieve.models.cards import ModelCard, Subject
from botsieve.models.clicks.training import FeatureSet, train_clicks, training_examples
from botsieve.models.examples import Examples
from botsieve.models.learners.fitting import Recipe
from botsieve.models.learners.recipes import recipe_named
from botsieve.models.registry import find_card
from botsieve.models.users import training as users
from botsieve.progress import Progress, silent
from botsieve.workspace import Snapshot, Workspace
from botsieve.workspace.jobs import job

_FOR_BOTH = {
    "default": "Default: boosted trees, calibrated",
    "xgboost": "The thesis's XGBoost",
    "bagging": "The thesis's bagging",
    "logistic": "The thesis's logistic regression",
    "network": "The thesis's neural network",
}
_FOR_USERS = {"aanet": "AANet", "blend": "AANet blended with the default trees"}


def models_for(subject: Subject) -> dict[str, str]:
    """What `--model` takes, each with its title."""
    return _FOR_BOTH | (_FOR_USERS if subject == "users" else {})


class Plan(BaseModel, frozen=True):
    """What to train."""

    subject: Subject
    model: str = "default"
    features: FeatureSet | None = None
    labels: Literal["stored", "declared"] = "stored"
    preset: str = "compact"

    @classmethod
    def of(cls, card: ModelCard) -> Self:
        """The plan that gives such a model again. A starter's is the default one."""
        if card.starter:
            return cls(subject=card.subject)
        features: FeatureSet | None = None
        if card.subject == "clicks":
            extra = set(card.features) - set(PAPER_FEATURES)
            features = "all" if extra else "paper" if card.features == PAPER_FEATURES else "top65"
        return cls(
            subject=card.subject,
            model=card.algorithm,
            features=features,
            labels="declared" if card.labels == "declared" else "stored",
            preset=card.preset or "compact",
        )

    @property
    def reads_sequences(self) -> bool:
        return self.model in aanet.ALGORITHMS


@job("train")
def train(
    workspace: Workspace,
    plan: Plan,
    *,
    until: date | None = None,
    activate: bool | None = False,
    progress: Progress = silent,
) -> ModelCard:
    """Learn from the rows before `until`. `activate` is as for `store_model`."""
    workspace.require("train")
    if plan.model not in (known := models_for(plan.subject)):
        raise BotsieveError(
            f"There is no model {plan.model!r} for {plan.subject}. Choose from: {', '.join(known)}."
        )
    if plan.subject == "clicks":
        card = train_clicks(
            workspace,
            until=until,
            model=plan.model,
            features=plan.features,
            labels=plan.labels,
            activate=activate,
            progress=progress,
        )
    elif plan.reads_sequences:
        card = train_aanet(
            workspace,
            until=until,
            labels=plan.labels,
            preset=plan.preset,
            blend=plan.model == "blend",
            activate=activate,
            progress=progress,
        )
    else:
        card = users.train_users(
            workspace,
            until=until,
            model=plan.model,
            labels=plan.labels,
            activate=activate,
            progress=progress,
        )
    return find_card(workspace, card.model_id)


def examples_and_recipe(snapshot: Snapshot, plan: Plan, until: date) -> tuple[Examples, Recipe]:
    """What `train` fits, for a plan that reads no sequences."""
    if plan.subject == "clicks":
        examples = training_examples(snapshot, until, plan.model, plan.features, plan.labels)
        return examples, recipe_named(plan.model)
    recipe = users.RECIPE if plan.model == "default" else recipe_named(plan.model)
    return users.labelled_weeks(snapshot, until, plan.labels), recipe
