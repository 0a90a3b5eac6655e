import re

import pytest

from billing.bills import NOVEMBER, close, decide, exported
from botsieve.billing.disputes.profile import profiles
from botsieve.billing.ledger import open_books
from botsieve.billing.statements import store_totals
from botsieve.causes.data_centre import DataCentreLimits
from botsieve.review.list_changes import add_entry
from botsieve.review.rule_changes import add_rule
from botsieve.scoring import queue_clicks
from builders import clicks, store
from page_reading import words_of
from review.flagging import scored, visits


def counted(workspace, subject, store_id="s1"):
    rows = profiles(open_books(workspace, NOVEMBER), store_id).to_pylist()
    return {row["kind"]: row["clicks"] for row in rows if row["subject"] == subject}


def report(workspace, store_id="s1"):
    return exported(workspace, "evidence", NOVEMBER, ".html", store=store_id).read_text("utf-8")


@pytest.mark.slow
def test_each_billed_click_has_one_outcome_and_passes_only_what_it_passed(workspace):
    spam, cleared = visits(32, "192.0.2.6"), visits(2, "192.0.2.2")
    unflagged = visits(1, "192.0.2.1", None, user_agent="iPhone")
    scored(workspace, unflagged, cleared, visits(4, "192.0.2.3"), visits(8, "192.0.2.4"), spam)
    store(workspace, "clicks", clicks(*["10:00 192.0.2.5 s1"] * 16))
    decide(workspace, spam["click_id"])
    decide(workspace, cleared["click_id"], "ham")
    add_entry(workspace, "allow", "address", "192.0.2.4", "The office")
    add_rule(workspace, "Secret partner", 'ip = "192.0.2.3"')

    outcomes = {"not flagged": 1, "cleared": 2, "open": 4, "exempt": 8, "unscored": 16}
    assert counted(workspace, "outcome") == outcomes
    assert counted(workspace, "passed") == {"model": 1, "rule": 19}
    assert counted(workspace, "flagged") == {"model": 6, "rule": 4}
    assert counted(workspace, "device") == {"Phones": 1, "Others": 14, "Not recorded": 16}
    text = words_of(report(workspace))
    assert "31 clicks from 5 addresses" in text
    assert "for a bot's 7 1\n" in text
    assert "crawler" not in text and "Secret" not in text


@pytest.mark.slow
def test_a_check_is_claimed_only_where_it_ran_and_a_closed_month_keeps_that(workspace):
    lines = ["10:00 192.0.2.1 s1", "11:00 192.0.2.2 s1"]
    store(workspace, "clicks", clicks(*lines, user_agent=["Firefox", None], hosting=False))
    with workspace.write("change settings") as change:
        change.save_settings(DataCentreLimits(data_centre=False))
    queue_clicks(workspace)
    ran = {"model": 2, "declared_crawler": 1, "impostor": 1}  # an hour of logs can show no spike
    assert counted(workspace, "passed") == ran

    close(workspace)
    as_closed = report(workspace)
    with workspace.write("change settings") as change:
        change.save_settings(DataCentreLimits(data_centre=True))
    add_entry(workspace, "deny", "address", "192.0.2.1", "A bot")
    queue_clicks(workspace)
    assert counted(workspace, "passed") == ran
    assert report(workspace) == as_closed

    with workspace.write("test") as change:  # as an earlier release closed it
        change.list_parts([], replacing=change.parts("closed_profiles"))
    assert counted(workspace, "outcome") == {"not flagged": 2}
    assert "was not recorded" in report(workspace)


@pytest.mark.slow
def test_the_profiles_reconcile_with_the_bill(built_small):
    books = open_books(built_small, "2025-10")
    bills = store_totals(books).set_index("store_id")["billable_clicks"]
    rows = profiles(books).to_pandas()
    assert {"spike", "patient_source"} <= set(rows["kind"])
    for subject in "outcome", "device":
        sums = rows[rows["subject"] == subject].groupby("store_id")["clicks"].sum()
        assert sums.to_dict() == bills[bills > 0].to_dict()

    file = exported(built_small, "evidence", "2025-10", ".html", store=bills.idxmax())
    profile = file.read_text("utf-8").partition("<h2>The billed")[2].partition("<h2>")[0]
    hours, *tables = profile.split("<table>")
    columns = [re.findall(r": ([\d,]+) billed", hours)]
    columns += [re.findall(r'</td><td class="number">([\d,]+)<', each) for each in tables]
    assert [sum(int(n.replace(",", "")) for n in each) for each in columns] == [bills.max()] * 5
