"""What scoring a file without importing it takes and gives, for clicks and for users alike."""

from dataclasses import dataclass

import pyarrow as pa

from botsieve.errors import BotsieveError
from botsieve.ingest.load import Reading
from botsieve.models.cards import Model, ModelCard, Subject
from botsieve.models.registry import active_card, find_card, load_model
from botsieve.workspace import Workspace


@dataclass(frozen=True)
class ScoredFiles:
    card: ModelCard
    reading: Reading
    scores: pa.Table
    """What was scored, with its `score` and the model's `verdict`: spam or ham."""


def chosen_model(workspace: Workspace, subject: Subject, model_id: str | None) -> Model:
    """By default the active one."""
    workspace.require("score file")
    card = find_card(workspace, model_id) if model_id else active_card(workspace, subject)
    if card.subject != subject:
        raise BotsieveError(f"The model {model_id} scores {card.subject}, not {subject}.")
    return load_model(workspace, card.model_id)


def require_rows(reading: Reading) -> None:
    if not len(reading.rows):
        counts = str(reading.report).splitlines()[1]
        causes = [f"Line {r['line']}: {r['cause']}" for r in reading.rejected[:1].to_pylist()]
        raise BotsieveError(". ".join(["There is nothing to score", counts, *causes]))
