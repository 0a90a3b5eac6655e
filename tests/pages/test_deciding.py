"""The decision bar, the history and the figures that follow a decision, without a browser."""

from datetime import date

import pandas as pd
import pytest

from botsieve.review.decisions import decide_clicks, decide_user
from botsieve.review.queue import queued_clicks
from botsieve.workspace import Workspace
from builders import store
from page_reading import press, text_of
from pages.widgets.deciding import Once
from review.flagging import MONTH, scored, tally, visits

pytestmark = pytest.mark.slow

CASE = "address:192.0.2.1"


@pytest.fixture
def flagged(workspace):
    scored(workspace, visits(55, cause="data_centre"))
    return queued_clicks(workspace, MONTH)


@pytest.fixture
def colleague(workspace):
    return Workspace(workspace.path, "analyst-2")


def reason_box(page):
    [box] = [box for box in page.text_input if box.label == "Reason"]
    return box


def reasons(workspace):
    return [reason for (reason,) in workspace.read().rows("SELECT reason FROM decisions")]


def test_a_case_is_overruled_only_by_the_press_that_was_warned(
    workspace, colleague, flagged, open_page
):
    decide_clicks(colleague, flagged, "ham", "A partner")
    page = open_page(workspace, "review", case=CASE)
    reason_box(page).set_value("A bot")
    press(page, "Confirm spam")
    assert "analyst-2 cleared this first" in text_of(page)
    page.run()  # the warning goes, and its leave with it
    press(page, "Confirm spam")
    assert "“A partner”" in text_of(page) and "Press again" in text_of(page)
    assert tally(workspace) == {"cleared": 55}
    press(page, "Confirm spam")
    assert reasons(workspace) == ["A partner", "A bot"]


def test_a_case_that_was_partly_decided_meanwhile_goes_on_with_the_rest(
    workspace, colleague, flagged, open_page
):
    page = open_page(workspace, "review")
    decide_clicks(colleague, flagged[:5], "ham", "A partner")
    reason_box(page).set_value("A bot")
    press(page, "Confirm spam")
    assert "on 5 clicks" in text_of(page) and "Press again" not in text_of(page)
    press(page, "Confirm spam")
    assert tally(workspace) == {"confirmed": 50, "cleared": 5}
    assert reasons(workspace) == ["A partner", "A bot"]


def test_a_trail_warns_too_and_keeps_the_reason_when_weeks_are_added(
    workspace, colleague, open_page
):
    mondays = [date(2025, 11, 3), date(2025, 11, 10)]
    weeks = pd.DataFrame({"user_id": "u1", "period_start": mondays, "flagged": True})
    store(workspace, "user_scores", weeks)
    store(workspace, "requests", weeks.assign(time=pd.to_datetime(mondays), ip="192.0.2.1"))
    decide_user(colleague, "u1", mondays[:1], "ham", "A courier")
    page = open_page(workspace, "trail", user="u1", week="2025-11-03")
    reason_box(page).set_value("Scans")
    [others] = [box for box in page.checkbox if box.label.startswith("Include")]
    others.check().run()
    press(page, "Confirm spam")
    assert "“A courier” (decision 1, on 1 week)" in text_of(page)
    press(page, "Confirm spam")
    assert workspace.read().rows("SELECT reason FROM user_verdicts") == [("Scans",)] * 2
    assert reason_box(page).value == ""


def test_decisions_marks_what_was_overruled_and_asks_before_taking_anothers_back(
    workspace, colleague, flagged, open_page
):
    decide_clicks(workspace, flagged, "ham", "A partner")
    decide_clicks(colleague, flagged[:52], "spam", "A bot")
    page = open_page(workspace, "review", view="Decisions")
    assert "Overruled by analyst-2 on 52 of 55" in text_of(page)
    page.button(key="take back 2").click().run()
    assert "Your undo was not recorded" in text_of(page)
    page.button(key="take back 2 when warned").click().run()
    assert tally(workspace) == {"cleared": 55} and "Overruled" not in text_of(page)


def test_undo_goes_back_to_the_month_and_the_case_of_the_decision(workspace, flagged, open_page):
    scored(workspace, visits(20, cause="data_centre", start="2025-10-06 10:00"))
    page = open_page(workspace, "review")
    press(page, "Clear")
    page.selectbox(key="month").select("2025-10").run()
    press(page, "Undo")
    assert "in 2025-11" in page.toast[0].value.replace("\\", "")
    assert page.selectbox(key="month").value == MONTH and "**55 clicks" in text_of(page)


def test_a_second_press_of_the_same_button_is_given_the_first_ones_result():
    once = Once[str]()
    assert (once(lambda: "first"), once(lambda: "second")) == ("first", "first")


def test_a_sources_history_shows_its_share_and_takes_nobody_elses_back(workspace, open_page):
    scored(workspace, visits(12, cause="data_centre"), visits(30, "198.51.100.1", "data_centre"))
    decide_clicks(workspace, queued_clicks(workspace, MONTH), "spam", "Bots", subject="In bulk")
    page = open_page(workspace, "review", case=CASE)
    assert "12 clicks in 2025-11, as part of a decision on 42 (In bulk)" in text_of(page)
    assert "Take back" not in [button.label for button in page.button]


def test_spot_checks_are_told_apart_under_decisions(workspace, open_page):
    scored(workspace, visits(1, cause=None))
    press(open_page(workspace, "review", view="Spot check"), "Clear")
    listed = text_of(open_page(workspace, "review", view="Decisions"))
    assert "Spot check of 192.0.2.1 on 3 November at 11:00, 1 click" in listed


def test_a_store_shows_what_is_confirmed_open_and_credited(workspace, flagged, open_page):
    scored(workspace, disputed := visits(1, "198.51.100.1", None))
    decide_clicks(workspace, flagged[:52], "spam", "A bot")
    decide_clicks(workspace, disputed, "spam", "Disputed")
    page = open_page(workspace, "stores")
    figures = {metric.label: (metric.value, metric.delta) for metric in page.metric}
    assert figures["Confirmed"] == ("53", "106.00 SEK credited")
    assert figures["Open"] == ("3", "6.00 SEK at stake")
    links = " ".join(link.proto.label for link in page.get("page_link"))
    assert "55 clicks: 52 confirmed, 3 open · 104.00 SEK credited" in links


def test_a_link_to_an_unknown_store_or_day_opens_no_other_unnoticed(workspace, flagged, open_page):
    page = open_page(workspace, "stores", store="s9")
    assert "“s9” has no clicks in 2025-11" in text_of(page) and not page.metric
    assert "is shown" in open_page(workspace, "stores", day="2025-10-01").toast[0].value
