"""What stands around a trail's map: who it is, why it scored so, and someone ordinary."""

from datetime import date

import pandas as pd
import streamlit as st

from botsieve.errors import BotsieveError
from botsieve.models.explanation import Explanation
from botsieve.models.users.explaining import explain_user
from botsieve.models.users.staleness import stale_weeks
from botsieve.review.challenges.results import user_challenges
from botsieve.review.user_clicks import click_searches
from botsieve.scoring import queue_users
from botsieve.users.comparison import ordinary_user
from botsieve.users.geojson import geojson_name, trail_geojson
from botsieve.users.trail import Trail
from botsieve.views.maps.gazetteer import country_name
from botsieve.views.rhythm import daily_rhythm
from botsieve.views.theme import ACCENT, HAM
from pages.widgets.reasons import show_explanation
from pages.widgets.scoring import offer_scoring
from pages.widgets.session import current_workspace
from pages.widgets.text import link_to, plain
from pages.widgets.trail import (
    NO_TOOLBAR,
    cached_trail,
    group_link,
    open_trail,
    trail_facts,
    trail_link,
    trail_sketch,
    week_name,
)

_VERDICTS = {"spam": "confirmed", "ham": "cleared"}
_CAPTCHA = {
    True: ("Failed the CAPTCHA", "red"),
    False: ("Passed the CAPTCHA", "blue"),
    None: ("No CAPTCHA result yet", "gray"),
}


def heading(trail: Trail, weeks: pd.DataFrame) -> None:
    """The user, the week's score and pattern, and the ways to their other weeks and clicks."""
    workspace, week = current_workspace(), weeks.loc[trail.week].dropna()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(plain(trail.user_id), anchor=False, width="content")
        if "score" in week:
            state, colour = ("Flagged", "red") if week["flagged"] else ("Not flagged", "blue")
            st.markdown(f":{colour}-badge[{state} · score {week['score']:.2f}]", width="content")
        if "pattern" in week:
            st.badge(plain(week["pattern"].capitalize()), icon=":material/pattern:", color="gray")
        st.space("stretch")
        chosen = st.selectbox(
            "Week",
            weeks.index,
            index=list(weeks.index).index(trail.week),
            format_func=lambda monday: _week_label(monday, weeks),
            label_visibility="collapsed",
            width=290,
        )
        geojson_button(trail)
    with st.container(horizontal=True, vertical_alignment="center"):
        source = [ip for ip in trail.commonest("ip", 2) if ip != trail.user_id]
        source += trail.commonest("host", 1)
        source += map(country_name, trail.commonest("country", 2))
        zone = f"Times in {workspace.read().site.time_zone}"
        st.caption(plain(" · ".join([trail_facts(trail), *source, zone])), width="content")
        _own_words(trail)
        for clicks, link in click_searches(workspace.read(), trail.user_id, trail.week):
            label = f"Their clicks in {link['month']} ({clicks:,})"
            link_to("find", label=label, icon=":material/ads_click:", query_params=link)
    if chosen != trail.week:
        open_trail(trail.user_id, chosen)


def geojson_button(trail: Trail) -> None:
    workspace = current_workspace()
    st.download_button(
        "GeoJSON",
        # Reading checks the role again, when the file is made.
        lambda: trail_geojson(trail, simulated=workspace.read().simulated),
        file_name=geojson_name(trail, simulated=workspace.read().simulated),
        mime="application/geo+json",
        icon=":material/download:",
        on_click="ignore",
    )


def flagged_as(trail: Trail, weeks: pd.DataFrame) -> None:
    """Says so where the week is flagged for its group or for a stretch, and not as a whole."""
    week = weeks.loc[trail.week].dropna()
    if "group_id" in week:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(
                "This id is one of a group whose requests together make one crawl. The score and "
                f"its reasons are the group's; alone, the id scores {week['own_score']:.2f}.",
                icon=":material/groups:",
            )
            group_link(str(week["group_id"]))
    elif stretches := trail.stretches:
        start, end = stretches[0][0], stretches[-1][1]
        st.warning(
            f"{trail.requests['in_stretch'].sum():,} of the week's {len(trail.requests):,} "
            f"requests look like a crawl: from {start:%a %H:%M} to {end:%a %H:%M}, in amber on "
            "the map and the timeline. **The account may be shared or taken over**, so its "
            f"owner may be a real person. As a whole, the week scores {week['own_score']:.2f}.",
            icon=":material/person_alert:",
        )


def weeks_to_draw(trail: Trail, weeks: pd.DataFrame) -> list[date]:
    """The user's other weeks that the analyst wants on the same map."""
    if len(weeks) < 2:
        return []
    return st.multiselect(
        "Draw other weeks too",
        [monday for monday in weeks.index if monday != trail.week],
        format_func=lambda monday: _week_label(monday, weeks),
        key=f"drawn with {trail.user_id} {trail.week}",
        placeholder="Draw other weeks too",
        label_visibility="collapsed",
    )


def _own_words(trail: Trail) -> None:
    """What the user said they are, and what came of a CAPTCHA."""
    for name in trail.commonest("crawler", 2):
        named = int((trail.requests["crawler"] == name).sum())
        st.badge(
            plain(f"Names itself {name}"),
            icon=":material/smart_toy:",
            color="orange",
            help=f"In the user agent of {named:,} of {len(trail.requests):,} requests. "
            "Anyone can write any name there.",
        )
    for round_id, week, failed in user_challenges(current_workspace().read(), trail.user_id)[:3]:
        result, colour = _CAPTCHA[failed]
        when = f", week of {week_name(week)}" * (week != trail.week)
        st.markdown(f":{colour}-badge[{result} in round {round_id}{when}]", width="content")


def explain(trail: Trail, weeks: pd.DataFrame) -> Explanation | None:
    if pd.isna(weeks.at[trail.week, "score"]):
        _offer("This week has not been scored, so there are no reasons to show yet.")
        return None
    return explain_week(trail.user_id, trail.week)


def explain_week(user_id: str, week: date) -> Explanation | None:
    try:
        explanation = _explanation(current_workspace().read().revision, user_id, week)
    except BotsieveError:  # such as a starter model that an upgrade has replaced
        _offer("The model that gave this score is gone. Score again to see reasons.")
        return None
    if week in stale_weeks(current_workspace()):
        _offer("This score is out of date: the requests, the model or its threshold have changed.")
    st.subheader("Why this score", anchor=False)
    show_explanation(explanation)
    return explanation


def _offer(why: str) -> None:
    offer_scoring(why, work=queue_users)


def compare(trail: Trail) -> None:
    """The daily rhythm, and beneath it an ordinary user's rhythm and trail."""
    st.subheader("Daily rhythm", anchor=False)
    st.plotly_chart(daily_rhythm(trail, ACCENT), key="rhythm", config=NO_TOOLBAR)
    st.subheader("An ordinary user", anchor=False)
    other_id = ordinary_user(current_workspace().read(), trail.user_id, trail.week)
    if other_id is None:
        st.caption("This week has no other low-scored user to compare with.")
        return
    other = cached_trail(other_id, trail.week)
    st.caption(f"Low-scored, in the same week: {trail_facts(other)}.")
    st.plotly_chart(daily_rhythm(other, HAM), key="ordinary rhythm", config=NO_TOOLBAR)
    if other.has_map:
        trail_sketch(other, "ordinary trail", height=220)
    trail_link(other_id, other.week, plain(f"Open the trail of {other_id}"))


@st.cache_data(max_entries=32, show_spinner=False)
def _explanation(revision: str, user_id: str, week: date) -> Explanation:
    return explain_user(current_workspace(), user_id, week)


def _week_label(monday: date, weeks: pd.DataFrame) -> str:
    week = weeks.loc[monday]
    state = _VERDICTS.get(str(week["verdict"]), "flagged" if week["flagged"] else "")
    return f"Week of {week_name(monday)}" + f" · {state}" * bool(state)
