"""The filter's clicks one by one, flagged or not, to explain and decide."""

import pandas as pd
import streamlit as st

from botsieve.billing.ledger import open_books
from botsieve.filters.terms import Filter, conditions
from botsieve.insight.exploring import columns_in_use
from botsieve.review.queue import STATUSES
from botsieve.review.search import ALSO, find_clicks, with_months
from botsieve.review.selection import as_one_filter
from botsieve.workspace import Period
from botsieve.workspace.own_columns import own_columns
from pages.clicks.click_evidence import show_evidence
from pages.clicks.click_table import SHOWN, click_table, clicks_bar, stake
from pages.clicks.facts import show_facts
from pages.clicks.picking import Picker
from pages.widgets.billing import download_button
from pages.widgets.session import current_workspace

MOST_SHOWN = 20_000

_BESIDE_THE_USUAL = ("publisher", "campaign", "referrer", "orders")


@st.cache_resource(max_entries=4, show_spinner="Searching")
def _found(revision: str, period: Period, where: str, also: tuple[str, ...]) -> pd.DataFrame:
    clicks = find_clicks(current_workspace(), period, where, MOST_SHOWN + 1, also)
    return with_months(current_workspace().read(), clicks)


def show_rows(period: Period, where: Filter) -> None:
    snapshot = current_workspace().read()
    columns = columns_in_use(snapshot)
    wanted = [*_BESIDE_THE_USUAL, *own_columns(snapshot), *(c.column for c in conditions(where))]
    also = [n for n in dict.fromkeys(wanted) if n in columns and n not in SHOWN]
    found = _found(snapshot.revision, period, str(where), tuple(also))
    if found.empty:
        st.info("No click of these days matches.", icon=":material/search_off:")
        return
    if cut := len(found) > MOST_SHOWN:
        found = found[:MOST_SHOWN]
        st.warning(f"Only the first {MOST_SHOWN:,} are shown. Narrow the filter or the days.")
    about = f"{period} {where}"
    picker = Picker(about, found["click_id"])

    def ticked() -> pd.DataFrame:
        return found[found["click_id"].isin(picker.ticked())]

    tally = found["status"].value_counts()
    badges = " ".join(f":gray-badge[{STATUSES[str(name)]}: {n:,}]" for name, n in tally.items())
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{stake(found)}** &nbsp; {badges}", width="stretch")
        month, whole = as_one_filter(snapshot, period, where)
        books = open_books(current_workspace(), month)
        download_button(books, "clicks", ".excel.csv", options={"where": str(whole)}, disabled=cut)
    if found["month"].nunique() == 1:
        show_facts(found)
    click_table(picker, found, {ALSO + name: columns[name].title for name in also})
    chosen = ticked()
    st.markdown(
        f"**Ticked: {stake(chosen)}.** The evidence below is for these."
        if len(chosen)
        else "Tick the clicks that you want to decide. The box in the header ticks them all."
    )
    subject = f"Search for {where}" if str(where) else "Search"
    clicks_bar(about, found, lambda _: subject, chosen=ticked, then=lambda _: picker.forget())
    _evidence(chosen if len(chosen) else found, found)


def _evidence(clicks: pd.DataFrame, among: pd.DataFrame) -> None:
    """Visitors are compared, and timelines drawn, a month at a time."""
    month = clicks["month"].iloc[-1]
    if clicks["month"].iloc[0] != month:
        st.caption(f"Of those in {month}:")
    show_evidence(month, clicks[clicks["month"] == month], among=among[among["month"] == month])
