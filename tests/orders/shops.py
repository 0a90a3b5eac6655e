"""Orders that can be checked by eye, stored without passing the importer."""

import pandas as pd

from botsieve.orders.conversions import with_orders
from builders import store


def sell(workspace, *orders):
    """`sell(workspace, {"time": "2025-11-03 10:30", "click_id": "a"})`. Times are UTC."""
    rows = pd.DataFrame(orders)
    first = workspace.read().count("orders")
    ids = [f"order-{first + number}" for number in range(len(rows))]
    store(workspace, "orders", rows.assign(time=pd.to_datetime(rows["time"]), order_id=ids))


def converted(workspace, month=None, columns="*"):
    """The clicks with their orders, by their ids."""
    snapshot = workspace.read()
    period = snapshot.period(month)
    clicks = f"SELECT {columns} FROM clicks WHERE time >= $start AND time < $end"
    rows = snapshot.frame(with_orders(snapshot, period, clicks), **period.bounds)
    return rows.set_index("click_id").sort_values("time")
