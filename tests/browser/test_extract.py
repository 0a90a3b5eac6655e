import pytest
from playwright.sync_api import expect

from browser.driving import go_to, tabs_of
from browser.reviewing import shows
from builders import store
from review.flagging import scored, visits


@pytest.mark.slow
def test_an_extract_says_what_it_is_and_leaves_out_the_pages_that_would_mislead(console, workspace):
    scored(workspace, visits(20, "192.0.2.1"))
    day = workspace.read().frame("SELECT min(time) AS time FROM clicks")
    store(workspace, "log_totals", day.assign(table_name="clicks", rows=5_000_000))

    page = console(workspace, "/stores")
    shows(page, "This page needs a workspace with whole logs.")
    for title in "Stores", "Import":
        expect(page.get_by_test_id("stSidebarNav").get_by_text(title)).to_have_count(0)
    go_to(page, "Overview")
    shows(page, "An extract: 20 of 5,000,000 clicks")
    expect(page.locator(".js-plotly-plot")).to_be_visible()
    go_to(page, "Exports")
    expect(tabs_of(page)).to_have_text(["Exports", "Rates"])
    expect(page.get_by_role("button", name="Confirmed spam")).to_be_enabled()
    expect(page.get_by_role("button", name="Stores")).to_be_disabled()
