"""The switch that makes a rule a standing decision."""

import streamlit as st

from botsieve.review.standing import set_standing, standing_rules
from botsieve.workspace.period import local_time
from pages.widgets.session import current_workspace
from pages.widgets.text import plain


def standing_toggle(cause: str) -> None:
    snapshot = current_workspace().read()
    rule = standing_rules(snapshot).get(cause)
    st.toggle(
        "Standing decision",
        value=bool(rule),
        key=f"standing {cause} {bool(rule)}",
        help="Confirms this rule's undecided clicks in your name: at once in every open month, "
        "and after each scoring run. Take a batch back under Review, Decisions.",
        disabled=not current_workspace().may("change standing decision"),
        on_change=_switch,
        args=(cause, not rule),
    )
    if rule:
        since = local_time(rule.made_at, snapshot.site.time_zone)
        st.caption(f"Confirmed without review for {plain(rule.made_by)}, since {since:%Y-%m-%d}.")
    if done := st.session_state.pop(f"standing {cause} done", None):
        st.toast(done, icon=":material/done_all:")


def _switch(cause: str, standing: bool) -> None:
    outcomes = set_standing(current_workspace(), cause, standing)
    st.session_state[f"standing {cause} done"] = (
        f"Clicks confirmed so far: {sum(each.decided for each in outcomes):,}."
        if standing
        else "New clicks will wait for review. What was confirmed stays so."
    )
