"""What stands around every page: the analyst's name and the notices."""

from typing import NoReturn
from urllib.parse import quote

import streamlit as st

from botsieve.models.cards import Subject
from botsieve.models.registry import active_card
from botsieve.sample import BUILDING, sample_is_ready
from botsieve.workspace import Workspace
from botsieve.workspace.extracts import extract_note
from pages.widgets.jobs import follow
from pages.widgets.session import (
    ANALYST_COOKIE,
    current_workspace,
    enter_sample,
    in_sample,
    leave_sample,
)
from pages.widgets.sign_in import sign_out_button, signed_in
from pages.widgets.text import plain

_SUBJECTS: dict[Subject, str] = {"clicks": "click_scores", "users": "user_scores"}


def surround(title: str) -> None:
    workspace = current_workspace()
    with st.sidebar:
        if in_sample():
            st.query_params["sample"] = "1"
            st.button("Leave the sample", icon=":material/logout:", on_click=leave_sample)
        elif not workspace.read().simulated:
            st.button("Open the sample", type="tertiary", on_click=enter_sample)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False, width="content")
        _notices(workspace)
        st.space("stretch")
        _analyst(workspace)
    if in_sample() and not sample_is_ready(workspace):
        _wait_for_sample()


def _wait_for_sample() -> NoReturn:
    """A link may lead here before anyone has asked for the sample. Only a press builds it."""
    job = follow(BUILDING, show_result=False)
    if job and job.state == "done":
        st.rerun()
    if job and job.active:
        st.markdown("Three simulated months are being imported, learned from and scored.")
    else:
        st.markdown("The sample is three simulated months. It takes a minute or two to build.")
        st.button("Try again" if job else "Build the sample", type="primary", on_click=enter_sample)
    st.stop()


def _analyst(workspace: Workspace) -> None:
    if signed_in():
        st.markdown(f"{plain(workspace.actor)} :gray-badge[{workspace.role.capitalize()}]")
        sign_out_button()
        return
    st.session_state.setdefault("analyst", workspace.actor)
    st.text_input(
        "Your name",
        key="analyst",
        placeholder="Your name",
        icon=":material/person:",
        label_visibility="collapsed",
        width=180,
    )
    cookie = f"{ANALYST_COOKIE}={quote(workspace.actor, safe='')}; max-age=31536000; path=/"
    st.sidebar.html(f'<script>document.cookie = "{cookie}"</script>', unsafe_allow_javascript=True)


def _notices(workspace: Workspace) -> None:
    snapshot = workspace.read()
    if snapshot.simulated:
        st.badge(
            "Simulated data",
            icon=":material/science:",
            color="violet",
            help="Every click, user and figure here comes from the simulator.",
        )
    if note := extract_note(snapshot):
        st.badge(
            note,
            icon=":material/filter_alt:",
            color="blue",
            help="The logs were scored on a cluster, and only the flagged sources and a few "
            "ordinary users came back. Counts on these pages are of that extract.",
        )
    for subject, scores in _SUBJECTS.items():
        if snapshot.count(scores) and active_card(workspace, subject).starter:
            st.badge(
                f"Starter model for {subject}: trained on simulated data",
                icon=":material/warning:",
                color="orange",
                help="It has never seen your traffic, so check its flags with care. "
                "Train your own on the Models page as soon as you can.",
            )
