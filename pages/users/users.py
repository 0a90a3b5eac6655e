"""The queue of suspect users, and the search for any user."""

import streamlit as st

from botsieve.review.user_groups import load_group
from botsieve.review.user_queue import STATUSES, scored_users, user_queue
from botsieve.scoring import queue_users
from pages.users.user_table import search_box, search_results, user_table
from pages.widgets.maps import map_look
from pages.widgets.scoring import offer_if_users_stale, offer_scoring
from pages.widgets.session import current_workspace, pick_month
from pages.widgets.text import link_to, plain
from pages.widgets.trail import (
    cached_group_trail,
    cached_trail,
    group_link,
    trail_link,
    trail_sketch,
)

NAMES = dict(zip(STATUSES, ("To review", "Confirmed", "Cleared", "Allowed"), strict=True))
LISTED = 2000

snapshot = current_workspace().read()
bar = st.container(horizontal=True, vertical_alignment="bottom")
with bar:
    month, text = pick_month("requests"), search_box()
if text:
    offer_if_users_stale()
    search_results(text)
    st.stop()

scored = scored_users(snapshot, month)
users = "users" if current_workspace().may("see all traffic") else "users in the extract"
if not scored:
    offer_scoring("This month's users have not been scored yet.", month, queue_users)
    st.stop()

stale = offer_if_users_stale(month)
queues = {status: user_queue(snapshot, month, status) for status in STATUSES}
status = bar.segmented_control(
    "Show",
    STATUSES,
    default="open",
    required=True,
    format_func=lambda status: f"{NAMES[status]} · {len(queues[status]):,}",
    key="show",
    label_visibility="collapsed",
)
queue = queues[status]
if queue.empty:
    done = f"None of the month's {scored:,} {users} is waiting for review."
    if stale:
        done = "Who waits for review is not known until the month has been scored again."
    st.info(done if status == "open" else f"No users are {status} in this month.")
    if status == "open" and not queues["confirmed"].empty:
        link_to("exports", label="Export the crawlers", icon=":material/download:")
    st.stop()

if status == "open":
    for column, user in zip(
        st.columns(3),
        queue.head(3).fillna({"pattern": "", "group_id": ""}).to_dict("records"),
        strict=False,
    ):
        with column.container(border=True, height="stretch", gap="xsmall"):
            pattern = user["pattern"].capitalize() or "No named pattern"
            name = user["flagged_as"] if user["group_id"] else user["user_id"]
            st.markdown(f"**{plain(name)}** :red-badge[{plain(pattern)}]")
            if user["group_id"]:
                ids = load_group(snapshot, user["group_id"]).user_ids
                trail_sketch(cached_group_trail(user["group_id"], user["week"], ids), "group", 190)
                group_link(user["group_id"])
            else:
                trail_sketch(cached_trail(user["user_id"], user["week"]), "user", height=190)
                trail_link(user["user_id"], user["week"])

user_table(queue.head(LISTED), "queued user")
cut = f" The {LISTED:,} highest scores are listed; search for the others." * (len(queue) > LISTED)
st.caption(
    f"{len(queue):,} of {scored:,} {users}, in the weeks that touch this month. "
    + f"A group counts as one.{cut} "
    + plain(map_look().credit) * (status == "open")
)
