"""A month's clicks at a glance."""

import pandas as pd
import streamlit as st

from botsieve.filters.terms import Filter, all_of, equal
from botsieve.insight.overview import Overview, overview
from botsieve.insight.stores import store_names
from botsieve.review.prices import money
from botsieve.views.overview import by_day, concentration
from botsieve.views.splits import by_group, by_hour
from botsieve.workspace.billing_settings import BillingSettings
from pages.clicks.extract import show_extract
from pages.clicks.rises import point_to_rises
from pages.widgets.exploring import open_explore, pressable_chart
from pages.widgets.scoring import offer_if_stale
from pages.widgets.session import current_workspace, pick_month, worded
from pages.widgets.text import link_to

workspace = current_workspace()
snapshot = workspace.read()
if not workspace.may("see all traffic"):
    show_extract(snapshot)
    st.stop()


@st.cache_resource(max_entries=8, show_spinner="Adding up the month")
def cached_overview(revision: str, month: str, store: str | None) -> Overview:
    return overview(workspace, month, store)


def explore(bar: Filter) -> None:
    open_explore(month, all_of(equal("store_id", store), bar) if store else bar)


def ranking(title: str, rows: pd.DataFrame, name: str) -> None:
    st.subheader(title, anchor=False)
    st.dataframe(
        rows.head(10).assign(share=rows["spam"] / rows["clicks"])[
            [name, "clicks", "spam", "share"]
        ],
        hide_index=True,
        column_config={
            name: worded(name.capitalize()),
            "clicks": st.column_config.NumberColumn("Clicks", format="localized"),
            "spam": st.column_config.NumberColumn("Spam", format="localized"),
            "share": st.column_config.ProgressColumn("Share", format="percent", max_value=1),
        },
    )


with st.container(horizontal=True, vertical_alignment="bottom"):
    month = pick_month()
    names = store_names(workspace, month)
    store = st.selectbox(
        worded("Store"),
        list(names),
        index=None,
        format_func=names.__getitem__,
        placeholder=worded("All stores"),
        key="only_store",
        bind="query-params",
        width=280,
    )
    link_to("review", label="Review the flagged clicks", icon=":material/arrow_forward:")
offer_if_stale(month)
found = cached_overview(snapshot.revision, month, store)

with st.container(horizontal=True):
    clicks, currency = found.total("clicks"), snapshot.settings(BillingSettings).currency
    st.metric("Clicks", f"{clicks:,}", border=True)
    st.metric("Flagged", f"{found.total('flagged'):,}", border=True)
    st.metric(
        "Confirmed spam",
        f"{found.total('confirmed'):,}",
        help="Confirmed here, or imported as spam.",
        border=True,
    )
    st.metric("Undecided", f"{found.undecided_clicks:,}", border=True)
    if found.undecided_amount is not None:
        st.metric("Money at stake", money(found.undecided_amount, currency), border=True)

point_to_rises(month)

st.subheader("Clicks by day", anchor=False)
pressable_chart(by_day(found.days), "day", month, explore)
st.caption(
    "Press a day, an hour or a country to explore it. "
    "Below, spam is what is confirmed, or flagged and still undecided. All else is valid."
)

left, right = st.columns(2, gap="large")
left.subheader("Hour of day", anchor=False)
with left:
    pressable_chart(by_hour(found.hours), "hour", month, explore)
right.subheader("Countries", anchor=False)
with right:
    pressable_chart(by_group(found.countries, "country"), "country", month, explore)

left, right = st.columns(2, gap="large")
left.subheader("Home, region and abroad", anchor=False)
left.plotly_chart(by_group(found.regions, "region"))
right.subheader("How concentrated the spam is", anchor=False)
if addresses := len(found.spam_by_address):
    right.plotly_chart(concentration(found.spam_by_address))
    right.caption(
        f"Half of it comes from {found.addresses_behind_half:,} of {addresses:,} addresses."
    )
else:
    right.caption("No click here is flagged or confirmed.")

left, right = st.columns(2, gap="large")
with left:
    ranking(worded("Stores with the most spam"), found.stores, "store")
with right:
    ranking("Networks with the most spam", found.networks, "network")
