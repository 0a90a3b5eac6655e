"""Some clicks on screen: their table, what they cost, and the bar that decides them."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from botsieve.causes.registry import titles
from botsieve.review.cases import Stake, adjustments_for
from botsieve.review.decisions import Outcome, decide_clicks
from botsieve.review.history import last_decision_on
from botsieve.review.prices import rounded
from botsieve.review.queue import STATUSES
from botsieve.review.search import in_closed_months
from botsieve.views.case import local_times
from pages.clicks.click_evidence import show_reasons
from pages.clicks.picking import Picker
from pages.widgets.deciding import Ruling, decision_bar, fingerprint
from pages.widgets.session import currency, current_workspace, worded
from pages.widgets.text import plain

SHOWN = (
    "time",
    "ip",
    "store_id",
    "store_name",
    "amount",
    "score",
    "state",
    "cause",
    "user_id",
    "host",
    "country",
    "user_agent",
    "click_id",
)
"""The columns of a filter that the table has already."""


def stake(clicks: pd.DataFrame) -> str:
    return Stake.of(clicks).text(currency())


def clicks_bar(
    about: str,
    shown: pd.DataFrame,
    subject: Callable[[pd.DataFrame], str],
    *,
    chosen: Callable[[], pd.DataFrame] | None = None,
    **options: Any,
) -> None:
    """Decide the `shown` clicks, or those that are `chosen` at the moment of the press.

    `about` and the options are those of `decision_bar`.
    """
    seen = last_decision_on(shown)

    def decide(ruling: Ruling) -> Outcome:
        clicks = chosen() if chosen else shown
        return decide_clicks(
            current_workspace(),
            clicks,
            ruling.verdict,
            ruling.reason,
            kind=ruling.kind,
            subject=subject(clicks),
            seen=seen,
            overrule=ruling.overrule,
        )

    now = chosen() if chosen else shown
    for month, closed in in_closed_months(current_workspace().read(), now):
        credit, charge = adjustments_for(closed)
        effects = [f"Confirming credits {credit.text(currency())}."] * bool(credit.clicks)
        effects += [f"Clearing bills {charge.text(currency())} again."] * bool(charge.clicks)
        st.caption(
            f":blue[:material/lock:] {month} is closed, so a change becomes an adjustment in the "
            f"open month. {' '.join(effects)}"
        )
    decision_bar(
        about,
        fingerprint(shown[["click_id", "status"]]),
        decide,
        decided_in=shown["decision_id"].dropna().unique(),
        disabled=now.empty,
        **options,
    )


def click_table(
    picker: Picker, clicks: pd.DataFrame, also: Mapping[str, str] | None = None
) -> None:
    """Every click, and below it the reasons for the one that is pointed at. `also` adds columns."""
    snapshot = current_workspace().read()
    rows = clicks.assign(
        time=local_times(clicks["time"], snapshot.site.time_zone),
        store=clicks["store_name"].fillna(clicks["store_id"]),
        amount=rounded(clicks["amount"]),
        causes=clicks["causes"].map(
            {text: titles(snapshot, text.split()) for text in clicks["causes"].dropna().unique()}
        ),
        status=clicks["status"].map(STATUSES),
    )
    columns = {
        "time": st.column_config.DatetimeColumn("Time", format="D MMM, HH:mm:ss"),
        "ip": "Address",
        "store": worded("Store"),
        "product": st.column_config.TextColumn("Product", width=170),
        "amount": st.column_config.NumberColumn(currency(), format="%.2f"),
        "score": st.column_config.NumberColumn("Score", format="%.2f"),
        "causes": "Flagged by",
        "status": "Status",
        **(also or {}),
        "user_id": "User",
        "host": "Network",
        "country": "Country",
        "user_agent": "Browser",
        "click_id": "Click id",
    }
    picker.draw(rows, columns)
    if click_id := picker.pointed_at():
        with st.container(border=True, gap="xxsmall"):
            st.markdown(f"**Why click {plain(click_id)} scored as it did**")
            show_reasons(clicks[clicks["click_id"] == click_id], key="one click")
