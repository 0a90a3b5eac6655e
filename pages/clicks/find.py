"""Find any clicks, flagged or not, to explain and decide them."""

import pandas as pd
import streamlit as st

from botsieve.insight.stores import store_names
from botsieve.review.queue import STATUSES
from botsieve.review.search import Search, days_of, find_clicks
from pages.clicks.click_evidence import show_evidence
from pages.clicks.click_table import click_table, clicks_bar, stake
from pages.clicks.facts import show_facts
from pages.clicks.picking import Picker
from pages.widgets.session import current_workspace, pick_month, worded
from pages.widgets.text import plain

MOST_SHOWN = 20_000


@st.cache_resource(max_entries=4, show_spinner="Searching")
def find(revision: str, month: str, search: Search) -> pd.DataFrame:
    return find_clicks(current_workspace(), month, search, limit=MOST_SHOWN + 1)


snapshot = current_workspace().read()
with st.container(horizontal=True):
    month = pick_month()
    names = store_names(current_workspace(), month)
    ip = st.text_input("Address or range", key="ip", bind="query-params")
    user = st.text_input("User", key="user", bind="query-params")
    # Not bound: a bound box would put the store's name in the link, and links carry its id.
    linked = st.query_params.get("store")
    names = ({linked: linked} if linked else {}) | names
    store = st.selectbox(
        worded("Store"),
        names,
        index=0 if linked else None,
        format_func=names.__getitem__,
        placeholder="Any",
        key=f"store {linked}",
    )
    days = {str(each): each for each in days_of(month)}
    # A day of another month stays in the box, so that it is not taken for "any day" unnoticed.
    listed = dict.fromkeys(filter(None, [*days, st.query_params.get("day")]))
    day = st.selectbox(
        "Day", listed, index=None, placeholder="Any", key="day", bind="query-params", width=170
    )
    click = st.text_input("Click id", key="click", bind="query-params", width=130)
if store != linked:
    st.query_params.update(store=store) if store else st.query_params.pop("store")
    st.rerun()

if day and day not in days:
    st.info(plain(f"{day} is not a day of {month}. Choose another."), icon=":material/search_off:")
    st.stop()
search = Search(ip.strip(), user.strip(), store or "", click.strip(), days.get(day or ""))
search = search.as_stored(snapshot)
if search == Search():
    st.info(
        worded("Enter an address, a user, a store or a click id. ")
        + "You will see all its clicks of the month, flagged or not, and can decide any of them.",
        icon=":material/search:",
    )
    st.stop()
found = find(snapshot.revision, month, search)
if found.empty:
    st.info(f"No click of {month} matches. Try another month.", icon=":material/search_off:")
    st.stop()
if len(found) > MOST_SHOWN:
    found = found[:MOST_SHOWN]
    st.warning(f"Only the first {MOST_SHOWN:,} are shown. Choose a day to see later ones.")

picker = Picker(f"{month} {search}", found["click_id"])


def ticked() -> pd.DataFrame:
    return found[found["click_id"].isin(picker.ticked())]


tally = found["status"].value_counts()
badges = " ".join(f":gray-badge[{STATUSES[str(name)]}: {n:,}]" for name, n in tally.items())
st.markdown(f"**{stake(found)}** &nbsp; {badges}")
show_facts(found)
click_table(picker, found)
chosen = ticked()
st.markdown(
    f"**Ticked: {stake(chosen)}.** The evidence below is for these."
    if len(chosen)
    else "Tick the clicks that you want to decide. The box in the header ticks them all."
)
clicks_bar(
    month, str(search), found, lambda _: str(search), chosen=ticked, then=lambda _: picker.forget()
)

show_evidence(month, chosen if len(chosen) else found, among=found)
