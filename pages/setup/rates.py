"""The dated rates that price clicks with no price of their own."""

from typing import get_args

import streamlit as st

from botsieve.billing.ledger import open_books
from botsieve.billing.rates import (
    RATE_FIELDS,
    RateChange,
    list_rates,
    preview_rates,
    read_rates,
    save_rates,
    stored_rates,
    unpriced_clicks,
)
from botsieve.errors import BotsieveError
from botsieve.ingest.fields.numbers import DecimalMark
from botsieve.ingest.fields.times import DayOrder
from botsieve.review.closed_months import digest
from botsieve.workspace.billing_settings import BillingSettings
from pages.widgets.billing import download_button
from pages.widgets.columns import small_table
from pages.widgets.deciding import show_notice
from pages.widgets.effect import accepted, effect_of, propose, proposed
from pages.widgets.session import current_workspace, may, pick_month
from pages.widgets.text import show_error

EXAMPLE = """store_id,category_id,valid_from,valid_to,rate
,,2025-01-01,,1.20
1042,,2025-01-01,,1.50
1042,17,2025-11-24,2025-11-30,2.25
"""
FROM_FILE = "As the file shows"


def ask_for_rates() -> RateChange | None:
    uploaded = st.file_uploader(
        "Table of rates, as CSV or Excel",
        key=f"rates {st.session_state.setdefault('rates imported', 0)}",
        disabled=not may("import rates"),
    )
    with st.container(horizontal=True):
        order = st.selectbox(
            "Day order",
            get_args(DayOrder),
            None,
            placeholder=FROM_FILE,
            help="Whether 03/04/2025 is in April (day first) or in March.",
        )
        mark = st.selectbox(
            "Decimal mark",
            get_args(DecimalMark),
            None,
            placeholder=FROM_FILE,
            help="Whether 1,234 is near one (comma) or over a thousand.",
        )
    replace = st.checkbox("Drop all earlier rates")
    if not uploaded:
        return None
    try:
        with small_table(uploaded, RATE_FIELDS, day_order=order, decimal_mark=mark) as table:
            return read_rates(workspace, *table, replace=replace)
    except BotsieveError as error:
        show_error(error)
        return None


def confirm(key: str, change: RateChange, label: str) -> None:
    with st.container(border=True):
        if accepted(key, effect_of(preview_rates, change), label):
            st.session_state.done = save_rates(workspace, change)
            st.session_state["rates imported"] += 1  # a new key empties the file box
            st.rerun()


workspace = current_workspace()
currency = workspace.read().settings(BillingSettings).currency
show_notice()
st.caption(
    "A click is worth its own price. Without one it gets the rate for its store and category, "
    f"else for its store, its category, or all clicks. Amounts are in {currency}, which is a "
    "setting. Closed months keep the amounts that they were closed with."
)

upload, example = st.columns(2, border=True)
with upload:
    given = ask_for_rates()
with example:
    st.markdown("An empty store or category stands for all, and an empty last day for no end.")
    st.code(EXAMPLE, language=None)
if given:
    confirm("import rates", given, "Import rates")

snapshot = workspace.read()
st.subheader("Rates", anchor=False)
if (rates := list_rates(snapshot)).empty:
    st.caption("None yet. You need none if the logs give each click a price.")
else:
    table = st.dataframe(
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
        key=f"rates table {digest(stored := stored_rates(snapshot))}",  # no tick outlives its row
        on_select="rerun",
    )
    ticked = tuple(stored[row] for row in table.selection.rows)
    with st.container(horizontal=True):
        download_button(open_books(workspace, None), "rates", ".excel.csv")
        st.button(
            "Delete the ticked rates",
            icon=":material/delete:",
            disabled=not (ticked and may("import rates")),
            on_click=propose,
            args=("delete rates",),
        )
    if ticked and proposed("delete rates"):
        confirm("delete rates", RateChange(deleted=ticked), "Delete")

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
