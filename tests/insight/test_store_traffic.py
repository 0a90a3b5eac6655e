from datetime import date

import pytest

from botsieve.insight.store_traffic import store_day, store_traffic, stores
from builders import store
from causes.markets import MONTH, Market
from review.flagging import scored, visits


def days_above(traffic):
    days = traffic.days
    return [day.day for day in days.loc[days["clicks"] > days["high"], "day"]]


def test_the_band_follows_a_peak_of_the_site_but_not_a_sale_of_the_store(workspace):
    market = Market().people(4000, (20, 21)).people(600, (4, 6), store=1)
    store(workspace, "clicks", rows := market.clicks())
    traffic = store_traffic(workspace, MONTH, "s1")
    days = traffic.days.set_index("day")

    assert days_above(traffic) == [5, 6]
    assert traffic.days_above == 2
    assert traffic.oddest_day.day in (5, 6)
    assert days.loc[date(2025, 11, 21), "expected"] > 4 * days["expected"].median()
    assert days["clicks"].sum() == (rows["store_id"] == "s1").sum()
    assert traffic.hours["expected"].sum() == pytest.approx(days["expected"].sum())


def test_a_lone_store_is_measured_against_its_own_week(workspace):
    store(workspace, "clicks", Market(stores=1).people(900, (9, 10)).clicks())
    assert days_above(store_traffic(workspace, MONTH, "s0")) == [10]


def test_a_day_names_its_cases_addresses_and_slices(workspace):
    scored(
        workspace,
        visits(30, "192.0.2.1", country="US"),
        visits(4, "192.0.2.2", None, country="SE"),
        visits(5, "192.0.2.1", start="2025-11-03 23:00", country="US"),
        visits(15, "192.0.2.3", None, start="2025-11-05 10:00", country="SE"),
        visits(99, "192.0.2.4", None, store_id="s2"),
    )
    day = store_day(workspace, "s1", date(2025, 11, 3), expected=8)

    assert stores(workspace, MONTH).to_numpy().tolist() == [
        ["s1", "s1", 54, 35],
        ["s2", "s2", 99, 0],
    ]
    assert day.cases[["case_id", "clicks"]].to_numpy().tolist() == [["address:192.0.2.1", 30]]
    assert day.addresses[["ip", "clicks", "flagged"]].to_numpy().tolist() == [
        ["192.0.2.1", 30, 30],
        ["192.0.2.2", 4, 0],
    ]
    assert list(day.slices) == ["Country"]
    assert day.slices["Country"].to_numpy().tolist() == [["US", 30, 2], ["SE", 4, 6]]


def test_a_store_on_a_day_without_clicks_or_scores_is_empty(workspace):
    store(workspace, "clicks", visits(1))
    assert store_traffic(workspace, MONTH, "s1").days["clicks"].tolist() == [1]
    day = store_day(workspace, "s1", date(2025, 11, 9), expected=0)
    assert day.cases.empty and day.addresses.empty and not day.slices
