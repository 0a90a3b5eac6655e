"""The workspace's models: stored, listed, loaded and activated."""

import json
import pkgutil
from functools import cache, lru_cache
from pathlib import Path
from typing import get_args

from botsieve.behaviour.signals import FEATURES
from botsieve.errors import BotsieveError
from botsieve.models.cards import CARD_FORMAT, Model, ModelCard, Subject
from botsieve.models.learners.with_signals import with_signals
from botsieve.workspace import Workspace
from botsieve.workspace.storage.disk import flush

STARTERS = Path(__file__).parent / "starter"

# Named, not imported, so that listing cards loads no model library.
_PREDICTORS = {
    "default": "botsieve.models.learners.network_history:TreesWithHistory",
    "xgboost": "botsieve.models.learners.trees:Trees",
    "bagging": "botsieve.models.learners.thesis_baselines:Bagging",
    "logistic": "botsieve.models.learners.thesis_baselines:Logistic",
    "network": "botsieve.models.learners.thesis_baselines:Network",
    "aanet": "botsieve.models.aanet.stored:SequenceModel",
    "blend": "botsieve.models.aanet.stored:SequenceModel",
}


def store_model(workspace: Workspace, model: Model, *, activate: bool | None = False) -> ModelCard:
    """Keep a new model. The first one for its subject becomes active, unless `activate` is None."""
    card = model.card.model_copy(update={"simulated": workspace.read().simulated})
    write_model(Model(card, model.predictor), workspace.path / "models" / card.model_id)
    with workspace.write("train") as change:
        first = not change.value("SELECT count(*) FROM models WHERE subject = $s", s=card.subject)
        change.insert(
            "models", model_id=card.model_id, subject=card.subject, card=card.model_dump_json()
        )
        change.summary = f"Trained the {card.subject} model {card.model_id}"
    if activate or (first and activate is not None):
        activate_model(workspace, card.model_id)
    return card


def activate_model(workspace: Workspace, model_id: str) -> None:
    """Score with this model from now on. Scores stay as they are until the next scoring run."""
    card = find_card(workspace, model_id)
    with workspace.write("activate model") as change:
        number = change.next_id("activations", "activation_id")
        change.insert("activations", activation_id=number, subject=card.subject, model_id=model_id)
        change.summary = f"Made {model_id} the active {card.subject} model"


def set_threshold(workspace: Workspace, model_id: str, threshold: float) -> None:
    """Flag from this score, in place of the one that training chose."""
    if not 0 < threshold <= 1:
        raise BotsieveError(f"A threshold is a score above 0 and up to 1, not {threshold:g}.")
    before = find_card(workspace, model_id).threshold
    with workspace.write("set threshold") as change:
        change.execute("DELETE FROM thresholds WHERE model_id = $m", m=model_id)
        change.insert("thresholds", model_id=model_id, threshold=threshold)
        change.summary = f"Threshold of {model_id}: {before:.2f} → {threshold:.2f}"


def model_cards(workspace: Workspace, subject: Subject) -> list[ModelCard]:
    """Newest first, and the starter last."""
    stored = workspace.read().rows(
        "SELECT model_id FROM models WHERE subject = $s ORDER BY card ->> 'trained_at' DESC",
        s=subject,
    )
    ids = [*(model_id for (model_id,) in stored), starter_card(subject).model_id]
    return [find_card(workspace, model_id) for model_id in ids]


def find_card(workspace: Workspace, model_id: str) -> ModelCard:
    """With the threshold that a person has set, if any."""
    [(stored, threshold)] = workspace.read().rows(
        """
        SELECT (SELECT card FROM models WHERE model_id = $m),
            (SELECT threshold FROM thresholds WHERE model_id = $m)
        """,
        m=model_id,
    )
    for card in [_parse_card(stored)] if stored else map(starter_card, get_args(Subject)):
        if card.model_id == model_id:
            return card.model_copy(update={"threshold": threshold or card.threshold})
    known = [card.model_id for each in get_args(Subject) for card in model_cards(workspace, each)]
    raise BotsieveError(f"There is no model {model_id!r}. Choose from: {', '.join(known)}.")


def active_card(workspace: Workspace, subject: Subject) -> ModelCard:
    """The starter's, until a model has been trained."""
    return find_card(workspace, _activated(workspace, subject)[0])


def previous_card(workspace: Workspace, subject: Subject) -> ModelCard | None:
    """The model that was active before the present one: what a roll-back returns to."""
    active, *earlier = _activated(workspace, subject)
    return next((find_card(workspace, each) for each in earlier if each != active), None)


@cache
def starter_card(subject: Subject) -> ModelCard:
    return _read_card(STARTERS / subject)


def load_model(workspace: Workspace, model_id: str) -> Model:
    return model_of(workspace.path, find_card(workspace, model_id))


def model_of(root: Path, card: ModelCard) -> Model:
    """The card with its predictor, from the workspace at `root`."""
    folder = STARTERS / card.subject if card.starter else root / "models" / card.model_id
    return Model(card, read_model(folder).predictor)


def write_model(model: Model, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model.predictor.save(folder)
    (folder / "card.json").write_text(model.card.model_dump_json(indent=1), encoding="utf-8")
    for file in folder.iterdir():
        flush(file)


@lru_cache(maxsize=8)
def read_model(folder: str | Path) -> Model:
    """A model from its folder, in a workspace's `models/` or in `STARTERS`."""
    folder = Path(folder)
    card = _read_card(folder)
    predictor = pkgutil.resolve_name(_PREDICTORS[card.algorithm]).load(folder)
    return Model(card, with_signals(predictor, card))


def _read_card(folder: Path) -> ModelCard:
    """A starter reads every signal that there is, since its trees need not know them."""
    card = _parse_card((folder / "card.json").read_bytes())
    added = dict.fromkeys(FEATURES if card.starter else ())
    return card.model_copy(
        update={"features": [*card.features, *added], "typical": card.typical | added}
    )


def _activated(workspace: Workspace, subject: Subject) -> list[str]:
    """The ids of the models that have been active, the latest first."""
    listed = workspace.read().rows(
        "SELECT model_id FROM activations WHERE subject = $s ORDER BY activation_id DESC", s=subject
    )
    return [*(model_id for (model_id,) in listed), starter_card(subject).model_id]


def _parse_card(text: str | bytes) -> ModelCard:
    fields = json.loads(text)
    if fields["format_version"] > CARD_FORMAT:
        raise BotsieveError(
            f"The model {fields['model_id']} has format {fields['format_version']}, and this "
            f"Botsieve reads up to {CARD_FORMAT}. Upgrade Botsieve to use it."
        )
    return ModelCard.model_validate(fields)
