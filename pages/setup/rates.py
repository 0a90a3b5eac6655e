"""The dated rates that price clicks with no price of their own."""

import tempfile
from pathlib import Path

import streamlit as st

from botsieve.billing.rates import import_rates, list_rates, unpriced_clicks
from botsieve.errors import BotsieveError
from botsieve.workspace.billing_settings import BillingSettings
from pages.widgets.session import current_workspace, may, pick_month
from pages.widgets.text import plain, show_error

EXAMPLE = """store_id,category_id,valid_from,valid_to,rate
,,2025-01-01,,1.20
1042,,2025-01-01,,1.50
1042,17,2025-11-24,2025-11-30,2.25
"""

workspace = current_workspace()
currency = workspace.read().settings(BillingSettings).currency
st.caption(
    "A click is worth its own price. Without one it gets the rate for its store and category, "
    f"else for its store, its category, or all clicks. Amounts are in {currency}, which is a "
    "setting. Closed months keep the amounts that they were closed with."
)

upload, example = st.columns(2, border=True)
with upload, st.form("rates", border=False, clear_on_submit=True):
    uploaded = st.file_uploader("Table of rates, as CSV or Excel")
    replace = st.checkbox("Drop all earlier rates")
    if st.form_submit_button(
        "Import rates", type="primary", icon=":material/upload:", disabled=not may("import rates")
    ):
        try:
            if not uploaded:
                raise BotsieveError("Choose a file first.")
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder) / Path(uploaded.name).name
                file.write_bytes(uploaded.getvalue())
                st.success(plain(import_rates(workspace, file, replace=replace)))
        except BotsieveError as error:
            show_error(error)
with example:
    st.markdown("An empty store or category stands for all, and an empty last day for no end.")
    st.code(EXAMPLE, language=None)

snapshot = workspace.read()
st.subheader("Rates", anchor=False)
if (rates := list_rates(snapshot)).empty:
    st.caption("None yet. You need none if the logs give each click a price.")
else:
    st.dataframe(
        rates.fillna({"store_id": "All", "category_id": "All"}),
        column_config={
            "store_id": "Store",
            "category_id": "Category",
            "valid_from": st.column_config.DateColumn("First day"),
            "valid_to": st.column_config.DateColumn("Last day"),
            "rate": st.column_config.NumberColumn(f"Rate in {currency}", format="plain"),
        },
        hide_index=True,
        placeholder="No end",
    )

if snapshot.count("clicks"):
    st.subheader("Clicks with no price", anchor=False)
    month = pick_month()
    if (unpriced := unpriced_clicks(snapshot, month)).empty:
        st.success(f"Every click of {month} has a price or a rate.", icon=":material/check_circle:")
    else:
        st.warning(
            f"Clicks of {month} with neither price nor rate: {unpriced['clicks'].sum():,}. "
            "They count as nothing in the credit and the amount due.",
            icon=":material/warning:",
        )
        st.dataframe(
            unpriced.set_axis(["Store id", "Store", "Category id", "Clicks"], axis="columns"),
            hide_index=True,
            placeholder="",
        )
