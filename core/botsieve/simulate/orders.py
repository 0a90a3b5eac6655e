"""The orders that stores report for a simulated click log."""

import numpy as np
import pandas as pd

from botsieve.simulate.clicks.partners import readiness_to_buy
from botsieve.simulate.world import World

_ORDERS_PER_CLICK = 0.055
_SILENT, _BY_USER = 0.2, 0.1
"""The shares of stores that report no orders, and that name the user in place of the click."""
_LOST_IDS = 0.01


def simulate_orders(world: World, clicks: pd.DataFrame) -> pd.DataFrame:
    """Return the orders that a chunk of clicks leads to, in order of time. Only people buy."""
    rng = world.rng("orders", int(clicks["click_id"].iloc[0]))
    codes, stores = pd.factorize(clicks["ftgid"])
    habits = np.array([world.rng("checkout", int(store)).random(3) for store in stores])[codes]
    reporting, appeal, basket = habits.T
    by_user = reporting > 1 - _BY_USER
    chance = _ORDERS_PER_CLICK * 2 ** (2 * appeal - 1) * readiness_to_buy(clicks).to_numpy()
    buys = (rng.random(len(clicks)) < chance) & ~clicks["true_spam"].to_numpy()
    buys &= (reporting >= _SILENT) & (~by_user | clicks["user_id"].notna().to_numpy())

    bought, count = clicks[buys].reset_index(drop=True), int(buys.sum())
    # Most buy at once, and some sleep on it.
    delay_s = np.where(rng.random(count) < 0.75, 900, 70_000) * rng.lognormal(0, 0.9, count)
    click_id = bought["click_id"] + 10**9 * (rng.random(count) < _LOST_IDS)
    orders = pd.DataFrame(
        {
            "order_id": bought["click_id"] * 7 + 1_000_003,
            "time": bought["tidpunkt"] + pd.to_timedelta(delay_s.round() + 1, unit="s"),
            "click_id": click_id.astype("Int64").mask(by_user[buys]),
            "user_id": bought["user_id"].where(by_user[buys]),
            "store_id": bought["ftgid"],
            "order_value": (300 * 8 ** basket[buys] * rng.lognormal(0, 0.7, count)).round(),
            "simulated": True,
        }
    )
    orders["time"] = orders["time"].dt.as_unit("us")
    return orders.sort_values("time", kind="stable", ignore_index=True)
