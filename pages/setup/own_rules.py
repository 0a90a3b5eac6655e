"""The team's own rules: what each does, how it has done, and its versions."""

import streamlit as st

from botsieve.billing.previews.lines import STILL_CREDITED
from botsieve.billing.previews.own_rules import preview_rule_removal
from botsieve.causes.own_rules import ACTIONS, OwnRule, RuleTerms, fault_of, own_rules, versions
from botsieve.insight.rule_record import record_of
from botsieve.review.rule_changes import remove_rule
from botsieve.workspace.period import local_time
from pages.widgets.effect import accepted, effect_of, offers, propose, proposed
from pages.widgets.exploring import explore_link
from pages.widgets.own_rule_form import tell_of_saved_rule, write_rule
from pages.widgets.session import current_workspace, may
from pages.widgets.text import plain

_COLOURS = {"queue": "orange", "confirm": "red", "exempt": "blue"}


def show_own_rules(month: str) -> None:
    rules = own_rules(current_workspace().read())
    tell_of_saved_rule()
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Your own rules", anchor=False)
            if st.button("Write a rule", icon=":material/add:", disabled=not may("change rule")):
                write_rule(RuleTerms("", ""))
        if not rules:
            st.caption("None yet. Narrow the clicks on Explore, and press “Save as a rule”.")
        for rule in rules:
            _rule(month, rule)


def _rule(month: str, rule: OwnRule) -> None:
    snapshot, terms, key = current_workspace().read(), rule.terms, f"own rule {rule.rule_id}"
    record, barred = record_of(snapshot, rule), not may("change rule")
    badge = f":{_COLOURS[terms.action]}-badge[{ACTIONS[terms.action]}]"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{plain(terms.name)}** {badge}  \n{plain(terms.where + terms.allowance)}  \n"
            f":small[:gray[{record}. In {month}: {record.hits[month]:,}.]]",
            width="stretch",
        )
        explore_link("Explore", month, terms.where)
        with st.popover(f"Version {rule.version}", icon=":material/history:", type="tertiary"):
            _versions(rule)
        if st.button(
            "Change", f"change {key}", icon=":material/edit:", type="tertiary", disabled=barred
        ):
            write_rule(terms, rule.rule_id)
        st.button(
            "Remove",
            f"remove {key}",
            icon=":material/delete:",
            type="tertiary",
            disabled=barred,
            on_click=propose,
            args=(key,),
        )
    if fault := fault_of(snapshot, rule):
        st.warning(plain(f"This rule takes no clicks now. {fault}"), icon=":material/warning:")
    if proposed(key):
        _confirm_removal(key, rule)


def _versions(rule: OwnRule) -> None:
    snapshot = current_workspace().read()
    for each in reversed(versions(snapshot, rule.rule_id)):
        made = f"{each.made_by}, {local_time(each.made_at, snapshot.site.time_zone):%Y-%m-%d %H:%M}"
        note = f"  \n{plain(each.terms.note)}" * bool(each.terms.note)
        st.markdown(
            f"**{each.version}\\. {plain(each.terms.name)}** :small[:gray[{plain(made)}]]  \n"
            f"{plain(each.terms)}{note}"
        )


def _confirm_removal(key: str, rule: OwnRule) -> None:
    effect, take_back = effect_of(preview_rule_removal, rule.rule_id), False
    with st.container(border=True):
        if offers(effect, STILL_CREDITED):
            take_back = st.checkbox("Take its decisions back too", key=f"{key} take back")
            effect = effect_of(preview_rule_removal, rule.rule_id, take_back=take_back)
        if accepted(key, effect, "Remove the rule"):
            removed = remove_rule(current_workspace(), rule.rule_id, take_back=take_back)
            st.session_state["rule saved"] = f"{removed} {effect.total}"
            st.rerun()
