"""One case beside the queue: what is at stake, the evidence, and the decision."""

import pandas as pd
import streamlit as st

from botsieve.causes import model
from botsieve.causes.registry import named, titles
from botsieve.filters.terms import equal
from botsieve.insight.case_facts import CaseFacts, case_facts, in_common
from botsieve.review.cases import invalid_traffic, likely_kind
from botsieve.review.decisions import Outcome
from botsieve.review.queue import CLEARED_BEFORE, STATUSES
from botsieve.wording import counted
from pages.clicks.click_evidence import show_evidence
from pages.clicks.click_table import click_table, clicks_bar, stake
from pages.clicks.crawler_names import pick_name
from pages.clicks.facts import show_facts
from pages.clicks.picking import Picker
from pages.clicks.queue import Case, move_on, pick_case
from pages.widgets.deciding import show_notice, undo_button
from pages.widgets.exploring import explore_link
from pages.widgets.list_form import list_form
from pages.widgets.session import current_workspace, worded
from pages.widgets.text import link_to, plain

_COLOURS = {"open": "orange", "confirmed": "red", "cleared": "blue", CLEARED_BEFORE: "blue"}


def review_cases(month: str, queue: pd.DataFrame) -> None:
    left, right = st.columns([1, 3.4], gap="medium")
    with left.container(gap="xsmall"):
        case = pick_case(month, queue)
    with right.container(gap="xsmall"):
        if case:
            _case(month, pick_name(month, case))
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
                link_to(
                    "close",
                    label="Close the month",
                    icon=":material/arrow_forward:",
                    query_params={"month": month},
                )
            undo_button()
        show_notice()


def _case(month: str, case: Case) -> None:
    case_id, snapshot = case["case_id"], current_workspace().read()
    facts = case_facts(current_workspace(), month, case_id)
    clicks = facts.clicks
    picker = Picker(f"{month} {case_id}", clicks["click_id"])

    def chosen() -> pd.DataFrame:
        return facts.taken(left_out=picker.ticked())

    def decided(outcome: Outcome) -> None:
        picker.forget()
        move_on(month, case_id, outcome)

    with st.container(gap=None):
        _heading(month, case, facts)
        show_facts(clicks)
        with st.container(horizontal=True, vertical_alignment="top", wrap=False):
            st.markdown(_summary(case, facts), width="stretch")
            as_table = st.toggle("Show the clicks", key="show the clicks")
    clicks_bar(
        f"{month} {case_id}",
        clicks,
        lambda _: case["title"],
        chosen=chosen,
        then=decided,
        default_reason=f"flagged by {titles(snapshot, case['causes']).lower()}",
        kind=likely_kind(snapshot, case),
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
        show_evidence(month, clicks)


def _heading(month: str, case: Case, facts: CaseFacts) -> None:
    status, snapshot = case["status"], current_workspace().read()
    badges = [f":{_COLOURS.get(status, 'gray')}-badge[{STATUSES[status]}]"]
    for cause in named(snapshot, case["causes"]):
        score = f": score {case['model_score']:.2f}" if cause is model.CAUSE else ""
        badges.append(f":gray-badge[{plain(cause.title)}{score}]")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.subheader(plain(case["title"]), anchor=False, width="content")
        st.markdown(" ".join(badges), width="content")
        category = invalid_traffic(snapshot, case)
        st.caption(category, help=f"{category.name.capitalize()} invalid traffic", width="stretch")
        if facts.search:
            about = "Everything from this source in the month, flagged or not."
            explore_link("All its clicks", month, facts.search, view="Clicks", help=about)
        _leads(month, facts)
        if case["kind"] == "finding":
            link_to(
                "stores",
                label=worded("The store's traffic"),
                icon=":material/storefront:",
                query_params={"month": month, "store": facts.clicks["store_id"].iloc[0]},
            )
        if facts.scope and current_workspace().may("add to list"):
            with st.popover("Allow or deny", icon=":material/list_alt:", type="tertiary"):
                list_form(facts.scope, facts.source)


def _leads(month: str, facts: CaseFacts) -> None:
    """Into Explore, by what the clicks have in common. That is worked out only when asked for."""
    leads = st.popover(
        "More like these",
        icon=":material/travel_explore:",
        type="tertiary",
        key="leads",
        on_change="rerun",
    )
    if not leads.open:
        return
    with leads:
        shared = in_common(current_workspace().read(), facts.clicks)
        for column, value, share in shared:
            label = f"{worded(column.title)}: {value[:70]} ({share:.0%} of them)"
            explore_link(plain(label), month, equal(column.name, value))
        if not shared:
            st.caption("No source, store, network, country or browser has half of these clicks.")


def _summary(case: Case, facts: CaseFacts) -> str:
    """What is at stake and where it came from; then what the decision does not touch."""
    head = [f"**{stake(facts.clicks)}**"]
    for column, unit in (("host", "networks"), ("country", "countries")):
        if len(values := facts.distinct(column)) > 1:
            head.append(f"{len(values):,} {unit}")
        elif values and values[0] not in case["title"]:
            head.append(plain(values[0]))
    spared = [f"{count:,} {STATUSES[status].lower()}" for status, count in facts.others.items()]
    if facts.unflagged:
        place = "this address" if case["addresses"] == 1 else "these addresses"
        spared.append(f"{counted(facts.unflagged, 'unflagged click')} from {place}")
    left = f"  \n:small[:gray[Not included: {'; '.join(spared)}.]]" * bool(spared)
    return " · ".join(head) + left
