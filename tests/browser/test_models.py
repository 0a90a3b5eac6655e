from datetime import date

import pytest
from playwright.sync_api import expect

from botsieve.models.clicks.scoring import score_clicks
from botsieve.models.clicks.training import train_clicks
from botsieve.models.registry import active_card, model_cards
from botsieve.workspace.jobs import recent_jobs
from browser.driving import settle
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
    shows(page, "nobody removed counts as valid")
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


@pytest.mark.slow
def test_the_defaults_end_in_a_comparison_and_a_bad_day_trains_nothing(console, workspace):
    store(workspace, "clicks", market("2012-09-20"))
    page = console(workspace, "/models?view=Train")
    train = page.get_by_test_id("stFormSubmitButton").get_by_role("button")

    def type_day(digits):
        page.get_by_test_id("stDateInput").get_by_role("spinbutton").first.click()
        page.keyboard.type(digits)
        page.get_by_role("heading", level=1).click()

    page.get_by_text("Those before a day").click()
    shows(page, "Only the days before")
    type_day("20121005")
    expect(page.get_by_test_id("stDateInput").locator("[aria-invalid=true]")).to_have_count(0)
    type_day("20011005")
    train.click()
    settle(page)
    assert recent_jobs(workspace) == []

    page.get_by_text("compare on the last quarter").click()
    settle(page)
    train.click()
    shows(page, "Precision and recall")
    shows(page, "Compared on 2012-10-11 to 2012-10-19")
    assert len(model_cards(workspace, "clicks")) == 2
