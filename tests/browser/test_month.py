import html
from decimal import Decimal

import pandas as pd
import pytest
from playwright.sync_api import expect

from botsieve.exports.registry import EXPORTS
from browser.driving import download, go_to, settle
from browser.reviewing import (
    downloaded_rows,
    give_reason,
    on_case,
    press,
    says,
    shows,
    sign_as,
    table_of,
)

NAMES = ["=1+1", "<b>x</b>", "[a](b)", "O'Brien"]
# Each crawler's address and clicks. They go to the four stores in turn, at 2.50 SEK each.
CRAWLERS = {"ClaudeBot": ("192.0.2.1", 16), "UptimeRobot": ("198.51.100.1", 12)}
CRAWLERS["AhrefsBot"] = ("203.0.113.1", 8)


def write_log(file):
    """A November with the three crawlers, and 40 people who click once."""
    visitors = [
        (address, f"Mozilla/5.0 (compatible; {name}/2.0) {name}/2.1")
        for name, (address, count) in CRAWLERS.items()
        for _ in range(count)
    ]
    visitors += [(f"10.{number}.0.1", "Mozilla/5.0 Firefox/140.0") for number in range(40)]
    rows = pd.DataFrame(visitors, columns=["ip", "user_agent"])
    rows.assign(
        click_id="c" + rows.index.astype(str),
        time=pd.Timestamp("2025-11-01 13:00") + pd.to_timedelta(rows.index * 7 % 29, "D"),
        store_id=rows.index % 4,
        store_name=NAMES * (len(rows) // 4),
        country="SE",
    ).to_csv(file, index=False)
    return file


def upload(page, file, button):
    page.locator("input[type=file]").set_input_files(file)
    shows(page, file.name)
    press(page, button)


@pytest.mark.slow
def test_a_month_from_import_to_close(console, workspace, tmp_path):
    one = console(workspace, "/import_logs")
    sign_as(one, "analyst-1")
    upload(one, write_log(tmp_path / "log.csv"), "Import clicks")
    shows(one, "Clicks loaded")
    go_to(one, "Rates")
    shows(one, "neither price nor rate: 76")
    (tmp_path / "prices.csv").write_text("valid_from,rate\n2025-01-01,2.50\n")
    upload(one, tmp_path / "prices.csv", "Import rates")
    shows(one, "Every click of 2025-11 has a price or a rate")
    go_to(one, "Review")
    press(one, "Score now")
    on_case(one, "AI crawlers")
    for name in NAMES:
        expect(one.get_by_test_id("stPlotlyChart").get_by_text(name, exact=True)).to_be_visible()

    two = console(workspace, "/review")
    sign_as(two, "analyst-2")
    one.keyboard.press("s")
    on_case(one, "Monitors")
    two.keyboard.press("h")
    shows(two, "analyst-1 confirmed this first")
    two.context.close()

    seo, monitors = "SEO and marketing crawlers", "Monitors"
    for key, title in [("n", seo), ("b", monitors), ("h", seo), ("u", monitors), ("k", seo)]:
        one.keyboard.press(key)
        on_case(one, title)
    give_reason(one, "=Known [bot](x)")
    press(one, "Confirm spam")
    on_case(one, "Monitors")

    go_to(one, "Close the month")
    shows(one, "12 undecided clicks (30.00 SEK) will be billed.")
    expect(one.get_by_role("button", name="Close 2025-11")).to_be_disabled()
    for acknowledgement in ("Bill the undecided clicks", "I have read the warnings"):
        one.get_by_text(acknowledgement).click()
        settle(one)
    press(one, "Close 2025-11")
    shows(one, "Closed 2025-11 as version 1.")
    assert set(NAMES) <= set(table_of(one).locator("td").all_text_contents())

    go_to(one, "Review")
    shows(one, "Confirming credits 12 clicks, 30.00 SEK")
    press(one, "Confirm spam")
    says(one, "Confirmed 12 clicks")

    go_to(one, "Exports")
    check_november(one)
    one.get_by_role("combobox", name="Month").click()
    one.get_by_role("option", name="2025-12").click()
    shows(one, "2025-12 is still open")
    adjustments = downloaded_rows(one, "Adjustments")
    assert [(row["number"], Decimal(row["amount"])) for row in adjustments] == [
        (number, Decimal("-7.5")) for number in "1234"
    ]
    credited = {row["click_id"] for row in downloaded_rows(one, "Adjusted ids")}
    assert credited == {f"c{number}" for number in range(16, 28)}

    go_to(one, "Audit trail")
    trail = downloaded_rows(one, "Audit trail")
    assert {row["actor"] for row in trail} == {"analyst-1"}
    assert [row["action"] for row in trail if row["action"] != "download"] == [
        *("import clicks", "import rates", "score clicks", "decide", "decide", "undo", "decide"),
        *("close month", "decide", "enter adjustments"),
    ]


def check_november(page):
    """It is as it was closed: ClaudeBot and AhrefsBot are credited, and the monitor is billed."""
    unchecked = set(EXPORTS) - {"adjustments", "adjusted-ids", "audit", "rates", "clicks"}
    unchecked -= {"trend", "trend-report"}  # on a page of their own

    def rows(what):
        unchecked.remove(what)
        return downloaded_rows(page, EXPORTS[what].title)

    def text(what):
        unchecked.remove(what)
        return download(page, EXPORTS[what].title).read_text(encoding="utf-8")

    confirmed = {f"c{number}" for number in [*range(16), *range(28, 36)]}
    spam = rows("spam")
    assert {row["click_id"] for row in spam} == confirmed
    assert {row["click_id"] for row in rows("spam-ids")} == confirmed
    assert "'=Known [bot](x)" in {row["reason"] for row in spam}

    columns = ["gross_clicks", "removed_after_analysis", "billable_clicks", "credit", "amount_due"]
    stores = {row["store_name"]: [Decimal(row[c]) for c in columns] for row in rows("stores")}
    assert stores == {name: [19, 6, 13, 15, Decimal("32.5")] for name in ["'=1+1", *NAMES[1:]]}

    assert text("block-cidr").split() == ["192.0.2.1/32", "203.0.113.1/32"]
    assert text("block-google-ads").split() == ["192.0.2.1", "203.0.113.1"]
    assert text("block-nginx").endswith("deny 192.0.2.1/32;\ndeny 203.0.113.1/32;\n")
    assert sum(row["flagged"] == "true" for row in rows("click-scores")) == 36
    assert sum(int(row["clicks"]) for row in rows("sources")) == 76
    assert len(rows("click-features")) == 76
    assert rows("crawlers") == rows("user-scores") == []

    page.get_by_role("combobox", name="Store").click()
    page.get_by_role("option", name="<b>x</b> (1)").click()
    settle(page)
    report = text("evidence")
    assert f"<h1>{html.escape('<b>x</b>')}</h1>" in report
    assert "192.0.x.x" in report
    assert not any(secret in report for secret in ("192.0.2.1", "Brien", "=1+1"))
    assert unchecked == set()
