"""The form that puts a source on the allow or deny list."""

import streamlit as st

from botsieve.errors import BotsieveError
from botsieve.review.list_changes import add_entry
from botsieve.review.lists import ListName, Scope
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
    added = st.session_state.setdefault("entries added", 0)  # a new key gives an empty form
    with st.form(f"list {scope} {value} {added}", border=False):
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
            format="YYYY-MM-DD",
            help="The entry covers traffic up to and including this day.",
        )
        if not st.form_submit_button(
            "Add to the list",
            icon=":material/add:",
            type="primary",
            disabled=not may("add to list"),
        ):
            return
        workspace, (name, standing, _) = current_workspace(), _CHOICES[choice]
        try:
            listed = add_entry(
                workspace, name, scope, value, note, expires=expires, standing=standing
            )
        except BotsieveError as error:
            show_error(error)
            return
        done = f"Put {listed.entry} on the {name} list."
        st.session_state.done = " ".join([done, *map(str, listed.outcomes)])
        st.session_state["entries added"] += 1
        st.query_params.pop("case", None)  # listing a source dissolves its case
        st.rerun()
