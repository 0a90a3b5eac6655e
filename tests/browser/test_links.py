import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from botsieve.insight.stores import store_names
from browser.driving import go_to, menu_of, settle
from builders import clicks, store
from pages.menu import MENU


@pytest.mark.slow
def test_the_month_is_always_in_the_link_and_follows_from_page_to_page(console, workspace):
    for day in "2025-10-03", "2025-11-03":
        store(workspace, "clicks", clicks("10:00 192.0.2.1 a", day=day))
    page = console(workspace, "/find")
    expect(page).to_have_url(re.compile(r"/explore\?month=2025-11$"))

    page.get_by_role("combobox", name="Month").click()
    page.get_by_role("option", name="2025-10").click()
    settle(page)
    go_to(page, "Exports")
    expect(page).to_have_url(re.compile(r"/exports\?month=2025-10$"))

    shared = console(workspace, "/find?month=2025-10")
    expect(shared.get_by_role("combobox", name="Month")).to_have_value("2025-10")


@pytest.mark.slow
def test_the_menu_fits_a_laptop_and_old_links_lead_on(console, built_small):
    page = console(built_small, "/trail")
    page.set_viewport_size({"width": 1366, "height": 600})  # 768, less the browser's own bars
    expect(menu_of(page).last).to_be_in_viewport(ratio=1)
    assert menu_of(page).count() == len(MENU)
    expect(menu_of(page).and_(page.locator("[aria-current=page]"))).to_contain_text("Users")
    go_to(page, "This month")
    expect(page.get_by_text("cases to review")).to_be_visible()

    name = min(store_names(built_small, "2025-10").values())
    page = console(built_small, f"/?month=2025-10&only_store={quote(name)}")
    expect(page.get_by_text("Clicks by day")).to_be_visible()
    expect(page.get_by_role("combobox", name="Month")).to_have_value("2025-10")
    expect(page.get_by_role("combobox", name="Store")).to_have_value(name)
