"""Users in a table, and the search for one."""

import pandas as pd
import streamlit as st

from botsieve.review.user_queue import search_users
from pages.widgets.session import current_workspace
from pages.widgets.text import plain
from pages.widgets.trail import open_group, open_trail

_COLUMNS = {
    "user_id": st.column_config.TextColumn("User"),
    "flagged_as": st.column_config.TextColumn(
        "Flagged as",
        help="A group is several ids that together make one crawl. A stretch is a crawl inside "
        "a week that is otherwise ordinary.",
    ),
    "score": st.column_config.ProgressColumn(
        "Score", min_value=0, max_value=1, format="%.2f", width=100, color="red"
    ),
    "pattern": st.column_config.TextColumn("Pattern", width=130),
    "top_reason": st.column_config.TextColumn("Top reason", width=400),
    "week": st.column_config.DateColumn(
        "Week of", format="D MMM YYYY", help="The user's highest-scored week."
    ),
    "requests": st.column_config.NumberColumn("Requests", format="localized"),
    "weeks": st.column_config.NumberColumn(
        "Weeks", help="How many of their weeks are in this list."
    ),
    "ip": st.column_config.TextColumn("Address"),
    "country": st.column_config.TextColumn("Country"),
}


def user_table(users: pd.DataFrame, key: str) -> None:
    """Each row has a button that opens the user's or the group's trail."""
    # The queue may have changed since it was drawn: a click means the row that was on screen.
    on_screen = st.session_state.get(f"{key} shown", users)
    st.session_state[f"{key} shown"] = users
    button = st.column_config.ButtonColumn("", key=key, type="tertiary", width=72, pinned=True)
    shown = users.assign(
        open=":material/route: Trail", user_id=users.get("suspect", users["user_id"])
    )
    st.dataframe(
        shown,
        column_order=["open", *(name for name in _COLUMNS if name in users)],
        column_config=_COLUMNS | {"open": button},
        hide_index=True,
        placeholder="",
        height="content" if len(users) < 15 else 560,
    )
    if clicked := st.session_state.get(key):
        row = on_screen.iloc[clicked.row].dropna()
        if "group_id" in row:
            open_group(row["group_id"])
        open_trail(row["user_id"], row["week"])


def search_box() -> str:
    typed = st.text_input(
        "Search",
        placeholder="User id or address",
        icon=":material/search:",
        type="search",
        width=300,
    )
    return typed.strip()


def search_results(text: str) -> None:
    found = search_users(current_workspace().read(), text)
    if found.empty:
        st.info(plain(f"No user id holds “{text}”, and nobody made requests from that address."))
        return
    st.caption("The closest matches from all months, flagged or not.")
    user_table(found, "found user")
