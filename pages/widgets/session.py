"""Who is working, in which workspace, and on which month."""

import os
from urllib.parse import unquote

import streamlit as st

from botsieve.clicks import sections
from botsieve.sample import prepare_sample
from botsieve.workspace import Workspace
from botsieve.workspace.billing_settings import BillingSettings
from pages.widgets.sign_in import signed_in
from pages.widgets.text import dead_end, plain

ANALYST_COOKIE = "botsieve_analyst"


def current_workspace() -> Workspace:
    """The workspace that this tab works in, as the analyst at this browser."""
    own = own_workspace()
    return Workspace(own.path / "sample", own.actor, own.role) if in_sample() else own


def own_workspace() -> Workspace:
    """The team's, even while the sample is open. Raises NotAllowed for one who is not let in."""
    if person := signed_in():
        return Workspace(None, *person)
    return Workspace(actor=st.session_state.get("analyst", "").strip() or remembered_analyst())


def may(action: str) -> bool:
    return current_workspace().may(action)


def currency() -> str:
    return current_workspace().read().settings(BillingSettings).currency


def worded(text: str) -> str:
    """Botsieve's own text, with "section" for "store" on a site that has no stores."""
    return sections.worded(current_workspace().read(), text)


def remembered_analyst() -> str | None:
    return unquote(st.context.cookies.get(ANALYST_COOKIE, "")) or None


def in_sample() -> bool:
    if "in_sample" not in st.session_state:
        by_default = os.environ.get("BOTSIEVE_SAMPLE", "0")
        st.session_state.in_sample = st.query_params.get("sample", by_default) == "1"
    return bool(st.session_state.in_sample)


def is_empty() -> bool:
    snapshot = current_workspace().read()
    return not in_sample() and not snapshot.holds_traffic()


def enter_sample() -> None:
    prepare_sample(own_workspace())
    st.session_state.in_sample = True


def leave_sample() -> None:
    st.session_state.in_sample = False
    st.query_params["sample"] = "0"


def pick_month(table: str = "clicks") -> str:
    months = current_workspace().read().months(table)
    if not months:
        dead_end(f"There are no {table} in this workspace yet.", "import_logs", "Import logs")
    return pick_among(months, months[-1])


def pick_among(months: list[str], at_first: str) -> str:
    """The month picker. The choice is kept in the link and between pages."""
    # Not bound to the link by Streamlit, which would leave out the default month.
    state, linked = st.session_state, st.query_params.get("month")
    if linked == state.get("month_in_link") or not linked:
        linked = state.get("month") or state.get("month_in_link")
    if linked and linked not in months and linked == st.query_params.get("month"):
        st.toast(f"This page has nothing for {plain(linked)}, and shows {at_first}.")
    state.month = linked if linked in months else at_first
    month = st.selectbox("Month", months[::-1], key="month", width=140)
    state.month_in_link = month
    if st.query_params.get("month") != month:
        st.query_params["month"] = month
    return month
