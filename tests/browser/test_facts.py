import pytest
from playwright.sync_api import expect

from behaviour.sites import MONTH, home, line, people, queue_of
from botsieve.review.history import history
from browser.driving import settle
from browser.reviewing import press, says, shows, table_of


@pytest.mark.slow
def test_a_case_of_an_access_log_is_decided_without_the_raw_log(console, workspace):
    bot, markup = home(150), "https://a.example/<b>:red[x]</b>"
    walk = [
        line(bot, n * n, f"/product/{500 + n}", status=404 if n > 5 else 200, referrer=markup)
        for n in range(57)
    ]
    queue_of(workspace, [*people(), *walk])
    page = console(workspace, f"/review?month={MONTH}&case=address:{bot}")
    facts = "57 pages in 52 minutes, no assets, 51 not found, product ids in order"
    shows(page, facts)
    expect(page.get_by_role("row", name="Statuses")).to_contain_text("404 Not Found")
    expect(page.get_by_role("row", name="Referrers")).to_contain_text(markup)
    expect(page.get_by_role("columnheader", name="Ordinary visitors")).to_be_visible()

    page.get_by_role("tab", name="Lines of the log").click()
    settle(page)
    expect(table_of(page)).to_contain_text("/product/501")
    shows(page, "An ordinary visitor")

    page.get_by_role("tab", name="Reasons and timeline").click()
    shows(page, "Loaded no images, styles or scripts")

    press(page, "Confirm spam")
    says(page, "Confirmed 6 clicks as spam")
    assert history(workspace, month=MONTH)["facts"][0].startswith(facts)
