"""Where and when flagged requests were made."""

import streamlit as st

from botsieve.review.user_queue import scored_users, suspect_weeks
from botsieve.users.traffic import Traffic
from botsieve.views.splits import by_group, by_hour
from botsieve.views.traffic_map import (
    area_cells,
    busiest_areas,
    closer_look,
    country_cells,
    fit_traffic,
    hot_spots,
    traffic_map,
)
from pages.widgets.maps import credit, map_look, offer_street_tiles
from pages.widgets.session import current_workspace, pick_month
from pages.widgets.text import plain
from pages.widgets.trail import NO_TOOLBAR, trail_link
from pages.widgets.user_table import offer_scoring

SIDES = ("Flagged", "Others")
MAP_PX = (620, 560)

snapshot, look = current_workspace().read(), map_look()
bar = st.container(horizontal=True, vertical_alignment="bottom")
with bar:
    month = pick_month("requests")
if not scored_users(snapshot, month):
    offer_scoring(month, "This month's users have not been scored, so nothing is flagged yet.")
    st.stop()

traffic = Traffic(snapshot, month, suspect_weeks(snapshot, month))
countries, cells = traffic.by_country(), area_cells(traffic)
left, right = st.columns([8, 5], gap="medium")

with left:
    if cells.empty:
        area, cells = None, country_cells(countries)
        where = ", so each country of the addresses is marked at its largest city" * (
            len(cells) > 0
        )
        st.info(f"These requests have no coordinates{where}.", icon=":material/location_off:")
        view = fit_traffic(cells, *MAP_PX, zoom=3) if len(cells) else None
    else:
        spots = hot_spots(cells)
        flagged = busiest_areas(spots)
        area = bar.selectbox(
            "Area",
            flagged.index,
            index=None,
            format_func=lambda name: f"{name} · {flagged[name]:,}",
            placeholder="Everywhere",
            help="The areas with the most flagged requests.",
            width=260,
        )
        view, cells = closer_look(traffic, spots[spots["area"] == area] if area else cells, *MAP_PX)
    if view:
        chosen = st.pydeck_chart(
            traffic_map(cells, view, look),
            height=MAP_PX[1],
            key=f"traffic {snapshot.revision} {month} {area}",
            on_select="rerun" if "user_id" in cells else "ignore",
            alt="A map of flagged requests",
        )
        if "user_id" in cells:
            for bubble in chosen.selection.objects.get("flagged", []):
                user_id, week = cells.loc[bubble["number"], ["user_id", "week"]]
                trail_link(user_id, week, plain(f"Open the trail of {user_id}"))
        hint = "Click a red bubble for its busiest suspect. " * ("user_id" in cells)
        st.caption(
            ":red[:material/circle: Flagged] and :blue[:material/circle: other] requests, "
            f"each sized on a scale of its own. {hint}{credit(look)}"
        )
        with bar:
            st.space("stretch")
            offer_street_tiles(look)

with right:
    with st.container(horizontal=True):
        st.metric(
            "Flagged requests",
            f"{countries['spam'].sum():,}",
            help="From users who wait for review or are confirmed, in those weeks.",
        )
        st.metric("Other requests", f"{countries['ham'].sum():,}")
    st.subheader("By hour of day", anchor=False)
    hours = by_hour(traffic.by_hour(), SIDES)
    st.plotly_chart(hours.update_layout(height=220), config=NO_TOOLBAR)
    st.subheader("By country of the address", anchor=False)
    split = by_group(countries, "country", SIDES)
    st.plotly_chart(split.update_layout(height=200), config=NO_TOOLBAR)
