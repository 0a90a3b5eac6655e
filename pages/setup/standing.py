"""The switch that makes a rule a standing decision, once its effect has been seen."""

import streamlit as st

from botsieve.billing.previews.lines import STILL_CREDITED
from botsieve.billing.previews.standing import preview_standing
from botsieve.review.standing import set_standing, standing_rules
from botsieve.workspace.period import local_time
from pages.widgets.effect import accepted, effect_of, offers, propose, proposed, withdraw
from pages.widgets.session import current_workspace
from pages.widgets.text import plain


def standing_toggle(cause: str) -> None:
    snapshot = current_workspace().read()
    rule = standing_rules(snapshot).get(cause)
    key = _key(cause, bool(rule))
    st.toggle(
        "Standing decision",
        value=bool(rule) != proposed(key),
        key=f"{key} {proposed(key)}",
        help="Confirms this rule's undecided clicks in your name: at once in every open month, "
        "and after each scoring run. You see the effect first.",
        disabled=not current_workspace().may("change standing decision"),
        on_change=withdraw if proposed(key) else propose,
        args=(key,),
    )
    if rule:
        since = local_time(rule.made_at, snapshot.site.time_zone)
        st.caption(f"Confirmed without review for {plain(rule.made_by)}, since {since:%Y-%m-%d}.")
    if done := st.session_state.pop(f"standing {cause} done", None):
        st.toast(plain(done), icon=":material/done_all:")


def confirm_standing(cause: str) -> None:
    """Where the switch has been moved: its effect, and the button that makes it count."""
    stands = cause in standing_rules(current_workspace().read())
    if not proposed(key := _key(cause, stands)):
        return
    effect, take_back = effect_of(preview_standing, cause, not stands), False
    with st.container(border=True):
        if offers(effect, STILL_CREDITED):
            take_back = st.checkbox("Take its decisions back too", key=f"{key} take back")
            effect = effect_of(preview_standing, cause, False, take_back=take_back)
        if accepted(key, effect, "End the standing decision" if stands else "Confirm in my name"):
            set_standing(current_workspace(), cause, not stands, take_back=take_back)
            state = "New clicks will wait for review." if stands else "The rule now stands."
            st.session_state[f"standing {cause} done"] = f"{state} {effect.total}"
            st.rerun()


def _key(cause: str, stands: bool) -> str:
    return f"standing {cause} {stands}"
