"""Some clicks on screen: their table, what they cost, and the bar that decides them."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from botsieve.causes.registry import titles
from botsieve.errors import BotsieveError
from botsieve.review.cases import Stake
from botsieve.review.closed_months import is_closed
from botsieve.review.decisions import Outcome, Verdict, decide_clicks
from botsieve.views.case import local_times
from pages.clicks.click_evidence import explained, show_reasons
from pages.clicks.picking import Picker
from pages.widgets.deciding import decision_bar, fingerprint
from pages.widgets.session import currency, current_workspace
from pages.widgets.text import plain

STATUSES = {
    "open": "Open",
    "confirmed": "Confirmed",
    "cleared": "Cleared",
    "removed": "Removed before import",
    "resting": "Cleared before",
    "unflagged": "Not flagged",
}


def stake(clicks: pd.DataFrame) -> str:
    return Stake.of(clicks).text(currency())


def clicks_bar(
    month: str,
    shown: pd.DataFrame,
    subject: Callable[[pd.DataFrame], str],
    *,
    chosen: Callable[[], pd.DataFrame] | None = None,
    then: Callable[[Outcome], None] | None = None,
    explain: Callable[[pd.DataFrame], pd.DataFrame] = lambda chosen: chosen,
    **options: Any,
) -> None:
    """Decide the `shown` clicks, or those of them that are `chosen` at the moment of the press.

    `explain` gives the clicks whose reasons were on screen, which are kept as the evidence.
    """
    seen = int(shown["decision_id"].fillna(0).max()) if len(shown) else 0

    def decide(verdict: Verdict, reason: str, kind: str | None) -> Outcome:
        clicks = chosen() if chosen else shown
        explanation = None
        with suppress(BotsieveError):  # a model that cannot be loaded must not stop a person
            explanation = explained(explain(clicks))
        outcome = decide_clicks(
            current_workspace(),
            clicks,
            verdict,
            reason,
            kind=kind,
            subject=subject(clicks),
            explanation=explanation,
            seen=seen,
        )
        if then:
            then(outcome)
        return outcome

    now = chosen() if chosen else shown
    if len(now) and is_closed(current_workspace().read(), month):
        credit = now[~now["status"].isin(["confirmed", "removed"])]
        charge = now[now["status"] == "confirmed"]
        effects = [f"Confirming credits {stake(credit)}."] * bool(len(credit))
        effects += [f"Clearing bills {stake(charge)} again."] * bool(len(charge))
        st.caption(
            f":blue[:material/lock:] {month} is closed, so a change becomes an adjustment in the "
            f"open month. {' '.join(effects)}"
        )
    decision_bar(fingerprint(shown[["click_id", "status"]]), decide, disabled=now.empty, **options)


def click_table(picker: Picker, clicks: pd.DataFrame) -> None:
    """Every click, and below the table the reasons for the one that is pointed at."""
    rows = clicks.assign(
        time=local_times(clicks["time"], current_workspace().read().site.time_zone),
        store=clicks["store_name"].fillna(clicks["store_id"]),
        amount=clicks["amount"].astype("float64"),
        causes=clicks["causes"].map(
            {text: titles(text.split()) for text in clicks["causes"].dropna().unique()}
        ),
        status=clicks["status"].map(STATUSES),
    )
    columns = {
        "time": st.column_config.DatetimeColumn("Time", format="D MMM, HH:mm:ss"),
        "ip": "Address",
        "store": "Store",
        "product": st.column_config.TextColumn("Product", width=170),
        "amount": st.column_config.NumberColumn(currency(), format="%.2f"),
        "score": st.column_config.NumberColumn("Score", format="%.2f"),
        "causes": "Flagged by",
        "status": "Status",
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
