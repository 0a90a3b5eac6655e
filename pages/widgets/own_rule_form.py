"""The dialog in which an own rule is written, with its effect on every month below it."""

from dataclasses import replace

import streamlit as st

from botsieve.billing.previews.own_rules import preview_own_rule
from botsieve.causes.cause import InvalidTraffic
from botsieve.causes.own_rules import ACTIONS, SECONDS, RuleTerms
from botsieve.errors import BotsieveError
from botsieve.filters.terms import EVERYTHING, Filter
from botsieve.review.rule_changes import fit_for_a_rule, save_rule, suggested_name
from pages.widgets.effect import accepted, effect_of
from pages.widgets.session import current_workspace, may
from pages.widgets.text import plain, show_error

_CONSEQUENCES = [
    "The clicks become one case.",
    "They are credited at once, in your name.",
    "Nothing flags them, so they are billed.",
]
_CATEGORIES = {
    InvalidTraffic.SOPHISTICATED: "Sophisticated (SIVT)",
    InvalidTraffic.GENERAL: "General (GIVT)",
}


def save_as_rule(where: Filter) -> None:
    if not may("change rule"):
        return
    snapshot = current_workspace().read()
    fit = fit_for_a_rule(snapshot, where)
    if st.button("Save as a rule", icon=":material/bookmark_add:", disabled=fit == EVERYTHING):
        write_rule(RuleTerms(suggested_name(snapshot, fit), str(fit)), shortened=fit != where)
    tell_of_saved_rule()


def tell_of_saved_rule() -> None:
    if saved := st.session_state.pop("rule saved", None):
        st.toast(plain(saved), icon=":material/done_all:", duration="long")


@st.dialog("Own rule", width="large")
def write_rule(terms: RuleTerms, rule_id: int | None = None, *, shortened: bool = False) -> None:
    left, right = st.columns([2, 3], gap="medium")
    with left:
        entered = _fields(terms)
        if shortened:
            st.caption("The parts on what became of the clicks are left out: a rule reads the log.")
    with right:
        if not entered.where.strip() or (rule_id and entered == terms):
            st.caption("Once you write something, its effect on each month shows here.")
            return
        try:
            effect = effect_of(preview_own_rule, entered, rule_id)
            label = "Confirm in my name" if entered.action == "confirm" else "Save the rule"
            if accepted("own rule", effect, label):
                st.session_state["rule saved"] = str(
                    save_rule(current_workspace(), entered, rule_id)
                )
                st.rerun()
        except BotsieveError as error:
            show_error(error)


def _fields(terms: RuleTerms) -> RuleTerms:
    name = st.text_input("Name", terms.name, help="Stores read it in their evidence reports.")
    where = st.text_input("Filter", terms.where, placeholder='referrer contains "ptc"')
    actions = list(ACTIONS)
    action = st.radio(
        "What it does",
        actions,
        actions.index(terms.action),
        ACTIONS.__getitem__,
        captions=_CONSEQUENCES,
    )
    entered = replace(terms, name=name, where=where, action=action, limit=None)
    if action != "exempt":
        with st.container(horizontal=True):
            limit = st.number_input(
                "Let through for each visitor", 1, value=terms.limit, placeholder="None"
            )
            per = st.selectbox("In any", SECONDS, list(SECONDS).index(terms.per), width=110)
        category = st.selectbox(
            "Category in reports",
            _CATEGORIES,
            list(_CATEGORIES).index(terms.category),
            _CATEGORIES.__getitem__,
            help="General is what a list or a routine check finds. Sophisticated traffic hides, "
            "as paid clicking does.",
        )
        entered = replace(entered, limit=limit, per=per, category=category)
    return replace(entered, note=st.text_input("Note for colleagues", terms.note))
