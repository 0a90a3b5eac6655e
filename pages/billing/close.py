"""Check a month, close it, and see what has been adjusted since."""

import streamlit as st

from botsieve.billing.adjustments import list_adjustments, with_waiting_adjustments
from botsieve.billing.ledger import billing_months, open_books
from botsieve.review.closed_months import closings
from botsieve.review.prices import rounded
from botsieve.workspace.period import local_time
from pages.billing.closing import closing_form, job_title, reopening_form
from pages.widgets.billing import AMOUNT, pick_billing_month, show_stores, show_totals
from pages.widgets.deciding import show_notice
from pages.widgets.jobs import follow
from pages.widgets.session import current_workspace, worded
from pages.widgets.text import plain

workspace = current_workspace()
snapshot = with_waiting_adjustments(workspace.read())

with st.container(horizontal=True, vertical_alignment="bottom"):
    month = pick_billing_month(snapshot, billing_months(snapshot))
    books = open_books(workspace, month)
    if books.closing:
        st.badge(f"Closed, version {books.closing.version}", icon=":material/lock:", color="green")
    else:
        st.badge("Open", icon=":material/lock_open:", color="gray")

show_notice()
show_totals(books)
job = follow(job_title(books))
if books.closing:
    reopening_form(books, books.closing)
elif not (job and job.active):
    closing_form(books, month)

for earlier in closings(books.snapshot, month):
    if earlier.reopened_at:
        when = local_time(earlier.reopened_at, books.snapshot.site.time_zone)
        st.caption(
            plain(
                f"Version {earlier.version} was reopened by {earlier.reopened_by} on "
                f"{when:%Y-%m-%d}: {earlier.reopen_reason}"
            )
        )

if not (adjustments := list_adjustments(books.snapshot, month)).empty:
    st.subheader("Adjustments", anchor=False)
    adjustments["amount"] = rounded(adjustments["amount"])
    st.dataframe(
        adjustments.rename(columns=lambda name: name.replace("_", " ").capitalize()),
        column_config={"Amount": st.column_config.NumberColumn(format=AMOUNT)},
        hide_index=True,
        placeholder="",
    )
    if adjustments["number"].isna().any():
        st.caption("A new adjustment gets its number when it is exported, or a month is closed.")

st.subheader(worded("Stores"), anchor=False)
show_stores(books)
