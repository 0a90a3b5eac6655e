"""One case beside the queue: what is at stake, the evidence, and the decision."""

import textwrap

import pandas as pd
import streamlit as st

from botsieve.causes.registry import CAUSES, titles
from botsieve.review.cases import likely_kind, unflagged_neighbours
from botsieve.review.decisions import Outcome
from botsieve.review.lists import Scope
from botsieve.review.queue import queued_clicks
from botsieve.wording import counted
from pages.clicks.click_evidence import show_evidence
from pages.clicks.click_table import STATUSES, click_table, clicks_bar, stake
from pages.clicks.picking import Picker
from pages.clicks.queue import Case, move_on, pick_case
from pages.menu import script_of
from pages.widgets.deciding import show_notice, undo_button
from pages.widgets.list_form import list_form
from pages.widgets.session import current_workspace
from pages.widgets.text import plain

_COLOURS = {"open": "orange", "confirmed": "red", "cleared": "blue", "resting": "blue"}
_SCOPES: dict[str, Scope] = {
    "address": "address",
    "subnet": "range",
    "network": "asn",
    "user": "user",
}
_SEARCHES = {"address": "ip", "visitor": "ip", "subnet": "ip", "user": "user"}


def review_cases(month: str, queue: pd.DataFrame) -> None:
    left, right = st.columns([1, 3.4], gap="medium")
    with left.container(gap="xsmall"):
        case = pick_case(month, queue)
    with right.container(gap="xsmall"):
        if case:
            _case(month, case)
        else:
            _none_left(month, all_decided=not (queue["status"] == "open").any())


def _none_left(month: str, *, all_decided: bool) -> None:
    with st.container(border=True):
        closable = all_decided and current_workspace().may("spot check")
        st.subheader("No open cases" if all_decided else "No such cases", anchor=False)
        st.markdown(
            "Do the spot check to learn how much was missed, and then close the month."
            if closable
            else "The confirmed spam is on the Exports page."
            if all_decided
            else "Choose “Open cases” to go on with the review."
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            if closable:
                st.page_link(
                    script_of("close"),
                    label="Close the month",
                    icon=":material/arrow_forward:",
                    query_params={"month": month},
                )
            undo_button()
        show_notice()


def _case(month: str, case: Case) -> None:
    case_id = case["case_id"]
    whole = queued_clicks(current_workspace(), month)
    whole = whole[whole["case_id"] == case_id]
    # While some clicks wait, the case is those. After that, all can be decided anew.
    waiting, billable = whole[whole["status"] == "open"], whole[whole["status"] != "removed"]
    clicks: pd.DataFrame = next(part for part in (waiting, billable, whole) if len(part))
    picker = Picker(f"{month} {case_id}", clicks["click_id"])

    def chosen() -> pd.DataFrame:
        return clicks[~clicks["click_id"].isin(picker.ticked()) & (clicks["status"] != "removed")]

    def decided(outcome: Outcome) -> None:
        picker.forget()
        move_on(case_id, outcome)

    with st.container(gap=None):
        _heading(month, case, clicks)
        with st.container(horizontal=True, vertical_alignment="top", wrap=False):
            st.markdown(_facts(month, case, whole, clicks), width="stretch")
            as_table = st.toggle("Show the clicks", key="show the clicks")
    clicks_bar(
        month,
        clicks,
        lambda _: case["title"],
        chosen=chosen,
        then=decided,
        explain=lambda _: clicks,
        default_reason=f"flagged by {titles(case['causes']).lower()}",
        kind=likely_kind(case),
    )
    # Always drawn, so that the table below keeps its place and its scroll position.
    note = st.empty()
    if left_out := len(picker.ticked()):
        note.caption(
            f":orange[:material/content_cut:] {counted(left_out, 'click')} left out. "
            f"Your decision takes {stake(chosen())}."
        )
    elif as_table:
        note.caption("Tick a click to leave it out of your decision. Click a cell for its reasons.")
    if as_table:
        click_table(picker, clicks)
    else:
        show_evidence(month, clicks, case_id=case_id)


def _heading(month: str, case: Case, clicks: pd.DataFrame) -> None:
    status, kind, source = case["status"], case["kind"], case["case_id"].partition(":")[2]
    badges = [f":{_COLOURS.get(status, 'gray')}-badge[{STATUSES[status]}]"]
    badges += [f":gray-badge[{CAUSES[cause].title}]" for cause in case["causes"]]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.subheader(plain(case["title"]), anchor=False, width="content")
        st.markdown(" ".join(badges), width="stretch")
        if kind in _SEARCHES:
            st.page_link(
                script_of("find"),
                label="All its clicks",
                icon=":material/search:",
                help="Everything from this source in the month, flagged or not.",
                query_params={"month": month, _SEARCHES[kind]: source},
            )
        if kind == "finding":
            st.page_link(
                script_of("stores"),
                label="The store's traffic",
                icon=":material/storefront:",
                query_params={"month": month, "store": clicks["store_id"].iloc[0]},
            )
        if kind in _SCOPES and current_workspace().may("add to list"):
            with st.popover("Allow or deny", icon=":material/list_alt:", type="tertiary"):
                list_form(_SCOPES[kind], source)


def _facts(month: str, case: Case, whole: pd.DataFrame, clicks: pd.DataFrame) -> str:
    """What is at stake and where it came from; then what the decision does not touch."""
    facts = [f"**{stake(clicks)}**"]
    for column, unit in (("ip", "addresses"), ("host", "networks"), ("country", "countries")):
        values = clicks[column].dropna().unique()
        if len(values) > 1:
            facts.append(f"{len(values):,} {unit}")
        elif len(values) and values[0] not in case["title"]:
            facts.append(plain(values[0]))
    apart = whole.drop(clicks.index)["status"].value_counts()
    spared = [f"{count:,} {STATUSES[str(name)].lower()}" for name, count in apart.items()]
    if neighbours := unflagged_neighbours(current_workspace(), month, whole):
        place = "this address" if case["addresses"] == 1 else "these addresses"
        spared.append(f"{counted(neighbours, 'unflagged click')} from {place}")
    browsers, lines = clicks["user_agent"].value_counts(), []
    if len(browsers) > 1:
        facts.append(f"{len(browsers):,} browsers")
    if browsers.max() > len(clicks) / 2:
        commonest = plain(textwrap.shorten(str(browsers.index[0]), 80, placeholder=" …"))
        lines.append(f":small[:gray[{'Mostly ' * (len(browsers) > 1)}{commonest}]]")
    if spared:
        lines.append(f":small[:gray[Not included: {'; '.join(spared)}.]]")
    return "  \n".join([" · ".join(facts), *lines])
