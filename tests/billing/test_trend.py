from decimal import Decimal

import pandas as pd
import pytest

from billing.bills import DECEMBER, NOVEMBER, close, decide, exported, november, set_rates, table
from botsieve.billing.closing import reopen_month
from botsieve.billing.ledger import open_books
from botsieve.billing.tallies import category_of
from botsieve.billing.trend import split_by, trend_of
from botsieve.causes.cause import InvalidTraffic
from botsieve.causes.registry import CAUSES, named
from botsieve.review.cases import cases, invalid_traffic
from botsieve.review.decisions import undo
from botsieve.review.rule_changes import add_rule, change_rule
from builders import clicks, store
from page_reading import words_of
from review.flagging import scored, visits

AS_ON_THE_BILL = {
    "net_clicks": "billable_clicks",
    "net_amount": "billable_amount",
    **{name: name for name in ("gross_clicks", "gross_amount", "credit", "amount_due")},
    **{name: name for name in ("adjustment_clicks", "adjustment_amount", "unpriced_clicks")},
    "removed_before_import": "removed_before_import",
}


def reconciled(workspace):
    """The trend by month, once it has been held against the bill and its own splits."""
    books = open_books(workspace, None)
    months = {row["month"]: row for row in trend_of(books).to_pylist()}
    bills = pd.DataFrame(table(workspace, "stores", None))
    assert list(months) == list(bills["month"].unique())
    splits = [split_by(books, each).to_pandas() for each in ("store", "source")]
    for month, row in months.items():
        for ours, theirs in AS_ON_THE_BILL.items():
            assert row[ours] == bills.loc[bills["month"] == month, theirs].map(Decimal).sum(), ours
        for unit in "clicks", "amount":
            parts = ("net", "general_invalid", "sophisticated_invalid")
            assert row[f"gross_{unit}"] == sum(row[f"{part}_{unit}"] for part in parts)
        for split in splits:
            sums = split[split["month"] == month].drop(columns=["month", "key", "name"]).sum()
            assert sums["gross_clicks"] == row["gross_clicks"]
            assert sums["general_clicks"] == row["general_invalid_clicks"]
            assert sums["sophisticated_clicks"] == row["sophisticated_invalid_clicks"]
            assert sums["general_credit"] + sums["sophisticated_credit"] == row["credit"]
            assert sums["later_amount"] == row["credited_later_amount"]
    return months


def figures(row, *names):
    return tuple(row[f"{name}_clicks"] for name in names)


SHARES = "general_invalid", "sophisticated_invalid", "net"


@pytest.mark.parametrize(
    ("causes", "category"),
    [
        ("", "SIVT"),
        ("data_centre repeat_click", "GIVT"),
        ("data_centre model", "SIVT"),
        ("declared_crawler model", "GIVT"),
        ("declared_crawler impostor", "SIVT"),
        ("deny_list impostor model", "GIVT"),
    ],
)
def test_the_category_of_a_click(causes, category):
    assert category_of([CAUSES[name] for name in causes.split()]) == category


def test_the_category_is_the_one_that_the_case_shows(built_small):
    snapshot = built_small.read()
    for case in cases(built_small, NOVEMBER).to_dict("records"):
        assert category_of(named(snapshot, case["causes"])) == invalid_traffic(snapshot, case)


def test_an_empty_workspace_has_only_the_header(workspace):
    assert exported(workspace, "trend", None).read_text().splitlines()[0].startswith("month,")
    assert table(workspace, "trend", None) == []


@pytest.mark.slow
def test_it_reconciles_while_a_month_is_open_closed_adjusted_and_reopened(workspace):
    november(workspace)
    set_rates(workspace, "store_id,rate\n20,32\n")
    decide(workspace, "a")
    assert figures(reconciled(workspace)[NOVEMBER], *SHARES) == (1, 1, 4)

    close(workspace)
    as_closed = [exported(workspace, "trend").read_text()]
    as_closed.append(exported(workspace, "trend-report", suffix=".html").read_text("utf-8"))
    decide(workspace, "df")
    undo(workspace, 1)
    store(workspace, "clicks", clicks("12:00 192.0.2.9 20", price=64, publisher="late"))
    months = reconciled(workspace)
    assert figures(months[NOVEMBER], *SHARES, "credited_later", "billed_later") == (1, 1, 4, 2, 2)
    assert months[NOVEMBER]["credited_later_amount"] == 8 + 32
    assert months[NOVEMBER]["billed_later_amount"] == Decimal("64.1")
    assert months[DECEMBER]["amount_due"] == Decimal("24.1")
    assert exported(workspace, "trend").read_text() == as_closed[0]
    assert exported(workspace, "trend-report", suffix=".html").read_text("utf-8") == as_closed[1]

    exported(workspace, "adjustments", None)
    assert reconciled(workspace) == months, "entering the adjustments changes nothing"
    with workspace.write("test") as change:  # as an earlier release closed it
        change.list_parts([], replacing=change.parts("closed_tallies"))
    assert reconciled(workspace) == months

    reopen_month(workspace, NOVEMBER, "Wrong rates")
    months = reconciled(workspace)
    assert figures(months[NOVEMBER], *SHARES, "credited_later", "billed_later") == (1, 2, 4, 0, 0)
    assert months[DECEMBER]["amount_due"] == 0
    assert table(workspace, "trend", version=1)[0]["sophisticated_invalid_clicks"] == "1"


@pytest.mark.slow
def test_a_closed_month_keeps_the_category_that_a_rule_had(workspace):
    paid = visits(3, cause=None, publisher="<b>ptc")
    december = visits(2, cause=None, publisher="<b>ptc", start="2025-12-03")
    scored(workspace, paid, december, visits(5, "192.0.2.2", None, referrer="https://www.a.se/x"))
    add_rule(workspace, "Paid", 'publisher contains "ptc"', action="confirm")
    close(workspace)
    assert figures(reconciled(workspace)[DECEMBER], *SHARES) == (0, 2, 0)
    change_rule(workspace, "Paid", category=InvalidTraffic.GENERAL)
    months = reconciled(workspace)
    assert figures(months[NOVEMBER], *SHARES) == (0, 3, 5)
    assert figures(months[DECEMBER], *SHARES) == (2, 0, 0)

    report = exported(workspace, "trend-report", None, ".html").read_text("utf-8")
    assert "<b>ptc" not in report
    for row in (
        "November 2025 Closed 8 0 3 37.5% 6.00",
        "All 10 2 3 50.0% 10.00",
        "s1 10 2 3 50.0% 10.00",
        "<b>ptc 5 2 3 100.0% 10.00",
        "a.se 5 0 0 0.0% 0.00",
    ):
        assert row in words_of(report)
