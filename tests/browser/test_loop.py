"""From a hunch to a rule to a credit."""

from decimal import Decimal

import pytest
from playwright.sync_api import expect

from browser.driving import download, go_to, settle
from browser.reviewing import downloaded_rows, press, says, shows, table_of
from review.flagging import scored, visits

PARTNER, _ROW_PX = "klickbonus", 26


def source_row(page, source):
    return table_of(page).locator("tbody tr").filter(has_text=source)


def press_source(page, source):
    row = int(source_row(page, source).get_attribute("aria-rowindex")) - 2
    position = {"x": 60, "y": 35 + _ROW_PX * (row + 0.5)}
    table_of(page).hover(position=position)
    table_of(page).click(position=position)


def filter_is(page, text):
    expect(page.get_by_role("textbox", name="Filter")).to_have_value(text)
    settle(page)


@pytest.mark.slow
def test_a_partner_that_never_buys_becomes_a_rule_and_its_stores_get_the_proof(console, sample):
    paid = sample.read().frame(
        "FROM clicks WHERE publisher = $p AND month_of(time) = '2025-11'", p=PARTNER
    )
    page = console(sample, "/explore")
    cells = source_row(page, PARTNER).locator("td")
    expect(cells.nth(4)).to_have_text("0")  # orders
    press_source(page, PARTNER)
    filter_is(page, f'source = "{PARTNER}"')
    shows(page, "No orders, where about")
    page.reload()
    shows(page, f"{len(paid):,} clicks")

    press(page, "Save as a rule")
    dialog = page.get_by_role("dialog")
    dialog.get_by_text("Confirm as a standing decision").click()
    credit = dialog.get_by_role("row").filter(has_text="2025‑11").filter(has_text="as spam")  # noqa: RUF001
    expect(credit).to_contain_text(f"-{paid['price'].sum():,.2f}")
    assert not sample.read().count("decided_clicks")
    press(page, "Confirm in my name")
    says(page, f"Confirmed {len(paid):,} clicks")

    go_to(page, "Rules")
    shows(page, "decided overturned by analysts")
    go_to(page, "Exports")
    stores = downloaded_rows(page, "Stores")
    assert sum(Decimal(row["credit"]) for row in stores) == round(Decimal(paid["price"].sum()), 2)
    store = paid["store_name"].mode()[0]
    page.get_by_role("combobox", name="Store").first.fill(store)
    page.get_by_role("option", name=store).first.click()
    settle(page)
    report = download(page, "Evidence report").read_text(encoding="utf-8")
    assert store in report and f"Clicks from {PARTNER}" in report


@pytest.mark.slow
def test_the_overview_a_case_and_an_old_link_lead_into_explore(console, workspace):
    scored(workspace, visits(30, country="NO", publisher="<b>p</b>"), visits(9, "192.0.2.2", None))
    page = console(workspace, "/overview")
    bar = page.locator(".js-plotly-plot").nth(2).locator(".trace.bars .point").first
    bar.scroll_into_view_if_needed()
    bar.hover(force=True)
    bar.click(force=True)
    filter_is(page, 'country = "NO"')
    day = page.locator(".js-plotly-plot").first.locator(".trace.bars .point").nth(2)
    day.hover(force=True)
    day.click(force=True)
    filter_is(page, 'country = "NO" and day = "2025-11-03"')

    go_to(page, "Review")
    press(page, "More like these")
    page.get_by_role("link", name="Source:").click()
    filter_is(page, 'source = "<b>p</b>"')
    shows(page, "30 clicks, 60.00 SEK")

    page = console(workspace, "/find?month=2025-11&ip=192.0.2.2")
    shows(page, "Not flagged: 9")
