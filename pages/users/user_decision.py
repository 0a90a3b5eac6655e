"""Confirm, clear or undo a user's weeks, and then their clicks."""

from datetime import date, timedelta
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from botsieve.models.explanation import Explanation
from botsieve.review.decisions import Outcome, decide_clicks, decide_user
from botsieve.review.history import history, last_decision_id, verdicts_on_weeks
from botsieve.review.user_clicks import undecided_clicks
from botsieve.review.user_groups import group_of
from botsieve.review.user_queue import next_suspect
from botsieve.users.trail import Trail
from botsieve.wording import counted
from pages.widgets.deciding import Once, Ruling, decision_bar, fingerprint, record
from pages.widgets.history import show_history
from pages.widgets.session import current_workspace, may
from pages.widgets.trail import group_link, trail_link

_CLICK_COLUMNS: dict[str, Any] = {
    "time": st.column_config.DatetimeColumn("Time (UTC)"),
    "ip": "Address",
    "store_name": "Store",
    "product": "Product",
    "status": "Status",
}


def user_decision(trail: Trail, weeks: pd.DataFrame, explanation: Explanation | None) -> None:
    """`weeks` is from `user_weeks`."""
    workspace, chosen = current_workspace(), [trail.week]
    others = weeks.index[weeks["flagged"] & weeks["verdict"].isna() & (weeks.index != trail.week)]
    if len(others) and st.checkbox(
        f"Include {counted(len(others), 'other flagged week')}",
        key=f"also {trail.user_id} {list(others)}",
        help=f"The weeks of {', '.join(map(str, others))}.",
    ):
        chosen += list(others)
    _weeks_bar(trail, chosen, explanation)
    if weeks.at[trail.week, "verdict"] == "spam":
        _offer_clicks(trail.user_id, list(weeks.index[weeks["verdict"] == "spam"]))
    decisions = history(
        workspace, user_id=trail.user_id, ips=trail.requests["ip"].dropna().unique()
    )
    if not decisions.empty:
        show_history(decisions, limit=3)
    offer_next_suspect(trail.user_id, trail.week)


def offer_next_suspect(user_id: str, week: date) -> None:
    snapshot, month = current_workspace().read(), _month_under_review(week)
    if not (following := next_suspect(snapshot, month, user_id, week)):
        return
    if group_id := group_of(snapshot, *following):
        group_link(group_id, label="Next suspect", month=month)
    else:
        trail_link(*following, label="Next suspect", month=month)


def _month_under_review(monday: date) -> str:
    """A week may touch two months. The queue stays the one that the analyst came from."""
    touched = [f"{monday + timedelta(days=day):%Y-%m}" for day in (3, 0, 6)]
    wanted = [st.query_params.get("month"), st.session_state.get("month_in_link")]
    return next((month for month in wanted if month in touched), touched[0])


def _weeks_bar(trail: Trail, mondays: list[date], explanation: Explanation | None) -> None:
    snapshot = current_workspace().read()
    seen = last_decision_id(snapshot)

    def decide(ruling: Ruling) -> Outcome:
        return decide_user(
            current_workspace(),
            trail.user_id,
            mondays,
            ruling.verdict,
            ruling.reason,
            kind=ruling.kind,
            explanation=explanation,
            seen=seen,
            overrule=ruling.overrule,
        )

    decided_in = verdicts_on_weeks(snapshot, trail.user_id, mondays)["decision_id"]
    decision_bar(f"{trail.user_id} {trail.week}", str(mondays), decide, decided_in=decided_in)


def _offer_clicks(user_id: str, weeks: list[date]) -> None:
    workspace = current_workspace()
    seen, clicks = last_decision_id(workspace.read()), undecided_clicks(workspace, user_id, weeks)
    if clicks.empty:
        return

    def confirm() -> Outcome:
        return decide_clicks(
            current_workspace(),
            clicks,
            "spam",
            "Made by a confirmed crawler",
            kind="crawler",
            subject=f"Clicks of user {user_id}",
            seen=seen,
            overrule=False,
        )

    made = counted(len(clicks), "click")
    st.warning(f"They also made {made} in their confirmed weeks, which can still be billed.")
    with st.container(horizontal=True, gap="xsmall"):
        key = f"their clicks {fingerprint(clicks[['click_id']])}"
        st.button(
            f"Confirm {made} too",
            key=key,
            type="primary",
            on_click=record,
            args=("spam", partial(Once[Outcome](), confirm)),
            disabled=not may("decide"),
        )
        with st.popover("Show them"):
            st.dataframe(
                clicks[list(_CLICK_COLUMNS)], column_config=_CLICK_COLUMNS, hide_index=True
            )
