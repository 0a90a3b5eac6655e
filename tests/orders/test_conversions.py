import pandas as pd
import pytest

from botsieve.orders.conversions import Conversions, has_orders
from botsieve.settings import change_settings
from builders import clicks, store
from orders.shops import converted, sell


def hourly(store_id, days=30, **columns):
    times = pd.date_range("2025-11-01", periods=24 * days - 1, freq="h")
    ids = [f"{store_id}-{time:%d-%H}" for time in times]
    return pd.DataFrame({"click_id": ids, "time": times, "store_id": store_id}).assign(**columns)


def buying(rows, after="1h"):
    times = rows["time"] + pd.Timedelta(after)
    return rows[["click_id"]].assign(time=times).to_dict("records")


def test_without_orders_nothing_is_expected(workspace):
    store(workspace, "clicks", clicks("10:00 192.0.2.1 a"))
    [row] = converted(workspace).to_dict("records")
    assert not has_orders(workspace.read())
    assert row["orders"] == 0
    assert pd.isna(row["expected_orders"])


def test_an_order_goes_to_its_click_or_to_the_users_last_on_the_store(workspace):
    rows = clicks("10:00 x a", "11:00 x a", "12:00 x b", "14:00 x a", user_id="ann")
    store(workspace, "clicks", rows)
    sell(
        workspace,
        {"time": "2025-11-03 13:00", "user_id": "ann", "store_id": "a", "order_value": 10},
        {"time": "2025-11-03 13:00", "user_id": "ann", "store_id": "a", "order_value": 5},
        {"time": "2025-11-03 13:00", "user_id": "ann"},
        {"time": "2025-11-03 13:00", "user_id": "bob", "store_id": "a"},
        {"time": "2025-12-24 13:00", "user_id": "ann", "click_id": "2025-11-03-0"},
    )
    found = converted(workspace, "2025-11")
    assert found["orders"].tolist() == [1, 2, 1, 0]
    assert found["order_value"].fillna(0).tolist() == [0, 15, 0, 0]


def test_a_late_click_and_a_changed_window_move_the_order(workspace):
    sell(workspace, {"time": "2025-12-02 10:00", "user_id": "ann"})
    store(workspace, "clicks", clicks("10:00 x a", day="2025-11-20", user_id="ann"))
    assert converted(workspace)["orders"].tolist() == [0]
    change_settings(workspace, "orders", {"window_days": 14})
    assert converted(workspace)["orders"].tolist() == [1]
    store(workspace, "clicks", clicks("10:00 x a", day="2025-12-01", user_id="ann"))
    assert converted(workspace)["orders"].tolist() == [0, 1]
    assert converted(workspace, "2025-11")["orders"].tolist() == [0]


def test_an_order_with_only_a_date_can_follow_that_days_click(workspace):
    store(workspace, "clicks", clicks("10:00 x a", user_id="ann"))
    sell(workspace, {"time": "2025-11-02 23:00", "user_id": "ann"})  # midnight in Stockholm
    assert converted(workspace)["orders"].tolist() == [1]


def test_only_reporting_stores_and_old_enough_clicks_have_an_expectation(workspace):
    steady, late = hourly("steady"), hourly("late")
    store(workspace, "clicks", pd.concat([steady, late, hourly("silent")]))
    sell(workspace, *buying(steady[:600:4], "12h"), *buying(late[360:600:2], "12h"))
    rows = converted(workspace, columns="click_id, time, store_id").dropna(subset="expected_orders")
    by_store = rows.reset_index().groupby("store_id")
    assert by_store["click_id"].agg(["first", "last"]).to_dict("split")["data"] == [
        ["late-16-00", "late-25-22"],
        ["steady-01-00", "steady-25-22"],
    ]
    assert by_store["expected_orders"].mean().tolist() == pytest.approx([0.5, 0.25], abs=0.01)
    assert rows["expected_orders"].sum() == pytest.approx(rows["orders"].sum())


def test_a_missing_week_of_orders_is_held_against_nobody(workspace):
    rows = hourly("a")
    store(workspace, "clicks", rows)
    sell(workspace, *buying(rows[:240:2]), *buying(rows[408::2]))
    expected = converted(workspace)["expected_orders"]
    assert expected[239:408].isna().all()
    assert expected.dropna().tolist() == pytest.approx([0.5] * (len(rows) - 169), abs=0.01)


def test_where_orders_name_only_users_an_anonymous_click_has_no_expectation(workspace):
    store(workspace, "clicks", clicks("10:00 x a", "10:01 x a", "10:02 x a", user_id=[None, *"ab"]))
    sell(workspace, {"time": "2025-11-03 11:00", "user_id": "b"})
    assert converted(workspace)["expected_orders"].fillna(-1).tolist() == [-1, 0.5, 0.5]


def test_the_interval_is_the_exact_one_of_the_tables():
    assert Conversions(0, 1).interval == pytest.approx((0, 3.689), abs=1e-3)
    assert Conversions(10, 2).interval == pytest.approx((4.795 / 2, 18.390 / 2), abs=1e-3)


@pytest.mark.parametrize(
    ("orders", "expected", "said"),
    [
        (0, 41.2, "No orders, where about 41 were expected: fewer than usual (likely 0% to 9% of"),
        (98, 100, "98 orders, where about 100 were expected: as usual"),
        (0, 2, "too few clicks to tell"),
        (1, 0.3, "1 order, where less than one was expected: too few clicks to tell."),
        (0, 0, "Orders cannot tell"),
    ],
)
def test_the_sentence_claims_no_more_than_the_counts_show(orders, expected, said):
    assert said in str(Conversions(orders, expected))
