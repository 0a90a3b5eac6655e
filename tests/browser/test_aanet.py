import pandas as pd
import pytest
from playwright.sync_api import expect

from botsieve.models.aanet.presets import PRESETS
from botsieve.models.aanet.training import train_aanet
from browser.driving import download, go_to, settle
from builders import store
from models.aanet.weeks import QUICK, log


@pytest.mark.slow
def test_aanet_is_read_on_the_trail_and_tried_against_the_active_model(
    console, workspace, monkeypatch, tmp_path
):
    monkeypatch.setitem(PRESETS, "compact", QUICK)
    store(workspace, "requests", log())
    rival = train_aanet(workspace, activate=None).model_id

    page = console(workspace, "/trail?user=u04&week=2025-11-03")
    expect(page.get_by_role("heading", name="How AANet reads this week")).to_be_visible()
    for view in "Order of actions", "Time and place", "URL parameters":
        expect(page.get_by_text(view, exact=True)).to_be_visible()
    expect(page.get_by_text("The weightiest are ringed, here and on the map")).to_be_visible()

    go_to(page, "Challenges")
    page.get_by_role("combobox", name="Compare the active model with").click()
    page.get_by_role("option", name=rival).click()
    page.get_by_role("button", name="Draw").click()
    expect(page.get_by_text("Round 1, week of 2025-11-03")).to_be_visible()
    listed = pd.read_csv(download(page, "Users to challenge"))
    is_crawler = listed["user_id"].str[1:].astype(int) % 4 == 0
    listed["result"] = is_crawler.map({True: "failed", False: "passed"})
    listed.to_csv(results := tmp_path / "results.csv", index=False)
    page.locator("input[type=file]").set_input_files(results)
    expect(page.get_by_text("results.csv")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Import results").click()
    expect(page.get_by_text("45 passed, 15 failed")).to_be_visible()
    expect(page.get_by_role("columnheader", name=rival)).to_be_visible()
    expect(page.get_by_text("The rival's gain in").first).to_be_visible()
