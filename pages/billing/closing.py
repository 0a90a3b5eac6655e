"""The checklist and the button that closes a month, and the form that reopens it."""

import streamlit as st

from botsieve.billing.checklist import Checklist
from botsieve.billing.closing import close_month, reopen_month
from botsieve.billing.ledger import Books
from botsieve.billing.routine import checklist_of
from botsieve.review.closed_months import Closing, closings, digest
from botsieve.workspace.period import local_time
from pages.widgets.jobs import begin
from pages.widgets.session import current_workspace
from pages.widgets.text import link_to, plain

_SHOWN_DETAILS = 4


def job_title(books: Books) -> str:
    """It names the version, so that a reopened month does not show the last closing's result."""
    versions = len(closings(books.snapshot, books.month))
    return f"Closing {books.month} as version {versions + (not books.closing)}"


def closing_form(books: Books, month: str) -> None:
    with st.spinner("Checking the month"):
        checklist = checklist_of(books.workspace, month)
    checks, signing = st.columns([3, 2], border=True)
    with checks:
        st.subheader("Checklist", anchor=False)
        _show_checks(checklist)
    with signing:
        st.subheader("Acknowledge and close", anchor=False)
        _sign(checklist, job_title(books))


def reopening_form(books: Books, closing: Closing) -> None:
    with st.container(border=True):
        st.markdown(
            f"**{plain(closing.closed_by)}** closed {closing.month} on "
            f"{local_time(closing.closed_at, books.snapshot.site.time_zone):%Y-%m-%d at %H:%M}. "
            "Its exports no longer change. Later decisions and late clicks become adjustments in "
            "the open month, so a store's dispute needs no reopening: just decide its clicks."
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            link_to(
                "exports",
                label="Download the exports",
                icon=":material/download:",
                query_params={"month": closing.month},
            )
            barred = not books.workspace.may("reopen month")
            popover = st.popover("Reopen", icon=":material/lock_open:", disabled=barred)
            with popover, st.form("reopen", border=False):
                st.caption(
                    f"Version {closing.version} is kept. The next one replaces its bill, at "
                    "today's rates and with today's standing decisions."
                )
                reason = st.text_input("Reason for reopening", width=360)
                reopen = st.form_submit_button(f"Reopen {closing.month}")
    if reopen:
        st.session_state.done = reopen_month(books.workspace, closing.month, reason)
        st.rerun()


def _show_checks(checklist: Checklist) -> None:
    for check in checklist.checks:
        mark = ":green[:material/check_circle:]" if check.passed else ":orange[:material/warning:]"
        lines = [f"- {plain(detail)}" for detail in check.details]
        first, rest = lines[:_SHOWN_DETAILS], lines[_SHOWN_DETAILS:]
        st.markdown("\n".join([f"{mark} **{check.title}.** {plain(check.finding)}", *first]))
        if rest:
            st.expander(f"{len(rest):,} more", type="compact").markdown("\n".join(rest))


def _sign(checklist: Checklist, title: str) -> None:
    """The ticks belong to this very checklist: any change to the month takes them away."""
    month, key = checklist.month, digest(checklist)
    st.markdown(plain(checklist.bill))
    ticks = []
    if checklist.undecided_clicks:
        st.warning(plain(checklist.undecided), icon=":material/pending_actions:")
        link_to(
            "review",
            label="Review them first",
            icon=":material/rule:",
            query_params={"month": month},
        )
        ticks.append(st.checkbox("Bill the undecided clicks", key=f"undecided {key}"))
    if checklist.warnings:
        ticks.append(st.checkbox("I have read the warnings", key=f"warnings {key}"))
    st.button(
        f"Close {month}",
        key=f"close {key}",
        type="primary",
        icon=":material/lock:",
        disabled=not (all(ticks) and current_workspace().may("close month")),
        on_click=begin,
        args=(title, close_month),
        kwargs={"acknowledged": checklist},
    )
