"""A store's traffic against its expected band, and the sources behind any day."""

import streamlit as st

from botsieve.clicks.sections import has_sections
from botsieve.insight.store_traffic import StoreTraffic, confirmed_and_open, store_traffic, stores
from botsieve.review.cases import Stake
from botsieve.review.prices import money
from botsieve.views.store import days_against_band
from pages.clicks.rises import campaign_days, list_rises, show_store_rises
from pages.clicks.store_day import show_day
from pages.clicks.store_orders import show_orders
from pages.widgets.scoring import offer_if_stale
from pages.widgets.session import currency, current_workspace, pick_month, worded
from pages.widgets.text import dead_end, plain

workspace = current_workspace()
revision = workspace.read().revision


@st.cache_resource(max_entries=32, show_spinner=False)
def cached_traffic(revision: str, month: str, store_id: str) -> StoreTraffic:
    return store_traffic(workspace, month, store_id)


@st.cache_resource(max_entries=32, show_spinner=False)
def cached_stakes(revision: str, month: str, store_id: str) -> tuple[Stake, Stake]:
    return confirmed_and_open(workspace, month, store_id)


def figure(title: str, count: float, note: str | None = None) -> None:
    st.metric(
        title,
        f"{count:,.0f}",
        note,
        delta_color="off",
        delta_arrow="off",
        border=True,
        height="stretch",
    )


def choose_store(key: str) -> None:
    st.query_params["store"] = st.session_state[key]
    st.query_params.pop("day", None)


def choose_day(key: str) -> None:
    if points := st.session_state[key]["selection"]["points"]:
        st.query_params["day"] = points[0]["x"][:10]


picks = st.container(horizontal=True, vertical_alignment="bottom")
with picks:
    month = pick_month()
known = stores(workspace, month).set_index("store_id")
if known.empty:
    dead_end(
        f"No click of {month} names a store.", "import_logs", "Import logs with a store column"
    )

# Not bound: a bound box would put the store's name in the link, and links carry its id.
store_id = st.query_params.get("store") or str(known.index[0])
labels = {row.Index: f"{row.name} · {row.flagged:,} flagged" for row in known.itertuples()}
picks.selectbox(
    worded("Store"),
    labels,
    index=list(labels).index(store_id) if store_id in labels else None,
    format_func=labels.__getitem__,
    key=(key := f"store {month} {store_id}"),
    on_change=choose_store,
    args=(key,),
    help=worded("The stores with the most flagged clicks come first."),
    width=400,
)
if store_id not in labels:
    st.warning(
        plain(f"{worded('The store')} “{store_id}” has no clicks in {month}. Choose another."),
        icon=":material/search_off:",
    )
    st.stop()
offer_if_stale(month)
traffic = cached_traffic(revision, month, store_id)
days = {str(day): day for day in traffic.days["day"]}
linked_day = st.query_params.get("day", "")
day = days.get(linked_day, traffic.oddest_day)
if linked_day and linked_day not in days:
    st.toast(
        plain(f"{month} has no clicks on {linked_day}, so {day} is shown."), icon=":material/info:"
    )
    del st.query_params["day"]
with picks:
    campaign_days(store_id, day)
list_rises(month)
show_store_rises(month, store_id)

confirmed, waiting = cached_stakes(revision, month, store_id)
with st.container(horizontal=True):
    figure("Clicks", traffic.days["clicks"].sum())
    figure("Expected", traffic.days["expected"].sum())
    figure("Flagged", traffic.days["flagged"].sum())
    for title, stake, fate in (("Confirmed", confirmed, "credited"), ("Open", waiting, "at stake")):
        amount = f"{money(stake.amount, currency())} {fate}" if stake.amount else None
        figure(title, stake.clicks, amount)
    figure("Days above the band", traffic.days_above)
show_orders(month, store_id)
st.plotly_chart(
    days_against_band(traffic.days, day),
    key=(key := f"days {month} {store_id} {day}"),
    on_select=lambda: choose_day(key),
    selection_mode="points",
)
occasion = "a link from elsewhere" if has_sections(workspace.read()) else "a sale or a mailing"
st.caption(
    worded("The band follows the rest of the site, at this store's usual share of it. ")
    + f"Unflagged clicks above it are as a rule {occasion}. Click a day to see who was behind it."
)
show_day(month, store_id, traffic, day)
