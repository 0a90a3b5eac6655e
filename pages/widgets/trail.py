"""A trail at a glance, for click cases and for comparison."""

from collections.abc import Sequence
from datetime import date, datetime

import streamlit as st

from botsieve.users.finding import Match, find_trail
from botsieve.users.thinning import thinned
from botsieve.users.trail import Trail, load_group_trail, load_trail
from botsieve.views.maps.gazetteer import country_name
from botsieve.views.maps.trail_map import fit_trail, trail_map
from botsieve.views.rhythm import timeline
from botsieve.wording import counted
from pages.menu import script_of
from pages.widgets.maps import map_look, show_map
from pages.widgets.session import current_workspace
from pages.widgets.text import link_to, plain

NO_TOOLBAR = {"displayModeBar": False}


def small_trail(
    user_id: str | None = None, ip: str | None = None, *, around: datetime, key: str = "trail"
) -> None:
    """The trail of whoever made a click at a UTC time, with a link to the full page."""
    match = find_trail(current_workspace().read(), user_id, ip, around)
    if match is None:
        st.markdown("**Trail** :small[:gray[No requests from this visitor around that time.]]")
        return
    trail = cached_trail(match.user_id, match.week)
    whose = f"User {trail.user_id}, week of {week_name(trail.week)}: {trail_facts(trail)}."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Trail**", help=plain(f"{whose} {how_found(match)}"), width="stretch")
        trail_link(trail.user_id, trail.week)
    trail_sketch(trail, key, height=130)
    if match.users_at_address > 1:
        st.caption(f":small[One of {match.users_at_address:,} users at this address.]")
    if trail.has_map:
        st.caption(f":small[{plain(map_look().credit)}]")


def cached_trail(user_id: str, week: date, also: Sequence[date] = ()) -> Trail:
    return _load(current_workspace().read().revision, user_id, week, sorted(also))


def cached_group_trail(group_id: str, week: date, user_ids: list[str]) -> Trail:
    return _load_group(current_workspace().read().revision, group_id, week, user_ids)


@st.cache_resource(max_entries=8, show_spinner=False)
def _load(revision: str, user_id: str, week: date, also: list[date]) -> Trail:
    return load_trail(current_workspace().read(), user_id, week, also)


@st.cache_resource(max_entries=4, show_spinner=False)
def _load_group(revision: str, group_id: str, week: date, user_ids: list[str]) -> Trail:
    return load_group_trail(current_workspace().read(), group_id, week, user_ids)


def trail_sketch(trail: Trail, key: str, height: int = 260) -> None:
    """A small map; or, with no coordinates, the timeline and the country."""
    look = map_look()
    if not trail.has_map:
        st.caption(plain(without_coordinates(trail)))
        st.plotly_chart(timeline(trail, look.dark, 110), key=key, config=NO_TOOLBAR)
        return
    points = thinned(trail, trail.requests, limit=600)
    show_map(
        trail_map(trail, points, fit_trail(trail.requests, 320, height), look),
        height=height,
        key=f"{key} {trail.user_id} {trail.week}",
        alt="A small map of the user's trail",
    )
    if note := thinning_note(len(points), int(trail.requests["mapped"].sum())):
        st.caption(note)


def trail_link(user_id: str, week: date, label: str = "Open the trail", **more: str) -> None:
    link = {"user": user_id, "week": week.isoformat(), **more}
    link_to("trail", label=label, icon=":material/route:", query_params=link)


def open_trail(user_id: str, week: date) -> None:
    st.switch_page(script_of("trail"), query_params={"user": user_id, "week": week.isoformat()})


def group_link(group_id: str, label: str = "Open the group", **more: str) -> None:
    link_to(
        "trail", label=label, icon=":material/groups:", query_params={"group": group_id, **more}
    )


def open_group(group_id: str) -> None:
    st.switch_page(script_of("trail"), query_params={"group": group_id})


def week_name(monday: date) -> str:
    return f"{monday.day} {monday:%B %Y}"


def trail_facts(trail: Trail) -> str:
    counts = {
        "request": len(trail.requests),
        "stop": len(trail.stops),
        "impossible jump": len(trail.jumps),
    }
    return ", ".join(counted(number, noun) for noun, number in counts.items() if number)


def thinning_note(drawn: int, of: int) -> str:
    return f"Thinned to {drawn:,} of {of:,} points. " if drawn < of else ""


def without_coordinates(trail: Trail) -> str:
    countries = ", ".join(map(country_name, trail.commonest("country"))) or "unknown"
    return (
        "These requests have no coordinates that a map can show, so here is their timeline. "
        f"Country of the address: {countries}."
    )


def how_found(match: Match) -> str:
    if match.users_at_address > 1:
        return (
            f"Found by address and time. {match.users_at_address:,} users shared the address, "
            "and this one was nearest in time, so it may be someone else."
        )
    return "Found by address and time." if match.users_at_address else ""
