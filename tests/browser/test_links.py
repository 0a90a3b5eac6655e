import re

import pytest
from playwright.sync_api import expect

from browser.driving import go_to, settle
from builders import clicks, store


@pytest.mark.slow
def test_the_month_is_always_in_the_link_and_follows_from_page_to_page(console, workspace):
    for day in "2025-10-03", "2025-11-03":
        store(workspace, "clicks", clicks("10:00 192.0.2.1 a", day=day))
    page = console(workspace, "/find")
    expect(page).to_have_url(re.compile(r"/find\?month=2025-11$"))

    page.get_by_role("combobox", name="Month").click()
    page.get_by_role("option", name="2025-10").click()
    settle(page)
    go_to(page, "Exports")
    expect(page).to_have_url(re.compile(r"/exports\?month=2025-10$"))

    shared = console(workspace, "/find?month=2025-10")
    expect(shared.get_by_role("combobox", name="Month")).to_have_value("2025-10")
