"""How AANet reads a trail: its score, the three views' parts, and the weightiest requests."""

from datetime import date

import streamlit as st

from botsieve.models.aanet import HOW_TO_GET_TORCH, torch_installed
from botsieve.models.aanet.reading import Reading, read_user, sequence_card
from botsieve.models.aanet.views import VIEWS
from botsieve.models.explanation import Explanation
from botsieve.users.trail import Trail
from botsieve.views.action_sequence import action_sequence, weighed_requests
from botsieve.views.waterfall import waterfall
from pages.widgets.session import current_workspace
from pages.widgets.text import plain
from pages.widgets.trail import NO_TOOLBAR

_COLUMNS = {
    "local_time": st.column_config.DatetimeColumn("Time", format="ddd D MMM HH:mm:ss"),
    "action": st.column_config.TextColumn("Action"),
    "weight": st.column_config.NumberColumn("Weight", format="%+.2f"),
}


def read_trail(trail: Trail) -> Reading | None:
    """None where the workspace has no AANet, or it cannot be run."""
    workspace = current_workspace()
    if not (card := sequence_card(workspace)):
        return None
    if not torch_installed():
        st.info(plain(HOW_TO_GET_TORCH))
        return None
    return _reading(workspace.read().revision, card.model_id, trail.user_id, trail.week)


def show_reading(trail: Trail, reading: Reading, shown: Explanation | None) -> None:
    """`shown` is the stored score's explanation, which may be this very one, or a group's."""
    explanation, weightiest = reading.explanation, reading.weightiest().index
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("How AANet reads this week", anchor=False, width="content")
        st.badge(f"Score {explanation.score:.2f}", color="gray")
    st.caption(plain(f"Model {explanation.model_id}. {reading.practice}"))
    same = shown and shown.model_id == explanation.model_id and len(shown.reasons) <= len(VIEWS)
    if not (shown and same and abs(shown.log_odds - explanation.log_odds) < 0.01):
        st.plotly_chart(waterfall(explanation), key="views", config=NO_TOOLBAR)
        st.caption("What each of its three views adds, as exact Shapley values.")
    st.plotly_chart(action_sequence(trail, reading), key="sequence", config=NO_TOOLBAR)
    unread = len(trail.requests) - len(reading.weights)
    st.caption(
        "Each cell is a request: :red[red] speaks for a crawler and :blue[blue] for a person. "
        + f"The weightiest are ringed{', here and on the map' * trail.has_map}. "
        * bool(len(weightiest))
        + f"Past a day's limit, and not read: {unread:,}." * bool(unread)
    )
    if len(weightiest):
        st.dataframe(
            weighed_requests(trail, reading).loc[weightiest],
            column_config=_COLUMNS,
            hide_index=True,
        )


@st.cache_resource(max_entries=16, show_spinner="AANet is reading the week")
def _reading(revision: str, model_id: str, user_id: str, week: date) -> Reading:
    return read_user(current_workspace(), model_id, user_id, week)
