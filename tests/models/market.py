"""A small labelled market: shoppers who click once or twice, and a bot each day."""

import numpy as np
import pandas as pd


def market(first_day="2025-09-20", days=30, bot_clicks=12, seed=0):
    """Each day has 40 clicks by people and one bot's burst on one store, all from new addresses."""
    draw, parts = np.random.default_rng(seed), []
    for day in pd.date_range(first_day, periods=days):
        network = f"10.{day.day_of_year % 250}"
        people = pd.DataFrame(
            {
                "time": day + pd.to_timedelta(draw.integers(6 * 3600, 21 * 3600, 40), "s"),
                "ip": [f"{network}.{n}.1" for n in draw.integers(0, 60, 40)],
                "store_id": draw.choice(["a", "b", "c", "d"], 40),
                "label": 0,
            }
        )
        start = day + pd.Timedelta(hours=int(draw.integers(1, 20)))
        bot = pd.DataFrame(
            {
                "time": start + pd.to_timedelta(np.arange(bot_clicks) * 40, "s"),
                "ip": f"{network}.200.1",
                "store_id": draw.choice(["a", "b", "c", "d"]),
                "label": 1,
            }
        )
        rows = pd.concat([people, bot]).sort_values("time", ignore_index=True)
        parts.append(rows.assign(click_id=[f"{day:%m%d}-{n:03}" for n in rows.index]))
    return pd.concat(parts, ignore_index=True).assign(price=2)
