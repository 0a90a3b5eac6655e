import pytest
from playwright.sync_api import expect

from billing.bills import set_rates
from botsieve.billing.rates import stored_rates
from browser.driving import go_to, settle
from browser.reviewing import downloaded_rows, press, says, shows, tick
from review.flagging import scored, tally, visits


def add(page, scope, source, choice):
    page.get_by_role("combobox", name="What").click()
    page.get_by_role("option", name=scope).click()
    page.get_by_role("textbox", name="Source").fill(source)
    page.get_by_text(choice, exact=True).click()
    page.get_by_role("textbox", name="Note").fill("Why")
    press(page, "Add to the list")


@pytest.mark.slow
def test_money_moves_only_after_its_effect_is_shown(console, workspace, tmp_path):
    set_rates(workspace, "valid_from,rate\n2025-01-01,2\n")
    scored(
        workspace,
        visits(7, "31.0.0.1", None, price=None),
        visits(5, "192.0.2.1", "data_centre", price=None, store_id="s2"),
    )
    page = console(workspace, "/lists")
    add(page, "Range", "10.87.203.0/2", "Deny as a standing decision")
    shows(page, "The bills change by -14.00 SEK")
    assert tally(workspace) == {"open": 5}
    press(page, "Add it")
    says(page, "Confirmed 7 clicks")
    press(page, "Remove")
    page.get_by_text("Take its decisions back too").click()
    shows(page, "The bills change by +14.00 SEK")
    press(page, "Remove it")
    says(page, "off the deny list")
    assert workspace.read().rows("FROM click_verdicts") == []

    go_to(page, "Rules")
    card = page.locator("[class*='st-key-standing-data_centre']")
    card.get_by_text("Standing decision").click()
    shows(page, "The bills change by -10.00 SEK")
    assert tally(workspace) == {"open": 5}
    press(page, "Confirm in my name")
    says(page, "The rule now stands")

    go_to(page, "Allow and deny")
    add(page, "Address", "192.0.2.1", "Allow")
    page.get_by_text("Bill the clicks that were confirmed").click()
    shows(page, "The bills change by +10.00 SEK")
    press(page, "Add it")
    says(page, "Cleared 5 clicks")

    go_to(page, "Rates")
    (file := tmp_path / "rates.csv").write_text("Store,First day,Rate\ns1,03/04/2025,9.50\n")
    page.locator("input[type=file]").set_input_files(file)
    shows(page, "can be read in more than one way")
    page.get_by_role("combobox", name="Day order").click()
    page.get_by_role("option", name="day-first").click()
    shows(page, "The bills change by +52.50 SEK")
    press(page, "Import rates")
    says(page, "Imported 1 rate")
    assert downloaded_rows(page, "Table of rates")[1]["valid_from"] == "2025-04-03"
    tick(page, 2)
    settle(page)
    press(page, "Delete the ticked rates")
    shows(page, "The bills change by -52.50 SEK")
    page.get_by_role("button", name="Delete", exact=True).click()
    says(page, "Deleted 1 rate")
    assert [rate.store_id for rate in stored_rates(workspace.read())] == [None]

    go_to(page, "Audit trail")
    expect(page.get_by_text("Out: 9.50 SEK for store s1")).to_be_visible()


@pytest.mark.slow
def test_a_case_previews_its_listing_in_place(console, workspace):
    scored(workspace, visits(30, "192.0.2.1"))
    page = console(workspace, "/review")
    press(page, "Allow or deny")
    page.get_by_role("textbox", name="Note").fill("Our monitor")
    press(page, "Add to the list")
    expect(page.get_by_text("Leaving the queue, to be billed")).to_be_visible()
    settle(page)
    press(page, "Add it")
    says(page, "on the allow list")
    assert tally(workspace) == {}
