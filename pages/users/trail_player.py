"""The trail's map, timeline, playback and request list, which all follow each other."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

import pandas as pd
import streamlit as st

from botsieve.users.thinning import thinned
from botsieve.users.trail import Trail
from botsieve.views.maps.basemap import Look
from botsieve.views.maps.trail_map import fit_trail, trail_map
from botsieve.views.maps.viewport import Viewport
from botsieve.views.rhythm import timeline
from botsieve.wording import counted
from pages.widgets.maps import map_look, offer_street_tiles, show_map
from pages.widgets.text import plain
from pages.widgets.trail import NO_TOOLBAR, thinning_note, without_coordinates

_MAP_PX = (610, 440)
_LISTED = 500
_FRAMES = 40
_FRAME_S = 0.6
_LEGEND = (
    "● request, coloured as in the timeline · ◯ stop · — line to the viewed place · "
    ":red[╌╌ impossible jump]"
)
_GROUP_LEGEND = "● request, coloured by id as among the members · — line to the viewed place"
_COLUMNS = {
    "local_time": st.column_config.DatetimeColumn("Time", format="ddd D MMM HH:mm:ss"),
    "user_id": st.column_config.TextColumn("User"),
    "in_stretch": st.column_config.CheckboxColumn("Crawl", help="Part of the flagged stretch."),
    "action": st.column_config.TextColumn("Action"),
    "topic": st.column_config.TextColumn("Topic"),
    "status": st.column_config.NumberColumn("Status"),
    "lat": st.column_config.NumberColumn("Latitude", format="%.5f"),
    "lon": st.column_config.NumberColumn("Longitude", format="%.5f"),
    "url": st.column_config.TextColumn("URL", width="large"),
    "ip": st.column_config.TextColumn("Address"),
}


@dataclass
class _State:
    """What the analyst has done with one trail. Requests are known by their number in it."""

    name: str
    window: tuple[datetime, datetime]
    view: Viewport | None = None
    fits: int = 0
    playing: bool = False
    plays: int = 0
    marked: int | None = None
    map_clicks: int = 0
    first_listed: int = 0
    weighty: Collection[int] = ()


def trail_player(trail: Trail, weighty: Collection[int] = ()) -> None:
    name = f"{trail.user_id} {trail.week} {len(trail.requests)} {trail.span}"
    if "player" not in st.session_state or st.session_state.player.name != name:
        st.session_state.player = _State(name, trail.span)
    state: _State = st.session_state.player
    state.weighty = weighty
    st.fragment(_player, run_every=_FRAME_S if state.playing else None)(trail, state, map_look())


def _player(trail: Trail, state: _State, look: Look) -> None:
    if state.playing:
        _advance(trail, state)
    shown = trail.between(*state.window)
    if trail.has_map:
        note = _map(trail, shown, state, look)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            _play_button(trail, state)
            with st.container(gap="xsmall"):
                strip = timeline(trail, look.dark, 50, axes=False)
                st.plotly_chart(strip, key="timeline", config=NO_TOOLBAR)
                _slider(trail, state)
        with st.container(horizontal=True, vertical_alignment="center"):
            _fit_button(shown, state)
            if trail.stretches:
                _stretch_button(trail, state)
            offer_street_tiles(look)
        rings = " · :violet[◎ weighed most for AANet]" * bool(state.weighty)
        rings += " · :orange[● the crawl]" * bool(trail.stretches)
        st.caption(f"{_GROUP_LEGEND if trail.members else _LEGEND}{rings}  \n{plain(note)}")
    else:
        st.info(plain(without_coordinates(trail)), icon=":material/location_off:")
        st.plotly_chart(timeline(trail, look.dark, 240), key="timeline", config=NO_TOOLBAR)
        _slider(trail, state)
    _request_list(trail, shown, state)


def _map(trail: Trail, shown: pd.DataFrame, state: _State, look: Look) -> str:
    state.view = state.view or fit_trail(trail.requests, *_MAP_PX)
    points = thinned(trail, shown)
    marked = points.tail(1) if state.playing else shown[shown.index == state.marked]
    rings = {"marked": marked, "weighty": shown[shown.index.isin(state.weighty)]}
    key = f"map {state.name} {state.fits}"

    def mark_clicked() -> None:
        for clicked in st.session_state[key].selection.objects.values():
            state.marked = int(clicked[0]["number"])
            state.first_listed = state.marked - 2
            state.map_clicks += 1

    show_map(
        trail_map(trail, points, state.view, look, edition=state.map_clicks, **rings),
        height=_MAP_PX[1],
        key=key,
        on_select=mark_clicked,
        alt="A map of the user's trail",
    )
    note = thinning_note(len(points), int(shown["mapped"].sum()))
    if note:
        note += "Narrow the time to see them all. "
    if unmapped := int((~shown["mapped"]).sum()):
        note += f"Only in the list: {counted(unmapped, 'request')} with no valid position. "
    return note + look.credit


def _slider(trail: Trail, state: _State) -> None:
    # A slow browser sends a slider's value of a few frames ago with each tick of the timer, and
    # that would pass for a drag. So each start and stop brings a new slider, and only it counts.
    drawn_at = state.plays, state.playing
    key = f"window {state.name} {drawn_at}"

    def narrow() -> None:
        if drawn_at == (state.plays, False) and not state.playing:
            state.window, state.first_listed = st.session_state[key], 0

    st.session_state[key] = state.window
    st.slider(
        "Time",
        *trail.span,
        step=timedelta(minutes=1),
        format="ddd D MMM HH:mm",
        key=key,
        on_change=narrow,
        disabled=state.playing,
        label_visibility="collapsed",
    )


def _play_button(trail: Trail, state: _State) -> None:
    label, icon = ("Pause", "pause") if state.playing else ("Play", "play_arrow")
    if st.button(label, icon=f":material/{icon}:", key="play", width=92):
        state.playing, state.plays = not state.playing, state.plays + 1
        if state.playing and state.window[1] >= trail.span[1]:
            state.window = (state.window[0], state.window[0])
        st.rerun()  # only a run of the whole page starts or stops a fragment's timer


def _fit_button(shown: pd.DataFrame, state: _State) -> None:
    def refit() -> None:
        state.view = fit_trail(shown, *_MAP_PX)
        state.fits += 1

    st.button(
        "Fit the view to the chosen time",
        icon=":material/fit_screen:",
        type="tertiary",
        on_click=refit,
        disabled=not shown["mapped"].any(),
    )


def _stretch_button(trail: Trail, state: _State) -> None:
    stretch = trail.stretches[0][0], trail.stretches[-1][1]
    narrowed = state.window == stretch != trail.span

    def show() -> None:
        state.window, state.first_listed = trail.span if narrowed else stretch, 0
        state.view = fit_trail(trail.between(*state.window), *_MAP_PX)
        state.fits += 1

    label = "Show everything" if narrowed else "Show the stretch"
    st.button(label, icon=":material/highlight:", type="tertiary", on_click=show)


def _advance(trail: Trail, state: _State) -> None:
    start, end = state.window
    if end >= trail.span[1]:
        state.playing = False
        st.rerun()
    state.window = (start, trail.moment_after(end, 1 / _FRAMES))


def _request_list(trail: Trail, shown: pd.DataFrame, state: _State) -> None:
    skipped = int(shown.index.searchsorted(state.first_listed))
    page = shown.iloc[skipped : skipped + _LISTED]
    key = f"requests {state.name} {state.window[0]} {skipped} {state.map_clicks}"

    def mark_selected() -> None:
        rows = st.session_state[key].selection.rows
        state.marked = int(page.index[rows[0]]) if rows else None

    def turn_to(position: int) -> None:
        state.first_listed = int(shown.index[max(position, 0)])

    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Requests", anchor=False, width="content")
        st.caption(f"{min(skipped + 1, len(shown)):,} to {skipped + len(page):,} of {len(shown):,}")
        if len(page) < len(shown):
            last = skipped + _LISTED >= len(shown)
            st.button("Earlier", on_click=turn_to, args=(skipped - _LISTED,), disabled=not skipped)
            st.button("Later", on_click=turn_to, args=(skipped + _LISTED,), disabled=last)
    selected = [row for row, number in enumerate(page.index) if number == state.marked]
    idle = {"user_id": not trail.members, "in_stretch": not trail.stretches}
    st.dataframe(
        page[[n for n in _COLUMNS if trail.requests[n].notna().any() and not idle.get(n)]],
        column_config=_COLUMNS,
        hide_index=True,
        height=330,
        placeholder="",
        key=key,
        on_select=mark_selected,
        selection_mode="single-row",
        selection_default={"selection": {"rows": selected}},
    )
    if state.marked is not None:
        request = trail.requests.loc[state.marked]
        details = request[["method", "url", "ip", "host", "user_agent"]].dropna()
        when = f"Marked: request {state.marked + 1:,}, {request['local_time']:%a %d %b %H:%M:%S}"
        st.caption(plain(" · ".join([when, *details])))
