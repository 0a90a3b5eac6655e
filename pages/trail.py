"""One user's week on a map, with why it scored as it did and the analyst's decision."""

from datetime import datetime

import streamlit as st

from botsieve.users.finding import find_trail
from pages.widgets.session import current_workspace
from pages.widgets.text import dead_end
from pages.widgets.trail import cached_trail
from pages.widgets.trail_player import trail_player

at = st.query_params.get("at") or st.query_params.get("week")
match = find_trail(
    current_workspace().read(),
    st.query_params.get("user"),
    st.query_params.get("ip"),
    datetime.fromisoformat(at) if at else None,
)
if match is None:
    dead_end("No requests were found for this user.", "settings", "Settings")
trail_player(cached_trail(match.user_id, match.week))
