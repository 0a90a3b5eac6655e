import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from botsieve.review.cases import cases, open_cases
from botsieve.review.queue import queued_clicks
from botsieve.review.spot_checks import spot_check
from browser.driving import download, go_to, settle
from browser.reviewing import (
    downloaded_rows,
    give_reason,
    on_case,
    press,
    says,
    shows,
    sign_as,
    tick,
)
from builders import clicks, store

MONTH = "2025-11"


def test_the_whole_job_on_a_small_site(console, small):
    queue, flagged = open_cases(cases(small, MONTH)), queued_clicks(small, MONTH)
    first, second = (flagged[flagged["case_id"] == case] for case in queue["case_id"][:2])
    missed = spot_check(small, MONTH).clicks["click_id"][0]

    page = console(small, "/review")
    sign_as(page, "analyst-2")
    on_case(page, queue["title"].iloc[0])
    for part in ("Reasons", "Starting point", "Timeline", "Stores hit", "History"):
        expect(page.get_by_test_id("stMain")).to_contain_text(part)

    page.get_by_text("Show the clicks").click()
    tick(page, 1)
    shows(page, "1 click left out")
    give_reason(page, "Scrapes through the night")
    press(page, "Confirm spam")
    says(page, f"Confirmed {len(first) - 1} clicks as spam")
    shows(page, f"Not included: {len(first) - 1} confirmed")
    press(page, "Clear")
    on_case(page, queue["title"].iloc[1])
    press(page, "Clear")
    says(page, f"Cleared {len(second)} clicks")

    page.get_by_role("radio", name="Bulk").click()
    shows(page, "Tick cases")
    tick(page, 0)
    rest = flagged.drop([*first.index, *second.index])
    shows(page, f"{len(queue) - 2} cases: {len(rest):,} clicks, {rest['amount'].sum():,.2f} SEK")
    give_reason(page, "Bots")
    press(page, "Confirm spam")
    shows(page, "100% of")

    page.get_by_role("radio", name="Spot check").click()
    shows(page, "0 of 50 checked")
    shows(page, "typical is")
    press(page, "Confirm spam")
    shows(page, "You found 1 in 1")

    go_to(page, "Exports")
    rows = downloaded_rows(page, "Confirmed spam")
    assert {row["click_id"]: row["reason"] for row in rows} == {
        **dict.fromkeys(first["click_id"][1:], "Scrapes through the night"),
        **dict.fromkeys(rest["click_id"], "Bots"),
        missed: "Reviewed: found in a spot check",
    }
    assert {row["decided_by"] for row in rows} == {"analyst-2"}
    page.get_by_role("radio", name="Excel", exact=True).click()
    settle(page)
    with download(page, "Confirmed spam").open("rb") as file:
        lines = CalamineWorkbook.from_filelike(file).get_sheet_by_index(0).to_python()
    assert [line[0] for line in lines[1:]] == [row["click_id"] for row in rows]


@pytest.mark.slow
def test_a_tick_stays_with_its_click_when_the_table_changes_under_it(console, workspace):
    def arrive(click_id, time):
        store(workspace, "clicks", clicks(f"{time} 192.0.2.1 s1", click_id=click_id))

    arrive("b", "10:02")
    arrive("c", "10:03")
    page = console(workspace, "/find?ip=192.0.2.1")
    tick(page, 2)
    shows(page, "Ticked: 1 click")

    arrive("a", "10:01")
    sign_as(page, "analyst-2")  # any change redraws the table
    shows(page, "Not flagged: 3")
    arrive("0", "10:00")  # and this one is not even on screen at the press
    give_reason(page, "Disputed")
    press(page, "Confirm spam")
    says(page, "Confirmed 1 click as spam")
    assert workspace.read().rows("SELECT click_id FROM click_verdicts") == [("c",)]
