"""The map of flagged requests: by their coordinates, or else by country."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from botsieve.users.traffic import Traffic
from botsieve.views.maps.traffic_map import (
    area_cells,
    busiest_areas,
    closer_look,
    country_cells,
    fit_traffic,
    hot_spots,
    traffic_map,
)
from pages.widgets.maps import map_look, offer_street_tiles, show_map
from pages.widgets.text import plain
from pages.widgets.trail import trail_link

_MAP_PX = (610, 560)
_LEGEND = ":red[● Flagged] and :blue[● other] requests, each sized on a scale of its own."


def show_traffic(traffic: Traffic, key: str, bar: DeltaGenerator) -> None:
    """`key` must change with the traffic. The map's controls are put in `bar`."""
    cells = area_cells(traffic)
    if cells.empty:
        _by_country(country_cells(traffic.by_country()), key)
    else:
        _by_position(traffic, cells, key, bar)
    with bar:
        st.space("stretch")
        offer_street_tiles(map_look())


def _by_position(traffic: Traffic, cells: pd.DataFrame, key: str, bar: DeltaGenerator) -> None:
    spots = hot_spots(cells)
    area = bar.selectbox(
        "Area",
        busiest_areas(spots),
        index=None,
        placeholder="Everywhere",
        help="The areas with the most flagged requests come first.",
        width=260,
    )
    view, cells = closer_look(traffic, spots[spots["area"] == area] if area else cells, *_MAP_PX)
    clicked = show_map(
        traffic_map(cells, view, map_look()),
        height=view.height_px,
        key=f"{key} {area}",
        on_select="rerun",
        alt="A map of flagged requests",
    )
    for bubble in clicked.selection.objects.get("flagged", []):
        cell = cells.iloc[bubble["number"]]
        trail_link(cell["user_id"], cell["week"], plain(f"Open the trail of {cell['user_id']}"))
    st.caption(f"{_LEGEND} Click a red bubble for its busiest suspect. {plain(map_look().credit)}")


def _by_country(cells: pd.DataFrame, key: str) -> None:
    if cells.empty:
        st.info("These requests have neither coordinates nor countries, so there is no map.")
        return
    st.info(
        "These requests have no coordinates. Each is shown at its country's largest city.",
        icon=":material/location_off:",
    )
    view = fit_traffic(cells, _MAP_PX[0], 440, zoom=3)
    deck = traffic_map(cells, view, map_look())
    show_map(deck, height=view.height_px, key=key, alt="A map of flagged requests")
    st.caption(f"{_LEGEND} {plain(map_look().credit)}")
