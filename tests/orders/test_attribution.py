"""The query against a slow and obvious twin, across the turn of a month."""

from datetime import datetime, timedelta

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from botsieve.orders.attribution import matched_orders
from botsieve.workspace import Workspace
from botsieve.workspace.overlay import OverlaySnapshot

TIMES = st.integers(0, 40).map(lambda n: datetime(2025, 11, 22, 1) + timedelta(hours=12 * n))
USERS, STORES = st.sampled_from([None, "ann", "bob"]), st.sampled_from([None, "a", "b"])
NAMED = st.sampled_from([None, None, None, "0", "1", "gone"])


def twin(clicks, order):
    time, user, store, named = order
    if named:
        fits = [c for c in clicks if c[0] == named and c[1] <= time + timedelta(days=1)]
    else:
        fits = [c for c in clicks if user and c[2] == user and store in (None, c[3])]
        fits = [c for c in fits if time - timedelta(days=7) <= c[1] <= time]
    return max(fits, key=lambda click: (click[1], click[0]))[0] if fits else None


def overlaid(snapshot, table, key, rows, columns):
    rows = pa.Table.from_pandas(pd.DataFrame(rows, columns=columns.split()))
    typed = pa.schema({n: "timestamp[us]" if n == "time" else "string" for n in rows.column_names})
    return OverlaySnapshot(snapshot, table, key, rows.cast(typed))


@pytest.mark.slow
@settings(max_examples=25)
@given(
    st.lists(st.tuples(TIMES, USERS, STORES), min_size=6, max_size=12),
    st.lists(st.tuples(TIMES, USERS, STORES, NAMED), min_size=6, max_size=12),
)
def test_each_order_goes_to_one_click_whichever_month_is_asked_for(empty_folder, clicks, orders):
    clicks = [(str(number), *click) for number, click in enumerate(clicks)]
    numbered = [(str(number), *order) for number, order in enumerate(orders)]
    both = Workspace(empty_folder).read()
    both = overlaid(both, "clicks", "click_id", clicks, "click_id time user_id store_id")
    both = overlaid(both, "orders", "order_id", numbered, "order_id time user_id store_id click_id")
    found = [
        (row["order_id"], row["click_id"])
        for month in ("2025-11", "2025-12")
        for row in matched_orders(both, both.period(month)).to_pylist()
    ]
    expected = [(number, twin(clicks, order)) for number, *order in numbered]
    assert sorted(found) == sorted(pair for pair in expected if pair[1])
