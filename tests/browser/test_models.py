from datetime import date

import pytest
from playwright.sync_api import expect

from botsieve.models.clicks.scoring import score_clicks
from botsieve.models.clicks.training import train_clicks
from botsieve.models.registry import active_card
from browser.reviewing import press, shows
from builders import store
from models.market import market


@pytest.mark.slow
def test_retrain_compare_activate_and_roll_back(console, workspace):
    store(workspace, "clicks", market())
    first = train_clicks(workspace, until=date(2025, 10, 5)).model_id
    score_clicks(workspace)

    page = console(workspace, "/models")
    shows(page, "flag 228 clicks")
    shows(page, "780 rows, 180 of them spam")

    page.get_by_role("tab", name="Train").click()
    shows(page, "nobody removed counts as ham")
    press(page, "Retrain and compare")
    shows(page, "Compared on 2025-10")
    assert active_card(workspace, "clicks").model_id == first

    page.get_by_role("tab", name="Compare").click()
    for chart in "Precision and recall", "Calibration", "F1 by month", "Confusion matrix":
        shows(page, chart)
    press(page, "Activate")
    shows(page, "988 clicks scored")
    assert active_card(workspace, "clicks").model_id != first

    page.get_by_role("tab", name="What it leans on").click()
    shows(page, "How the score depends on")

    page.get_by_role("tab", name="In use").click()
    press(page, "Roll back to")
    expect(page.get_by_role("heading", name=first)).to_be_visible()
    assert active_card(workspace, "clicks").model_id == first
