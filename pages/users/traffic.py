"""Where and when flagged requests were made."""

import streamlit as st

from botsieve.review.user_queue import scored_users, suspect_weeks
from botsieve.scoring import queue_users
from botsieve.users.traffic import Traffic
from botsieve.views.splits import by_group, by_hour
from pages.users.traffic_map import show_traffic
from pages.widgets.scoring import offer_if_users_stale, offer_scoring
from pages.widgets.session import current_workspace, pick_month
from pages.widgets.trail import NO_TOOLBAR

SIDES = ("Flagged", "Others")


@st.cache_resource(max_entries=4, show_spinner=False)
def month_traffic(revision: str, month: str) -> Traffic:
    return Traffic(snapshot, month, suspect_weeks(snapshot, month))


snapshot = current_workspace().read()
bar = st.container(horizontal=True, vertical_alignment="bottom")
with bar:
    month = pick_month("requests")
if not scored_users(snapshot, month):
    why = "This month's users have not been scored, so nothing is flagged yet."
    offer_scoring(why, month, queue_users)
    st.stop()
offer_if_users_stale(month)

traffic = month_traffic(snapshot.revision, month)
left, right = st.columns([8, 5], gap="medium")
with left:
    show_traffic(traffic, f"traffic {snapshot.revision} {month}", bar)
with right:
    countries = traffic.by_country()
    with st.container(horizontal=True):
        st.metric(
            "Flagged requests",
            f"{countries['spam'].sum():,}",
            help="Made in weeks that wait for review or are confirmed.",
        )
        st.metric("Other requests", f"{countries['ham'].sum():,}")
    st.subheader("By hour of day", anchor=False)
    hours = by_hour(traffic.by_hour(), SIDES)
    st.plotly_chart(hours.update_layout(height=220), config=NO_TOOLBAR)
    st.subheader("By country of the address", anchor=False)
    split = by_group(countries, "country", SIDES)
    st.plotly_chart(split.update_layout(height=200), config=NO_TOOLBAR)
