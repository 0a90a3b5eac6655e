"""Answer a store that disputes its bill: its report, and a match against its own list."""

from typing import get_args
from zoneinfo import available_timezones

import streamlit as st

from botsieve.billing.disputes.matching import RESULTS, TOLERANCE_S, Match
from botsieve.billing.disputes.store_list import LIST_FIELDS
from botsieve.billing.ledger import open_books
from botsieve.billing.statements import store_labels
from botsieve.exports.store_match import lines_export, match_store_list, report_export
from botsieve.ingest.fields.times import DayOrder
from botsieve.review.prices import money, rounded
from botsieve.views.case import local_times
from pages.widgets.billing import AMOUNT, download_button, pick_format
from pages.widgets.columns import small_table
from pages.widgets.session import current_workspace, pick_month, worded
from pages.widgets.text import plain

SHOWN_LINES = 1_000

workspace = current_workspace()
zone = workspace.read().site.time_zone
with st.container(horizontal=True, vertical_alignment="bottom"):
    month = pick_month()
    books = open_books(workspace, month)
    labels = store_labels(books)
    store = st.selectbox(
        worded("Store"), labels, format_func=labels.__getitem__, key="disputing", width=320
    )
    download_button(books, "evidence", ".html", options={"store": store}, disabled=not store)
st.caption(
    f"{books.about} The report profiles the billed clicks, lists the checks that they passed, and "
    "explains each credit."
)
if not store:
    st.info("None of this month's clicks names a store.")
    st.stop()

with st.container(border=True):
    uploaded = st.file_uploader(
        "The store's own list of clicks or visits",
        help="A table or a server's log, with click ids or times, and addresses if it has them.",
    )
    with st.container(horizontal=True):
        tolerance_s = st.number_input(
            "Tolerance in seconds",
            0,
            43_200,
            TOLERANCE_S,
            help="How far apart a click and a row with no id may be.",
        )
        their_zone = st.selectbox(
            "Its time zone", sorted(available_timezones()), None, placeholder=zone
        )
        order = st.selectbox("Day order", get_args(DayOrder), None, placeholder="As the file shows")
    if not uploaded:
        st.caption("The file is compared and not kept.")
        st.stop()
    table = small_table(uploaded, LIST_FIELDS, all_count=False, zone=their_zone, day_order=order)
    with table as (file, options):
        inputs = (uploaded.file_id, books.digest, month, store, options, tolerance_s)
        if st.session_state.get("match", (None,))[0] != inputs:
            with st.spinner("Matching"):
                made = match_store_list(
                    workspace, file, month, store, options, tolerance_s=tolerance_s
                )
            st.session_state.match = inputs, made
match: Match = st.session_state.match[1]

totals = match.totals
with st.container(horizontal=True):
    for name in ("billed, seen", "billed, not seen", "not ours"):
        priced = totals[name].unpriced < totals[name].clicks
        worth = f" · {money(totals[name].amount, books.currency)}" * priced
        st.metric(RESULTS[name], f"{totals[name].clicks:,}{worth}", border=True)
st.markdown(plain(" ".join(match.notes)))
with st.container(horizontal=True, vertical_alignment="bottom"):
    download_button(books, report_export(match), ".html", options={"store": store})
    download_button(books, lines_export(match), pick_format(), options={"store": store})

present = [name for name in RESULTS if totals[name].clicks]
result = st.selectbox(
    "Lines",
    present,
    present.index("billed, not seen") if "billed, not seen" in present else 0,
    format_func=lambda name: f"{RESULTS[name]}: {totals[name].clicks:,}",
    width=480,
)
lines = match.lines[match.lines["result"] == result].head(SHOWN_LINES)
times = {name: local_times(lines[name], zone) for name in ("time", "list_time")}
st.dataframe(
    lines.assign(amount=rounded(lines["amount"]), **times)
    .drop(columns="result")
    .dropna(axis="columns", how="all"),
    column_config={
        "click_id": "Click",
        "time": "Time",
        "ip": "Address",
        "status": "Status",
        "amount": st.column_config.NumberColumn("Amount", format=AMOUNT),
        "matched_by": "Matched by",
        "list_line": "Line of the list",
        "list_time": "Time in the list",
    },
    hide_index=True,
    placeholder="",
)
if totals[result].clicks > SHOWN_LINES:
    st.caption(f"These are the first {SHOWN_LINES:,}. The download holds them all.")
