import pytest
from playwright.sync_api import expect

from botsieve.causes.settings import RuleSettings
from browser.driving import go_to, settle
from review.flagging import scored, visits


@pytest.mark.slow
def test_a_day_leads_to_its_case_and_a_limit_is_previewed_before_it_is_saved(console, workspace):
    scored(
        workspace,
        visits(30, "192.0.2.1"),
        visits(12, "192.0.2.2", start="2025-11-04 10:00"),
        visits(20, "192.0.2.3", None, store_id="s2", hosting=True),
        visits(20, "192.0.2.4", None, store_id="s2", start="2025-11-04 10:00"),
    )
    page = console(workspace, "/stores")
    expect(page.get_by_role("link", name="Address 192.0.2.1")).to_be_visible()
    second_day = page.locator(".trace.bars").nth(1).locator(".point").nth(1)
    second_day.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text("12 clicks")
    second_day.click(force=True)
    page.get_by_role("link", name="Address 192.0.2.2").click()
    expect(page.get_by_role("heading", name="Address 192.0.2.2")).to_be_visible()

    go_to(page, "Rules")
    page.get_by_role("spinbutton", name="Clicks in a day").fill("15")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Joining the queue: 20 clicks, 40.00 SEK")).to_be_visible()
    assert workspace.read().settings(RuleSettings).data_centre_clicks == 60
    page.get_by_role("button", name="Save these limits").click()
    expect(page.get_by_role("button", name="Save these limits")).to_have_count(0)
    settle(page)
    assert workspace.read().settings(RuleSettings).data_centre_clicks == 15
