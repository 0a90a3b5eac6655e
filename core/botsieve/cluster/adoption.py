"""Nothing can be trained on an extract, so its workspace takes its models from another."""

from pathlib import Path

from botsieve.errors import BotsieveError
from botsieve.models.cards import Subject
from botsieve.models.registry import (
    activate_model,
    active_card,
    load_model,
    model_cards,
    set_threshold,
    write_model,
)
from botsieve.workspace import Workspace
from botsieve.workspace.storage import catalogue


def adopt_model(workspace: Workspace, source: Path, subject: Subject) -> None:
    """Make the other workspace's active model the active one here, with its threshold."""
    workspace.require("copy model")
    if not (source.expanduser() / catalogue.FILE_NAME).exists():
        raise BotsieveError(f"{source} is not a workspace.")
    other = Workspace(source, workspace.actor)
    card = active_card(other, subject)
    if card.starter:
        raise BotsieveError(f"{source} has no model of its own for {subject}. Train one there.")
    if card.model_id not in {known.model_id for known in model_cards(workspace, subject)}:
        write_model(load_model(other, card.model_id), workspace.path / "models" / card.model_id)
        with workspace.write("copy model") as change:
            stored = card.model_dump_json()
            change.insert("models", model_id=card.model_id, subject=subject, card=stored)
            change.summary = f"Copied the {subject} model {card.model_id} from another workspace"
    if active_card(workspace, subject).model_id != card.model_id:
        activate_model(workspace, card.model_id)
    if active_card(workspace, subject).threshold != card.threshold:
        set_threshold(workspace, card.model_id, card.threshold)
