import tempfile
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from billing.bills import DECEMBER, NOVEMBER, close, decide, november, set_rates, table, total
from botsieve.billing.adjustments import enter_adjustments
from botsieve.billing.closing import reopen_month
from botsieve.insight.overview import overview
from botsieve.review.cases import cases
from botsieve.review.closed_months import is_closed
from botsieve.review.decisions import undo
from botsieve.review.search import find_clicks
from botsieve.workspace import Workspace
from builders import clicks, store
from review.flagging import scored, visits


def adjustments(workspace, month=DECEMBER):
    return [
        (int(row["number"]), row["store_id"], row["cause"], Decimal(row["amount"]))
        for row in table(workspace, "adjustments", month)
    ]


@pytest.mark.slow
def test_a_dispute_an_undo_and_late_clicks_are_numbered_in_the_open_month(workspace):
    november(workspace)
    set_rates(workspace, "store_id,rate\n20,32\n")
    confirmed = decide(workspace, "ab")
    close(workspace)
    set_rates(workspace, "store_id,rate\n20,64\n")
    assert adjustments(workspace) == []

    decide(workspace, "cef", reason="The store disputes these")
    assert adjustments(workspace) == [(1, "20", "confirmed as spam", -48)]
    undo(workspace, confirmed)
    enter_adjustments(workspace)
    store(workspace, "clicks", clicks("12:00 192.0.2.9 20"))
    assert adjustments(workspace)[1:] == [
        (2, "007", "decision undone", Decimal("0.3")),
        (3, "20", "late clicks", 64),
    ]
    assert table(workspace, "adjustments", DECEMBER)[0]["reason"] == "The store disputes these"
    due = {
        row["store_id"]: Decimal(row["amount_due"]) for row in table(workspace, "stores", DECEMBER)
    }
    assert due == {"007": Decimal("0.3"), "20": 16}
    assert total(table(workspace, "adjusted-ids", DECEMBER), "amount") == Decimal("16.3")


@pytest.mark.slow
def test_the_review_of_a_closed_month_shows_the_amounts_that_an_adjustment_will_have(workspace):
    def shown():
        found = find_clicks(workspace, NOVEMBER, "store_id = s1")
        waiting = overview(workspace, NOVEMBER).undecided_amount
        return found["amount"].tolist(), cases(workspace, NOVEMBER)["amount"].sum(), waiting

    scored(workspace, visits(1, price=None, click_id="billed"))
    set_rates(workspace, "store_id,rate\ns1,1\n")
    close(workspace)
    set_rates(workspace, "store_id,rate\ns1,2\n")
    scored(workspace, visits(1, price=None, click_id="late", start="2025-11-04"))
    enter_adjustments(workspace)
    set_rates(workspace, "store_id,rate\ns1,4\n")
    assert shown() == ([1, 2], 3, 3)

    decision = decide(workspace, ["billed", "late"])
    assert adjustments(workspace)[-1] == (2, "s1", "confirmed as spam", -3)
    undo(workspace, decision)
    reopen_month(workspace, NOVEMBER, "The rate was wrong")
    assert shown() == ([4, 4], 8, 8)


@pytest.mark.slow
def test_reopening_reverses_what_a_closed_month_already_carries(workspace):
    november(workspace)
    close(workspace)
    decide(workspace, "d")
    close(workspace, DECEMBER)
    reopen_month(workspace, NOVEMBER, "New invoices")
    close(workspace)
    assert adjustments(workspace) == [(1, "20", "confirmed as spam", -8)]
    assert adjustments(workspace, "2026-01") == [(2, "20", "month reopened", 8)]
    assert total(table(workspace, "stores"), "credit") == 8


STEPS = st.one_of(
    st.tuples(st.sampled_from(["spam", "ham"]), st.integers(0, 5)),
    st.tuples(st.sampled_from(["undo", "late", "look"]), st.integers(0, 5)),
    st.tuples(st.just("switch"), st.integers(0, 1)),
)
SWITCH, LOOK = ("switch", 0), ("look", 0)


@settings(max_examples=3)
@given(st.lists(STEPS, min_size=5, max_size=10))
@example([("spam", 0), ("switch", 1), SWITCH, SWITCH, ("undo", 0), ("switch", 1), ("switch", 1)])
@example([("late", 0), LOOK, ("spam", 3), LOOK, ("ham", 3), SWITCH, ("spam", 3), SWITCH])
@pytest.mark.slow
def test_every_click_is_billed_exactly_once_or_not_at_all(steps):
    assert_billed_once(steps)


def test_a_late_click_and_a_disputed_one_are_billed_once_or_not_at_all():
    assert_billed_once([("late", 0), LOOK, ("spam", 0), LOOK, ("switch", 1)])


def assert_billed_once(steps):
    """Over all months' bills, against a plain list of the decisions that stand."""
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder) / "workspace", "analyst-1")
        prices, standing = {}, []

        def arrive(day):
            # Powers of two: no other set of clicks has the same sum.
            number = len(prices)
            prices[f"c{number}"] = 2**number
            row = clicks(f"10:00 192.0.2.1 s{number % 2}", day=day, click_id=f"c{number}")
            store(workspace, "clicks", row.assign(price=2**number))

        for day in ("2025-11-03", "2025-11-04", "2025-12-03"):
            arrive(day)
        close(workspace)
        for step, number in steps:
            click, month = f"c{number % len(prices)}", (NOVEMBER, DECEMBER)[number % 2]
            if step in ("spam", "ham") and (made := decide(workspace, [click], step)):
                standing.append((made, click, step))
            elif step == "undo" and standing:
                undo(workspace, standing.pop(number % len(standing))[0])
            elif step == "late":
                arrive(f"{month}-10")
            elif step == "look":
                enter_adjustments(workspace)
            elif step == "switch" and is_closed(workspace.read(), month):
                reopen_month(workspace, month, "Again")
            elif step == "switch":
                close(workspace, month)

        verdicts = {click: verdict for _, click, verdict in standing}
        owed, billed = Counter(), Counter()
        for click, price in prices.items():
            owed[f"s{int(click[1:]) % 2}"] += price * (verdicts.get(click) != "spam")
        for row in table(workspace, "stores", None):
            billed[row["store_id"]] += Decimal(row["amount_due"])
        assert billed == owed
        entered = table(workspace, "adjustments", None)
        assert [int(row["number"]) for row in entered] == list(range(1, len(entered) + 1))
        assert total(table(workspace, "adjusted-ids", None), "amount") == total(entered, "amount")
