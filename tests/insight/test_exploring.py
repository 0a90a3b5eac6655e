from datetime import date

import pandas as pd
import pytest

from billing.bills import NOVEMBER, close, decide, november, set_rates, table, total
from botsieve import cases, decide_case
from botsieve.filters.terms import equal
from botsieve.insight.case_facts import in_common
from botsieve.insight.exploring import columns_in_use, columns_to_list, explore
from botsieve.insight.overview import overview
from botsieve.review.queue import queued_clicks
from botsieve.review.selection import eventful, period_of
from review.flagging import scored, visits


def explored(workspace, where="", *columns):
    return explore(workspace.read(), workspace.read().period(NOVEMBER), where, columns)


@pytest.mark.slow
def test_the_totals_are_those_of_the_bill_even_after_the_rates_change(workspace):
    november(workspace)
    set_rates(workspace, "store_id,rate\n20,32\n")
    decide(workspace, "ae")
    close(workspace)
    set_rates(workspace, "store_id,rate\n20,64\n")
    found, stores = explored(workspace), table(workspace, "stores")
    assert found.total("clicks") == total(stores, "gross_clicks") == 6
    assert found.stake.amount == total(stores, "gross_amount")
    billed = found.stake.amount - found.days["confirmed_amount"].sum()
    assert billed == total(stores, "billable_amount")
    for column in ("flagged", "confirmed", "spam"):
        assert found.total(column) == overview(workspace, NOVEMBER).total(column)


@pytest.mark.slow
def test_a_press_on_any_value_of_any_column_leaves_just_its_clicks(workspace):
    twice = visits(2, "192.0.2.3", referrer="https://www.ptc.example/a", hosting=True, price=0.1)
    scored(workspace, twice, twice.assign(cause="spike"), visits(3, cause=None, asn=64500))
    columns = columns_to_list(workspace.read())
    assert {"source", "hosting", "weekday", "state"} <= set(columns)
    assert not {"publisher", "orders", "click_id"} & set(columns)
    tried = ["source", "hosting", "price", "asn", "day", "cause", "state"]
    for name, values in explored(workspace, "", *tried).values.items():
        for value, clicks in zip(values["value"], values["clicks"], strict=True):
            where = equal(name, None if pd.isna(value) else value)
            assert explored(workspace, where).total("clicks") == clicks, where


@pytest.mark.slow
def test_outcomes_counted_among_the_few_are_those_joined_to_all(sample):
    decide_case(sample, NOVEMBER, cases(sample, NOVEMBER)["case_id"][0], "spam", "A script")
    snapshot = sample.read()
    period = period_of(snapshot, None, date(2025, 10, 20), date(2025, 11, 30))
    assert 0 < len(eventful(snapshot, period)) < snapshot.count("clicks") / 10
    quick, joined = (
        explore(snapshot, period, f"hour > 3{more}", ["source", "ip"])
        for more in ("", " and state is not empty")
    )
    assert quick.total("confirmed") and quick.total("orders")
    for split in ("days", "hours", "countries"):
        pd.testing.assert_frame_equal(getattr(quick, split), getattr(joined, split))
    for name, values in quick.values.items():
        pd.testing.assert_frame_equal(values, joined.values[name])


def test_days_can_span_months_and_an_empty_workspace_has_no_columns_but_outcomes(workspace):
    assert all(column.outcome for column in columns_in_use(workspace.read()).values())
    scored(workspace, visits(3, start="2025-10-31 22:58"), visits(5, start="2025-11-02 10:00"))
    snapshot = workspace.read()
    period = period_of(snapshot, None, date(2025, 10, 31), date(2025, 11, 1))
    found = explore(snapshot, period, "score >= 0.9", ["month"])
    assert found.values["month"][["value", "flagged"]].to_numpy().tolist() == [
        ["2025-10", 2],
        ["2025-11", 1],
    ]
    assert explore(snapshot, snapshot.period("2024-01"), "").total("clicks") == 0


def test_a_case_leads_to_what_most_of_its_clicks_share(workspace):
    scored(workspace, visits(3, publisher="p1"), visits(1, "192.0.2.2", store_id="s2"))
    shared = in_common(workspace.read(), queued_clicks(workspace, NOVEMBER))
    assert [(column.name, *rest) for column, *rest in shared[:2]] == [
        ("source", "p1", 0.75),
        ("store_id", "s1", 0.75),
    ]
