"""The workspace's models: stored, listed, loaded and activated."""

import json
import pkgutil
from functools import lru_cache
from pathlib import Path

from botsieve.errors import BotsieveError
from botsieve.models.cards import CARD_FORMAT, Model, ModelCard, Subject
from botsieve.workspace import Workspace
from botsieve.workspace.parts import flush

STARTERS = Path(__file__).parent / "starter"

# Named, not imported, so that listing cards loads no model library.
_PREDICTORS = {
    "default": "botsieve.models.trees:Trees",
    "xgboost": "botsieve.models.trees:Trees",
    "bagging": "botsieve.models.reference:Bagging",
    "logistic": "botsieve.models.reference:Logistic",
    "network": "botsieve.models.reference:Network",
    "aanet": "botsieve.models.aanet.stored:SequenceModel",
    "blend": "botsieve.models.aanet.stored:SequenceModel",
}


def store_model(workspace: Workspace, model: Model, *, activate: bool = False) -> None:
    """Keep a new model. The first one trained for its subject becomes active."""
    card = model.card
    write_model(model, workspace.path / "models" / card.model_id)
    with workspace.write("train") as change:
        first = not change.value("SELECT count(*) FROM models WHERE subject = $s", s=card.subject)
        change.insert(
            "models", model_id=card.model_id, subject=card.subject, card=card.model_dump_json()
        )
        change.summary = f"Trained the {card.subject} model {card.model_id}"
    if first or activate:
        activate_model(workspace, card.model_id)


def activate_model(workspace: Workspace, model_id: str) -> None:
    """Score with this model from now on. Scores stay as they are until the next scoring run."""
    card = find_card(workspace, model_id)
    with workspace.write("activate model") as change:
        number = change.next_id("activations", "activation_id")
        change.insert("activations", activation_id=number, subject=card.subject, model_id=model_id)
        change.summary = f"Made {model_id} the active {card.subject} model"


def model_cards(workspace: Workspace, subject: Subject) -> list[ModelCard]:
    """Newest first, and the starter last."""
    stored = workspace.read().rows("SELECT card FROM models WHERE subject = $s", s=subject)
    cards = [_parse_card(card) for (card,) in stored]
    return [*sorted(cards, key=lambda card: card.trained_at, reverse=True), starter_card(subject)]


def find_card(workspace: Workspace, model_id: str) -> ModelCard:
    if stored := workspace.read().value("SELECT card FROM models WHERE model_id = $m", m=model_id):
        return _parse_card(stored)
    for file in STARTERS.glob("*/card.json"):
        if (card := _parse_card(file.read_bytes())).model_id == model_id:
            return card
    raise BotsieveError(f"There is no model {model_id!r}. `botsieve models list` shows them.")


def active_card(workspace: Workspace, subject: Subject) -> ModelCard:
    """The starter's, until a model has been trained."""
    model_id = workspace.read().value(
        "SELECT arg_max(model_id, activation_id) FROM activations WHERE subject = $s", s=subject
    )
    return find_card(workspace, model_id) if model_id else starter_card(subject)


def starter_card(subject: Subject) -> ModelCard:
    return _parse_card((STARTERS / subject / "card.json").read_bytes())


def load_model(workspace: Workspace, model_id: str) -> Model:
    card = find_card(workspace, model_id)
    folder = STARTERS / card.subject if card.starter else workspace.path / "models" / model_id
    return read_model(folder)


def write_model(model: Model, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model.predictor.save(folder)
    (folder / "card.json").write_text(model.card.model_dump_json(indent=1), encoding="utf-8")
    for file in folder.iterdir():
        flush(file)


@lru_cache(maxsize=8)
def read_model(folder: Path) -> Model:
    card = _parse_card((folder / "card.json").read_bytes())
    return Model(card, pkgutil.resolve_name(_PREDICTORS[card.algorithm]).load(folder))


def _parse_card(text: str | bytes) -> ModelCard:
    fields = json.loads(text)
    if fields["format_version"] > CARD_FORMAT:
        raise BotsieveError(
            f"The model {fields['model_id']} has format {fields['format_version']}, and this "
            f"Botsieve reads up to {CARD_FORMAT}. Upgrade Botsieve to use it."
        )
    return ModelCard.model_validate(fields)
