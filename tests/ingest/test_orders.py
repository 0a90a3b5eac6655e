"""Orders from a file of their own, and from a click table's conversion column."""

from datetime import datetime
from decimal import Decimal

import pytest

from botsieve import import_orders
from botsieve.errors import BotsieveError
from botsieve.ingest.history import take_back
from botsieve.orders.unmatched import matching
from botsieve.settings import change_settings
from botsieve.upkeep.backup import backup, restore
from botsieve.upkeep.erasure import apply_retention, erase
from ingest.logs import csv
from orders.shops import converted
from upkeep.traces import traces

CLICKS = csv(
    "click_id,time,ip,user_id,store_id,store_name",
    "c1,2015-11-03 10:00:01,192.0.2.1,shopper-1,1,Books",
    "c2,2015-11-03 10:00:02,192.0.2.2,shopper-2,2,Toys",
    "c3,2015-11-03 10:00:03,192.0.2.3,,2,Toys",
)
ORDERS = csv(
    "Order number,Order time,Click ID,Customer ID,Shop,Total,Currency",
    "1001,2015-11-03 11:00,c1,,Books,199.50,SEK",
    "1001,2015-11-04 11:00,,shopper-2,Toys,20,EUR",
    "1001,2015-11-03 11:00,c1,,Books,199.50,SEK",
    "1002,2015-11-03 11:00,c9,,Books,,",
    "1003,2015-11-30 11:00,,shopper-1,Books,5,SEK",
    "1004,2015-11-03 11:00,,shopper-1,Toys,5,SEK",
    "1005,2015-11-03 11:00,,stranger,Toys,5,SEK",
    "1006,2015-10-03 11:00,c3,,Toys,5,SEK",
    "1007,2015-11-03 12:00,c1,,Books,-199.50,SEK",
    "1008,2015-11-03 12:00,,0,Books,5,SEK",
    "1009,soon,c1,,Books,5,SEK",
)


def test_every_row_is_accounted_for_and_the_unmatched_are_explained(workspace, load, save):
    load(CLICKS)
    report = import_orders(workspace, [save(ORDERS, "orders.csv")])
    assert str(report).splitlines()[1:] == [
        "11 rows read = 7 loaded + 1 duplicates + 2 rejected + 1 skipped",
        "From 2015-10-03 09:00 to 2015-11-30 10:00 UTC.",
        "Skipped 1: refunds, whose value is below zero.",
        "Rejected 1: The time cannot be read.",
        "Rejected 1: There is neither a click id nor a user.",
        "Rows loaded without their order value, in another currency or no amount, which could not "
        "be used: 1.",
        "2 orders matched to a click: 1 by click id and 1 by user. 5 unmatched.",
        "Unmatched 1: It is dated before its click.",
        "Unmatched 1: No click has its click id.",
        "Unmatched 1: Its user has clicked only other stores.",
        "Unmatched 1: Its user has no click.",
        "Unmatched 1: Its user has no click in the 7 days before it.",
    ]
    found = converted(workspace)
    assert found["orders"].tolist() == [1, 1, 0]
    assert found["order_value"].fillna(0).tolist() == [199.5, 0, 0]


@pytest.mark.slow
def test_orders_may_come_first_come_again_and_be_taken_back(workspace, load, tmp_path):
    first = load(ORDERS, table="orders")
    assert len(matching(workspace.read()).unmatched) == 7
    clicks = load(CLICKS)
    assert load(ORDERS, table="orders").loaded == 0
    backup(workspace, tmp_path / "backup.zip")
    restore(workspace, tmp_path / "backup.zip", replace=True)
    assert converted(workspace)["orders"].sum() == 2
    take_back(workspace, clicks.import_id)
    assert len(matching(workspace.read()).unmatched) == 7
    load(CLICKS)
    assert "Orders removed: 7." in take_back(workspace, first.import_id)
    assert converted(workspace)["orders"].sum() == 0


def test_foreign_names_are_mapped_and_orders_without_ids_get_stable_ones(read):
    table = csv("Zeit;Klick;Betrag", "3.11.2025 11:00:05;c1;1.299,50", "23.11.2025 11:00;c2;5")
    with pytest.raises(BotsieveError, match="no column for time or date, nor for click_id or user"):
        read(table, "orders")
    mapping = {"time": "Zeit", "click_id": "Klick", "order_value": "Betrag"}
    first, _ = read(table, "orders", mapping=mapping).rows.to_pylist()
    assert (first["time"], first["order_value"]) == (datetime(2025, 11, 3, 10, 0, 5), 1299.5)
    assert first["order_id"] == "ed7c57fde7c5704d303d"


def test_simulated_orders_do_not_join_real_clicks(load):
    load(CLICKS)
    with pytest.raises(BotsieveError, match="never mix"):
        load(csv("time,click_id,simulated", "2015-11-03 11:00,c1,true"), table="orders")


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("converted,order_value", ["0,", "yes,12.5", "maybe,"], [Decimal("12.5")]),
        ("is_attributed,attributed_time", ["0,", "1,2015-11-03 12:00", "0,"], [None]),
        ("order_value", ["0.00", "12 EUR", ""], [None]),
    ],
)
def test_a_click_tables_own_column_gives_orders(workspace, load, header, cells, values):
    # Nothing but their order tells these clicks apart.
    rows = [f"2015-11-03 10:00:01,192.0.2.1,{number},{each}" for number, each in enumerate(cells)]
    report = load(csv(f"time,ip,publisher,{header}", *rows))
    assert report.conversions == 1
    assert workspace.read().rows(
        "SELECT publisher, order_value FROM orders JOIN clicks USING (click_id)"
    ) == [("1", *values)]


@pytest.mark.slow
def test_a_later_export_brings_new_conversions_and_none_counts_twice(workspace, load):
    def export(*said):
        return csv(*map(",".join, zip(CLICKS.splitlines(), ["converted", *said], strict=True)))

    load(export("1", "0", "0"))
    later = load(export("1", "1", "0"))
    assert (later.duplicates, later.conversions) == (3, 1)
    found = converted(workspace)
    assert found["expected_orders"].tolist() == pytest.approx([1, 0.5, 0.5])
    take_back(workspace, later.import_id)
    load(csv("time,click_id,value", "2015-11-03 11:00,c1,30"), table="orders")
    assert converted(workspace)["orders"].tolist() == [1, 0, 0]


@pytest.mark.slow
@pytest.mark.parametrize("hashed", [False, True])
def test_hashing_erasure_and_retention_cover_orders_and_keep_the_counts(workspace, load, hashed):
    change_settings(workspace, "privacy", {"hash_identities": hashed, "keep_months": 12})
    load(CLICKS)
    load(ORDERS, table="orders")
    assert bool(traces(workspace.path, "shopper-2")) != hashed
    names = [workspace.read().as_stored(name) for name in ("shopper-2", "stranger")]
    erase(workspace, user_ids=["shopper-2"])
    assert load(ORDERS, table="orders").skips["rows of people who have been erased"] == 1
    assert traces(workspace.path, names[0]) == []
    apply_retention(workspace)
    assert traces(workspace.path, *names) == []
    assert converted(workspace)["orders"].tolist() == [1, 1, 0]
