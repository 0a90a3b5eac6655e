"""A store's orders against what is expected, in all and for each kind of click."""

import streamlit as st

from botsieve.insight.store_orders import StoreOrders, store_orders
from botsieve.orders.conversions import has_orders
from botsieve.review.prices import money
from botsieve.wording import counted
from pages.clicks.facts import ORDERS_KEY
from pages.widgets.session import currency, current_workspace, worded
from pages.widgets.text import plain


@st.cache_resource(max_entries=32, show_spinner="Counting the orders")
def _cached(revision: str, month: str, store_id: str) -> StoreOrders | None:
    return store_orders(current_workspace().read(), month, store_id)


def show_orders(month: str, store_id: str) -> None:
    snapshot = current_workspace().read()
    if not has_orders(snapshot):
        return
    if not (found := _cached(snapshot.revision, month, store_id)):
        st.caption(worded("This store reports no orders for these clicks, so none are expected."))
        return
    worth = f" worth {money(found.value, currency())}" if found.value else ""
    title = f"**{counted(found.orders, 'order')}{plain(worth)}.**"
    if found.in_all:
        rate = f"its rate in {found.compared_with}" if found.compared_with else "the others' rate"
        title += f" At {rate}: {plain(str(found.in_all))}"
    with st.expander(title, icon=":material/shopping_cart:"):
        parts = found.parts
        ranges = parts.dropna().apply(
            lambda r: f"{r['low']:.0%} to {r['high']:.0%}", axis=1, result_type="reduce"
        )
        st.dataframe(
            parts.drop(columns=["low", "high"]).assign(range=ranges),
            column_config={
                "part": "Clicks by standing and by source",
                "clicks": st.column_config.NumberColumn("Clicks", format="%,d"),
                "orders": st.column_config.NumberColumn("Orders", format="%,d"),
                "expected": st.column_config.NumberColumn("Expected", format="%.1f"),
                "range": "Likely share of the usual rate",
            },
            hide_index=True,
            placeholder="",
            width="content",
        )
        st.caption(f"{ORDERS_KEY} So the newest orders are only in the total.")
