import pytest

from botsieve.review.challenges import rounds
from review.challenges.town import scores_by_rank, settle


@pytest.fixture
def town(workspace, monkeypatch):
    monkeypatch.setattr(rounds, "load_model", lambda workspace, model_id: None)
    monkeypatch.setattr(rounds, "week_scores", scores_by_rank)
    settle(workspace)
    return workspace
