import pytest
from playwright.sync_api import expect

from browser.driving import settle
from browser.reviewing import give_reason, on_case, press, says, shows, sign_as, table_of, tick
from review.flagging import scored, tally, visits

pytestmark = pytest.mark.slow

FIRST, SECOND, THIRD = ADDRESSES = ["192.0.2.1", "198.51.100.1", "203.0.113.1"]
CLEAR = "Clear Shortcut H"  # a table with ticks has a “Clear selection”


@pytest.fixture
def three_cases(workspace):
    scored(workspace, *(visits(14 - n, ip, "data_centre") for n, ip in enumerate(ADDRESSES)))
    return workspace


def decisions(workspace):
    return workspace.read().rows("SELECT decided_by, verdict, reason, clicks FROM decisions")


def press_twice(page, button):
    """Both presses land on the button as it was drawn, however quick the server is."""
    button = page.get_by_role("button", name=button).locator("visible=true").first
    button.evaluate(
        "async b => { b.click(); await new Promise(r => setTimeout(r, 60)); b.click() }"
    )


def test_an_analyst_overrules_another_only_after_a_warning(console, three_cases):
    one, two = console(three_cases, "/review"), console(three_cases, "/review")
    sign_as(one, "analyst-1")
    sign_as(two, "analyst-2")
    give_reason(one, "A partner")
    press(one, "Clear")
    on_case(one, f"Address {SECOND}")

    two.get_by_text("Show the clicks").click()  # a redraw, which knows of the clearing
    tick(two, 1)
    shows(two, "1 click left out")
    give_reason(two, "A bot")
    two.get_by_role("heading", level=1).click()
    press_twice(two, "Confirm spam")
    shows(two, "analyst-1 cleared this first")
    shows(two, "“A partner” (decision 1, on 13 clicks)")
    assert tally(three_cases) == {"cleared": 14, "open": 25}
    expect(two.get_by_role("textbox", name="Reason")).to_have_value("A bot")
    two.keyboard.press("s")
    says(two, "Overruled analyst-1 on 13 clicks")
    assert decisions(three_cases)[1:] == [("analyst-2", "spam", "A bot", 13)]

    one.get_by_role("radio", name="Bulk").click()
    shows(one, "Tick cases")
    tick(one, 0)
    shows(one, "2 cases: 25 clicks")
    give_reason(one, "Bots")
    two.goto(two.url.partition("/review")[0] + f"/find?ip={SECOND}")
    shows(two, "Tick the clicks")
    tick(two, 0)
    shows(two, "Ticked: 13 clicks")
    give_reason(two, "A customer")
    press(two, CLEAR)
    says(two, "Cleared 13 clicks")
    press(one, "Confirm spam")
    shows(one, "analyst-2 cleared this first")
    shows(one, "1 case: 12 clicks")
    press(one, "Confirm spam")
    says(one, "Confirmed 12 clicks")

    two.goto(two.url.replace(SECOND, THIRD))
    shows(two, "Tick the clicks")
    tick(two, 0)
    shows(two, "Ticked: 12 clicks")
    give_reason(two, "Another customer")
    press(two, CLEAR)
    shows(two, "analyst-1 confirmed this first")
    press(two, CLEAR)
    says(two, "Overruled analyst-1 on 12 clicks")

    one.get_by_role("radio", name="Decisions").click()
    shows(one, "Overruled by analyst-2 on 13 of 14")


def test_a_double_press_is_one_decision_with_one_undo(console, three_cases):
    page = console(three_cases, "/review")
    press_twice(page, "Confirm spam")
    on_case(page, f"Address {SECOND}")
    says(page, "Confirmed 14 clicks")
    assert len(decisions(three_cases)) == 1
    expect(page.get_by_text("not recorded")).to_have_count(0)
    press_twice(page, "Undo")
    on_case(page, f"Address {FIRST}")
    expect(page.get_by_text("already undone")).to_have_count(0)
    assert tally(three_cases) == {"open": 39}


def test_a_tables_toolbar_leaves_undo_free(console, three_cases):
    def assert_free():
        table_of(page).hover()
        toolbar = page.get_by_test_id("stDataFrame").get_by_test_id("stElementToolbarButton").first
        expect(toolbar).to_be_visible()
        settle(page)
        undo = page.get_by_role("button", name="Undo").locator("visible=true").bounding_box()
        assert undo["y"] + undo["height"] <= toolbar.bounding_box()["y"]

    page = console(three_cases, "/review?view=Bulk")
    assert_free()
    page.get_by_role("radio", name="Cases").click()
    page.get_by_text("Show the clicks").click()
    shows(page, "Tick a click")
    assert_free()
