"""What all maps share: their look, their credit, and the offer of street tiles."""

from typing import Any

import pydeck as pdk
import streamlit as st

from botsieve.settings import change_settings
from botsieve.users.settings import MapSettings
from botsieve.views.maps.basemap import CREDIT, TILE_CREDIT, Look
from pages.widgets.session import current_workspace, may

# Only the browser knows whether it can draw a map, so the message waits there, hidden.
_WITHOUT_WEBGL = """
<p class="without-webgl" role="alert" hidden
   style="margin: 0; padding: 0.75rem; border-radius: 6px; background: rgba(240, 162, 2, 0.2)">
  The map needs WebGL, which this browser has turned off. Turn on its graphics acceleration, or use
  another browser.
</p>
<script>
  window.hasWebGL ??= Boolean(document.createElement("canvas").getContext("webgl2"));
  for (const message of document.querySelectorAll(".without-webgl")) message.hidden = hasWebGL;
</script>
"""


def show_map(deck: pdk.Deck, **options: Any) -> Any:
    """As `st.pydeck_chart`, with a message where the browser cannot draw it."""
    with st.container(gap=None):
        st.html(_WITHOUT_WEBGL, unsafe_allow_javascript=True)
        return st.pydeck_chart(deck, **options)


def map_look() -> Look:
    tiles = current_workspace().read().settings(MapSettings).street_tiles
    return Look(dark=st.context.theme.type == "dark", street_tiles=tiles)


def credit(look: Look) -> str:
    return TILE_CREDIT if look.street_tiles else CREDIT


def offer_street_tiles(look: Look) -> None:
    state = "on" if look.street_tiles else "off"
    with st.popover(f"Street tiles: {state}", icon=":material/layers:", type="tertiary"):
        st.markdown(MapSettings.model_fields["street_tiles"].description, width=360)
        st.caption("The setting holds for everyone in this workspace.")
        if st.button(
            "Turn street tiles off" if look.street_tiles else "Turn street tiles on",
            disabled=not may("change settings"),
        ):
            changes = {"street_tiles": not look.street_tiles}
            change_settings(current_workspace(), MapSettings.section, changes)
            st.rerun()
