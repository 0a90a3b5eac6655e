import math

import pandas as pd
import pytest
from fastapi.testclient import TestClient

from botsieve.api.server import create_api
from botsieve.models.clicks.explaining import explain_clicks
from botsieve.models.clicks.scoring import score_clicks
from botsieve.models.users.explaining import explain_user
from botsieve.models.users.scoring import score_users
from botsieve.review.cases import cases
from botsieve.review.decisions import decide_clicks
from botsieve.review.evidence import explanation_of_clicks, kept_evidence, left_to_the_model
from botsieve.review.queue import queued_clicks
from builders import clicks, store
from review.flagging import MONTH, scored, visits
from users.trails import WEEK, lattice, shaped


def kept(workspace):
    return [text for (text,) in workspace.read().rows("SELECT evidence FROM decisions")]


@pytest.mark.slow
def test_clicks_are_decided_with_the_models_explanation(workspace):
    rows = clicks("10:00 192.0.2.1 a", "10:01 192.0.2.1 a")
    store(workspace, "clicks", rows)
    score_clicks(workspace)
    decide_clicks(workspace, rows, "spam", "A bot")
    why = explain_clicks(workspace, rows)
    assert kept(workspace) == [kept_evidence(pd.Series([]), why, "2 clicks in 60 seconds")]


@pytest.mark.slow
def test_a_user_decided_by_command_or_route_keeps_the_explanation(workspace, botsieve):
    store(workspace, "requests", shaped(lattice(), "bot"))
    score_users(workspace)
    botsieve(workspace, "decide", "spam", "--user", "bot", "--month", "2025-11", "--reason", "Grid")
    ruling = {"user_id": "bot", "period_starts": [str(WEEK)], "verdict": "ham", "reason": "Ours"}
    TestClient(create_api(lambda: workspace, None)).post("/decisions/users", json=ruling)
    assert kept(workspace) == 2 * [
        kept_evidence(pd.Series([]), explain_user(workspace, "bot", WEEK))
    ]


def test_the_model_explains_and_scores_only_what_it_flagged(workspace):
    mixed = visits(5), visits(60, cause="data_centre", score=0.1)
    scored(workspace, *mixed, visits(5, "192.0.2.2", "declared_crawler", score=0.0))
    flagged = queued_clicks(workspace, MONTH)
    assert list(left_to_the_model(flagged)["click_id"]) == list(mixed[0]["click_id"])
    assert explanation_of_clicks(workspace, flagged[flagged["ip"] == "192.0.2.2"]) is None
    assert list(cases(workspace, MONTH)["model_score"]) == pytest.approx(
        [0.9, math.nan], nan_ok=True
    )
