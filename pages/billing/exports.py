"""Download the month's lists and reports."""

import streamlit as st

from botsieve.billing.adjustments import enter_adjustments
from botsieve.billing.ledger import billing_months, open_books
from botsieve.billing.statements import store_labels
from botsieve.exports.export import EXPORTS, OF_WHOLE_LOGS
from botsieve.review.closed_months import closings
from pages.widgets.billing import (
    download_button,
    pick_billing_month,
    pick_format,
    show_totals,
)
from pages.widgets.session import current_workspace

GROUPS = {
    "Billing": ["spam", "spam-ids", "stores", "adjustments", "adjusted-ids"],
    "Blocking": ["crawlers", "block-cidr", "block-nginx", "block-google-ads"],
    "Analysis": ["click-scores", "click-features", "user-scores"],
}
NOT_OF_AN_EXTRACT = "An extract cannot give this."
# A download passes through the server's memory.
MOST_CLICKS = {"click-scores": 1_000_000, "click-features": 100_000}

workspace = current_workspace()
enter_adjustments(workspace)
snapshot = workspace.read()

with st.container(horizontal=True, vertical_alignment="bottom"):
    months = sorted({*billing_months(snapshot), *snapshot.months("requests")})
    month = pick_billing_month(snapshot, months)
    suffix = pick_format()
    version = None
    if kept := [old.version for old in closings(snapshot, month) if old.reopened_at]:
        version = st.selectbox(
            "Version", [None, *kept[::-1]], format_func=lambda n: str(n or "Current"), width=120
        )
    every_month = st.toggle("All months, as of now")

books = open_books(workspace, None) if every_month else open_books(workspace, month, version)
bills = workspace.may("see statement")
st.caption(
    books.about
    + " Its exports change until it is closed." * (bills and not every_month and not books.closing)
)
if bills and books.month and books.clicks:
    show_totals(books)
is_scored = bool(snapshot.parts("click_scores", snapshot.period(books.month)))


def offer(group: str) -> None:
    with st.container(border=True):
        st.subheader(group, anchor=False)
        for what in GROUPS[group]:
            hindrance = None
            if what in OF_WHOLE_LOGS and not bills:
                hindrance = NOT_OF_AN_EXTRACT
            elif what in MOST_CLICKS and books.clicks > MOST_CLICKS[what]:
                hindrance = f"Too large for the browser. Run `botsieve export {what}`."
            elif what == "click-scores" and not (books.closing or is_scored):
                hindrance = "These clicks are not scored yet."
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                download_button(books, what, suffix, disabled=bool(hindrance))
                st.caption(hindrance or EXPORTS[what].description, width="stretch")


left, right = st.columns(2)
with left:
    offer("Billing")
    with st.container(border=True):
        st.subheader("For one store", anchor=False)
        names = store_labels(books) if bills and books.month else {}
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            store = st.selectbox(
                "Store",
                names,
                format_func=names.__getitem__,
                placeholder="Needs one month, with stores",
            )
            download_button(books, "evidence", suffix, store=store, disabled=not store)
        st.caption(EXPORTS["evidence"].description if bills else NOT_OF_AN_EXTRACT)
with right:
    offer("Blocking")
    offer("Analysis")
