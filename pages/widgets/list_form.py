"""The form that puts a source on the allow or deny list."""

from typing import Any

import streamlit as st

from botsieve.billing.previews.lines import STILL_CREDITED
from botsieve.billing.previews.standing import preview_entry
from botsieve.errors import BotsieveError
from botsieve.review.list_changes import add_entry
from botsieve.review.lists import ListName, Scope
from botsieve.workspace.period import ALWAYS
from pages.widgets.effect import accepted, effect_of, offers, propose, proposed, withdraw
from pages.widgets.session import current_workspace, may
from pages.widgets.text import show_error

SCOPES: dict[Scope, str] = {
    "address": "Address",
    "range": "Range",
    "asn": "Network (ASN)",
    "user": "User",
}
_CHOICES: dict[str, tuple[ListName, bool, str]] = {
    "Allow": ("allow", False, "Never flagged, whatever else says so."),
    "Deny": ("deny", False, "All its clicks enter the queue."),
    "Deny as a standing decision": ("deny", True, "All its clicks are confirmed in your name."),
}


def list_form(scope: Scope = "address", value: str = "") -> None:
    """An entry that would move any click waits, with its effect, for a second press."""
    added = st.session_state.setdefault("entries added", 0)  # a new key gives an empty form
    key = f"list {scope} {value} {added}"
    with st.form(key, border=False):
        with st.container(horizontal=True):
            scope = st.selectbox(
                "What", SCOPES, list(SCOPES).index(scope), SCOPES.__getitem__, width=150
            )
            value = st.text_input(
                "Source", value, help="Such as 192.0.2.7, 192.0.2.0/24 or AS64500."
            )
        choice = st.radio("List", _CHOICES, captions=[hint for *_, hint in _CHOICES.values()])
        note = st.text_input("Note", placeholder="Why it is listed")
        expires = st.date_input(
            "Last day (optional)",
            None,
            ALWAYS.start,  # by default a day over ten years away would be dropped, for no end
            ALWAYS.end,
            format="YYYY-MM-DD",
            help="The entry covers traffic up to and including this day.",
        )
        asked = st.form_submit_button(
            "Add to the list",
            icon=":material/add:",
            type="primary",
            disabled=not may("add to list"),
        )
    name, standing, _ = _CHOICES[choice]
    entry: dict[str, Any] = {"name": name, "scope": scope, "value": value, "note": note}
    entry |= {"expires": expires, "standing": standing}
    if asked:
        propose(key)
    elif not note:  # the page was left meanwhile, which empties the form
        withdraw(key)
    if not proposed(key):
        return
    try:
        _confirm(key, entry, just_asked=asked)
    except BotsieveError as error:
        withdraw(key)
        show_error(error)


def _confirm(key: str, entry: dict[str, Any], *, just_asked: bool) -> None:
    effect = effect_of(preview_entry, **entry)
    if effect.lines or entry["standing"] or not just_asked:
        with st.container(border=True):
            if offers(effect, STILL_CREDITED) and st.checkbox(
                "Bill the clicks that were confirmed without review", key=f"{key} bill {entry}"
            ):
                entry["bill"] = True
                effect = effect_of(preview_entry, **entry)
            if not accepted(key, effect, "Add it"):
                return
    st.session_state.done = str(add_entry(current_workspace(), **entry))
    st.session_state["entries added"] += 1
    st.query_params.pop("case", None)  # listing a source dissolves its case
    withdraw(key)
    st.rerun()
