"""A user's or a group's week on a map, with why it scored as it did and the analyst's decision."""

import streamlit as st

from botsieve.errors import NotFound
from botsieve.review.user_groups import load_group
from botsieve.users.finding import linked_trail, user_weeks
from pages.users.aanet import read_trail, show_reading
from pages.users.group import show_group
from pages.users.trail_evidence import compare, explain, flagged_as, heading, weeks_to_draw
from pages.users.trail_player import trail_player
from pages.users.user_decision import user_decision
from pages.users.user_table import search_box, search_results
from pages.widgets.session import current_workspace
from pages.widgets.text import dead_end, plain
from pages.widgets.trail import cached_trail, how_found, week_name

snapshot = current_workspace().read()
if not snapshot.count("requests"):
    dead_end("There are no requests in this workspace yet.", "import_logs", "Import logs")

if group_id := st.query_params.get("group"):
    try:
        group = load_group(snapshot, group_id)
    except NotFound as error:
        dead_end(plain(str(error)), "users", "Suspect users")
    show_group(group)
    st.stop()

match = linked_trail(snapshot, st.query_params.to_dict())
if match is None:
    if asked := st.query_params.get("user") or st.query_params.get("ip"):
        st.info(plain(f"The request logs hold nothing from {asked} around that time."))
    if text := search_box():
        search_results(text)
        st.stop()
    dead_end("Search for a user above, or pick one from the queue.", "users", "Suspect users")

trail = cached_trail(match.user_id, match.week)
weeks = user_weeks(snapshot, match.user_id)
if match.instead_of:
    st.warning(
        f"This user made no requests in the week of {week_name(match.instead_of)}, which the link "
        f"names. Below is their nearest week, that of {week_name(match.week)}.",
        icon=":material/event_busy:",
    )
heading(trail, weeks)
if match.users_at_address:
    st.caption(how_found(match))
flagged_as(trail, weeks)

left, right = st.columns([8, 5], gap="medium")
with left:
    reading = read_trail(trail)
    if also := weeks_to_draw(trail, weeks):
        trail_player(cached_trail(trail.user_id, trail.week, also))
    else:
        trail_player(trail, list(reading.weightiest().index) if reading else [])
with right:
    decision = st.container(border=True)
    explanation = explain(trail, weeks)
    with decision:
        user_decision(trail, weeks, explanation)
    compare(trail)
if reading:
    with left:
        show_reading(trail, reading, explanation)
