import re

import pytest
from playwright.sync_api import expect

from browser.reviewing import on_case, press, says, tick
from review.flagging import scored, tally, visits


@pytest.mark.slow
def test_a_link_to_one_crawler_opens_it_and_its_clicks_are_decided_apart(console, workspace):
    agents = {"bingbot/2.0": 5, "Googlebot/2.1": 3}
    crawls = [visits(n, cause="declared_crawler", user_agent=a) for a, n in agents.items()]
    scored(workspace, *(each.assign(score=None) for each in crawls))
    page = console(workspace, "/review?month=2025-11&case=crawler:Googlebot")
    on_case(page, "Crawler Googlebot")

    page.keyboard.press("h")
    says(page, "Cleared 3 clicks")
    on_case(page, "Search engines")
    assert tally(workspace) == {"open": 5, "cleared": 3}

    tick(page, 1)
    on_case(page, "Crawler bingbot")
    expect(page).to_have_url(re.compile(r"case=crawler(:|%3A)bingbot"))
    press(page, "All of “Search engines”")
    on_case(page, "Search engines")
