import numpy as np
import pandas as pd
import pytest

from botsieve.causes.cause import Traffic
from botsieve.causes.few_orders import CAUSE, OrderLimits
from botsieve.errors import BotsieveError
from botsieve.insight.case_facts import case_facts
from botsieve.insight.store_orders import store_orders
from botsieve.models.clicks.staleness import stale_months
from botsieve.review.cases import cases
from botsieve.review.evidence import facts_of_clicks
from botsieve.review.facts.orders import orders_behind
from botsieve.scoring import queue_clicks
from builders import store
from orders.shops import sell

MONTH = "2025-11"


def traffic(**columns):
    """Five publishers take turns, with a click every ten minutes for two weeks."""
    number = np.arange(2_000)
    return pd.DataFrame(
        {
            "click_id": number.astype(str),
            "time": pd.date_range("2025-11-03", periods=len(number), freq="10min"),
            "ip": [f"10.{n % 250}.{n // 250}.1" for n in number],
            "store_id": "a",
            "publisher": np.array(["paid", "b", "c", "d", "e"])[number % 5],
        }
    ).assign(**columns)


def buy(workspace, rows, column="click_id"):
    """Every seventh click of the honest publishers leads to an order."""
    buying = rows[rows["publisher"] != "paid"][::7]
    sell(workspace, *buying[[column, "time"]].assign(order_value=10).to_dict("records"))


def found(workspace, **limits):
    return CAUSE.flags(Traffic(workspace.read(), MONTH), OrderLimits(**limits)).to_pandas()


def test_a_source_is_flagged_once_and_its_buyers_are_spared(workspace):
    rows = traffic(user_id=lambda rows: rows["click_id"].map({"0": "ann", "5": "ann"}))
    rows["referrer"] = "https://" + rows["publisher"] + ".example/"
    rows["campaign"] = (
        rows["click_id"].astype(int).map(lambda n: "x" if n % 5 == 0 or n < 40 else "y")
    )
    store(workspace, "clicks", rows)
    assert found(workspace).empty
    buy(workspace, rows)
    sell(workspace, {"time": "2025-11-03 00:00", "click_id": "0"})

    flags = found(workspace)
    assert set(flags["click_id"]) == {str(number) for number in range(10, 2_000, 5)}
    assert set(flags["finding_id"]) == {'publisher = "paid"'}
    assert flags["evidence"][0].startswith(
        "Publisher paid sent 400 clicks. 1 order, where about 46 were expected: fewer than usual"
    )
    assert found(workspace, order_percent=2).empty
    by_site = found(workspace, order_sources=["referrer_site"])
    assert set(by_site["finding_id"]) == {'referrer_site = "paid.example"'}
    with pytest.raises(BotsieveError, match=r"order_sources needs mending.*Did you mean publisher"):
        found(workspace, order_sources=["publsher"])


@pytest.mark.parametrize(
    ("columns", "named_by"),
    [
        ({"store_id": "reports nothing"}, "click_id"),
        ({"time": pd.Timestamp("2025-11-29")}, "click_id"),
        ({"user_id": None}, "user_id"),
        ({"publisher": None}, "click_id"),
    ],
)
def test_what_cannot_be_known_is_held_against_nobody(workspace, columns, named_by):
    rows = traffic(user_id=lambda rows: "user " + rows["click_id"])
    buy(workspace, rows, named_by)
    for name, value in columns.items():
        rows.loc[rows["publisher"] == "paid", name] = value
    store(workspace, "clicks", rows)
    assert found(workspace).empty


@pytest.mark.slow
def test_new_orders_make_the_month_stale_and_the_source_a_case(workspace):
    store(workspace, "clicks", rows := traffic())
    queue_clicks(workspace)
    buy(workspace, rows)
    assert stale_months(workspace) == [MONTH]
    queue_clicks(workspace)
    assert stale_months(workspace) == []

    case = cases(workspace, MONTH).set_index("kind").loc["source"]
    assert (case["title"], case["clicks"]) == ('Too few orders: publisher = "paid"', 400)
    facts = case_facts(workspace, MONTH, case["case_id"])
    assert str(facts.search) == 'publisher = "paid"'
    assert orders_behind(workspace.read(), facts.clicks) is None
    honest = rows[rows["publisher"] == "b"].assign(user_agent=None)
    assert facts_of_clicks(workspace, honest).endswith(", 58 orders against 46 expected")
    assert str(orders_behind(workspace.read(), honest[:1])) == (
        "1 click led to an order, which speaks for a person but is no proof."
    )

    sold = store_orders(workspace.read(), MONTH, "a")
    assert (sold.orders, sold.value, sold.in_all) == (229, 2_290, None)
    assert sold.parts.set_index("part")["high"]["paid"] == pytest.approx(3.689 / 46, abs=0.001)

    october = rows.assign(
        time=rows["time"] - pd.Timedelta(days=30), click_id="o" + rows["click_id"]
    )
    store(workspace, "clicks", october)
    buy(workspace, october.assign(publisher="honest"))
    sold = store_orders(workspace.read(), MONTH, "a")
    assert (sold.compared_with, sold.in_all.basis) == ("2025-10", 286)
    assert sold.in_all.interval == pytest.approx((0.67, 0.96), abs=0.01)
