"""What the workspace holds, and the models that it can score with."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from botsieve.api.callers import Caller
from botsieve.api.paging import Instant, Page, Window
from botsieve.insight.status import Status, status_of
from botsieve.models.cards import Subject
from botsieve.models.registry import active_card, model_cards

routes = APIRouter()


class ListedModel(BaseModel):
    model_id: str
    algorithm: str
    active: bool
    starter: bool
    threshold: float
    trained_at: Instant


@routes.get("/status")
def status(workspace: Caller) -> Status:
    """Row counts by month, as `botsieve status --json` prints them."""
    return status_of(workspace)


@routes.get("/models", response_model=Page[ListedModel])
def list_models(workspace: Caller, window: Window, subject: Subject = "clicks") -> Page[Any]:
    """Newest first."""
    active = active_card(workspace, subject).model_id
    cards = model_cards(workspace, subject)
    return window.of([dict(card, active=card.model_id == active) for card in cards])
