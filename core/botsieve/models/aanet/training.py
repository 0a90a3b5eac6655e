"""Train AANet on the workspace's own requests, and keep it like any other model."""

from dataclasses import replace
from datetime import date

from botsieve.errors import BotsieveError
from botsieve.models.aanet import require_torch
from botsieve.models.aanet.presets import PRESETS
from botsieve.models.cards import ModelCard
from botsieve.models.registry import store_model
from botsieve.models.users.training import Labels
from botsieve.progress import Progress, silent
from botsieve.workspace import Workspace


def train_aanet(
    workspace: Workspace,
    *,
    until: date | None = None,
    labels: Labels = "stored",
    preset: str = "compact",
    blend: bool = False,
    activate: bool | None = False,
    progress: Progress = silent,
) -> ModelCard:
    """Run the three stages on the requests before `until`; with `blend`, grow trees as well.

    A run that was stopped goes on from its last checkpoint. The first two stages read no labels,
    so they are kept for the next run on the same requests.
    """
    if preset not in PRESETS:
        raise BotsieveError(f"There is no preset {preset!r}. Use one of: {', '.join(PRESETS)}.")
    workspace.require("train")
    require_torch()
    from botsieve.models.aanet.curriculum import fit_aanet

    progress(0, "Waiting for other training of AANet")
    with workspace.turn("train-aanet"):
        model = fit_aanet(workspace, until, labels, PRESETS[preset], blend, progress)
        card = model.card.model_copy(update={"preset": preset})
        return store_model(workspace, replace(model, card=card), activate=activate)
