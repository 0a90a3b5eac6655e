"""A group on the Trail page: its joined trail by id, its members, and one decision for them."""

import streamlit as st

from botsieve.models.explanation import Explanation
from botsieve.review.decisions import Outcome, decide_group
from botsieve.review.history import history, last_decision_id
from botsieve.review.user_groups import Group, group_ties
from botsieve.users.trail import Trail
from botsieve.views.rhythm import id_colours
from botsieve.wording import counted
from pages.users.trail_evidence import explain_week, geojson_button
from pages.users.trail_player import trail_player
from pages.users.user_decision import offer_next_suspect
from pages.widgets.deciding import Ruling, decision_bar, fingerprint
from pages.widgets.history import show_history
from pages.widgets.maps import map_look
from pages.widgets.session import current_workspace
from pages.widgets.text import link_to, plain
from pages.widgets.trail import cached_group_trail, open_trail, week_name

_STATUSES = {"open": "To review", "confirmed": "Confirmed", "cleared": "Cleared"}
_COLUMNS = {
    "colour": st.column_config.TextColumn("", width=36),
    "user_id": st.column_config.TextColumn("User"),
    "status": st.column_config.TextColumn("Status"),
    "requests": st.column_config.NumberColumn("Requests"),
    "own_score": st.column_config.NumberColumn("Score alone", format="%.2f"),
    "ip": st.column_config.TextColumn("Address"),
    "country": st.column_config.TextColumn("Country"),
}


def show_group(group: Group) -> None:
    heading = st.container()
    left, right = st.columns([8, 5], gap="medium")
    with right:
        decision = st.container(border=True)
        left_out = decision.multiselect(
            "Leave out",
            group.user_ids,
            default=group.settled,
            key=f"left out {group.group_id} {fingerprint(group.user_ids)}",
            placeholder="No id is left out",
            help="These ids are not decided with the others, and are grey on the map.",
        )
        st.subheader("Why these ids are one suspect", anchor=False)
        ties = _ties(current_workspace().read().revision, group.group_id, group)
        st.markdown("\n".join(f"- {plain(sentence)}" for sentence in ties))
        explanation = explain_week(group.user_ids[0], group.week)
        with decision:
            _decide(group, group.without(left_out), explanation)
    trail = cached_group_trail(group.group_id, group.week, group.user_ids).leaving_out(left_out)
    with heading:
        _heading(group, trail)
    with left:
        trail_player(trail)
        _members(group, trail)


def _heading(group: Group, trail: Trail) -> None:
    first = group.members.iloc[0].dropna()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"Group of {counted(len(group.members), 'id')}", anchor=False, width="content")
        st.markdown(f":red-badge[Flagged · score {first['score']:.2f}]", width="content")
        if "pattern" in first:
            st.badge(plain(first["pattern"].capitalize()), icon=":material/pattern:", color="gray")
        st.space("stretch")
        geojson_button(trail)
    st.caption(
        f"Group {group.group_id} · week of {week_name(group.week)} · "
        f"{counted(len(trail.requests), 'request')}, scored as one trail · "
        + plain(f"Times in {current_workspace().read().site.time_zone}")
    )


def _decide(group: Group, user_ids: list[str], explanation: Explanation | None) -> None:
    workspace = current_workspace()
    seen = last_decision_id(workspace.read())

    def decide(ruling: Ruling) -> Outcome:
        return decide_group(
            current_workspace(),
            group,
            user_ids,
            ruling.verdict,
            ruling.reason,
            kind=ruling.kind,
            explanation=explanation,
            seen=seen,
            overrule=ruling.overrule,
        )

    decisions = history(workspace, user_ids=group.user_ids)
    st.caption(f"One decision, for {len(user_ids):,} of {counted(len(group.members), 'id')}.")
    decision_bar(
        group.group_id,
        fingerprint(user_ids),
        decide,
        decided_in=list(decisions["decision_id"]),
        kind="crawler",
        disabled=not user_ids,
    )
    if not decisions.empty:
        show_history(decisions, limit=3)
    with st.container(horizontal=True):
        offer_next_suspect(group.user_ids[0], group.week)
        if (group.members["status"] == "confirmed").any():
            link_to("exports", label="Export the crawlers", icon=":material/download:")


def _members(group: Group, trail: Trail) -> None:
    st.subheader("Members", anchor=False)
    colours, key = id_colours(trail, map_look().dark), f"members {fingerprint(group.user_ids)}"
    table = group.members.assign(colour="●", open=":material/route: Trail")
    table["status"] = table["status"].map(_STATUSES).fillna("Allowed")
    inks = ["color: rgb({},{},{})".format(*colours[user_id]) for user_id in group.user_ids]
    shown = [name for name in _COLUMNS if table[name].notna().any()]
    button = st.column_config.ButtonColumn("", key=key, type="tertiary", width=72)
    st.dataframe(
        table[[*shown, "open"]].style.apply(lambda _: inks, subset=["colour"]),
        column_config=_COLUMNS | {"open": button},
        hide_index=True,
        placeholder="",
        height="content" if len(table) < 10 else 360,
    )
    if clicked := st.session_state.get(key):
        open_trail(group.user_ids[clicked.row], group.week)


@st.cache_data(max_entries=16, show_spinner=False)
def _ties(revision: str, group_id: str, _group: Group) -> list[str]:
    return group_ties(current_workspace().read(), _group.week, _group.user_ids)
