"""What all maps share: their look and the offer of street tiles."""

from typing import Any

import pydeck as pdk
import streamlit as st

from botsieve.errors import BotsieveError
from botsieve.settings import change_settings
from botsieve.users.settings import MapSettings
from botsieve.views.maps.basemap import Look
from pages.widgets.session import current_workspace, may
from pages.widgets.text import plain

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
    settings = current_workspace().read().settings(MapSettings)
    return Look(dark=st.context.theme.type == "dark", **settings.model_dump())


def offer_street_tiles(look: Look) -> None:
    state = "your own" if look.tile_server else "on" if look.street_tiles else "off"
    fields, locked = MapSettings.model_fields, not may("change settings")
    with st.popover(f"Street tiles: {state}", icon=":material/layers:", type="tertiary"):
        with st.form("own tiles", border=False, width=360):
            address = st.text_input(
                str(fields["tile_server"].title),
                look.tile_server,
                placeholder="https://tiles.example.com/{z}/{x}/{y}.png",
                help=plain(str(fields["tile_server"].description)),
                disabled=locked,
            )
            if st.form_submit_button("Save the address", disabled=locked):
                _change({"tile_server": address})
        if not look.tile_server:
            st.markdown(fields["street_tiles"].description, width=360)
            label = "Turn street tiles off" if look.street_tiles else "Turn street tiles on"
            if st.button(label, disabled=locked):
                _change({"street_tiles": not look.street_tiles})
        st.caption("The settings hold for everyone in this workspace.")


def _change(changes: dict[str, Any]) -> None:
    try:
        change_settings(current_workspace(), MapSettings.section, changes)
    except BotsieveError as error:
        st.error(plain(str(error)), width=360)
    else:
        st.rerun()
