"""Some clicks on screen: why they are suspect, what they cost, and the bar that decides them."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from botsieve.errors import BotsieveError
from botsieve.models.explanation import Explanation
from botsieve.review.cases import Stake, stores_hit
from botsieve.review.closing import is_closed
from botsieve.review.decisions import Outcome, Verdict, decide_clicks, main_evidence
from botsieve.review.history import history
from botsieve.review.queue import CAUSES
from botsieve.review.rates import BillingSettings
from botsieve.review.sources import explanation_of
from botsieve.views.case import click_calendar, local_times, store_bars
from pages.widgets.deciding import decision_bar, fingerprint, show_history
from pages.widgets.picking import Picker
from pages.widgets.reasons import show_explanation
from pages.widgets.session import current_workspace
from pages.widgets.text import plain
from pages.widgets.trail import NO_TOOLBAR, small_trail

STATUSES = {
    "open": "Open",
    "confirmed": "Confirmed",
    "cleared": "Cleared",
    "removed": "Removed before import",
    "resting": "Cleared before",
    "unflagged": "Not flagged",
}


def currency() -> str:
    return current_workspace().read().settings(BillingSettings).currency


def stake(clicks: pd.DataFrame) -> str:
    return Stake.of(clicks).text(currency())


def clicks_bar(
    month: str,
    shown: pd.DataFrame,
    subject: Callable[[pd.DataFrame], str],
    *,
    chosen: Callable[[], pd.DataFrame] | None = None,
    then: Callable[[Outcome], None] | None = None,
    **options: Any,
) -> None:
    """Decide the `shown` clicks, or those of them that are `chosen` at the moment of the press."""
    seen = int(shown["decision_id"].fillna(0).max()) if len(shown) else 0

    def decide(verdict: Verdict, reason: str, kind: str | None) -> Outcome:
        clicks = chosen() if chosen else shown
        outcome = decide_clicks(
            current_workspace(),
            clicks,
            verdict,
            reason,
            kind=kind,
            subject=subject(clicks),
            explanation=explained(clicks),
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
        st.info(
            f"{month} is closed, so a change becomes an adjustment in the open month. "
            + " ".join(effects),
            icon=":material/lock:",
        )
    decision_bar(fingerprint(shown[["click_id", "status"]]), decide, disabled=now.empty, **options)


def explained(clicks: pd.DataFrame) -> Explanation | None:
    scores = fingerprint(clicks[["click_id", "score", "model_id"]])
    return _explain(f"{current_workspace().path} {scores}", clicks)


@st.cache_resource(max_entries=256, show_spinner="Working out the model's reasons")
def _explain(key: str, _clicks: pd.DataFrame) -> Explanation | None:
    return explanation_of(current_workspace(), _clicks)


def show_reasons(clicks: pd.DataFrame, key: str = "reasons") -> None:
    """What the rules and spikes say, and then what the model says."""
    if sentences := main_evidence(clicks["evidence"]):
        st.markdown("  \n".join(f":orange[:material/flag:] {plain(line)}" for line in sentences))
    try:
        explanation = explained(clicks)
    except BotsieveError as error:
        st.caption(plain(error))
        return
    if explanation is None:
        st.caption("Not scored yet, so the model has no opinion. Score it on the Models page.")
        return
    if sentences and not clicks["causes"].str.contains("model").any():
        st.caption("The model alone would not have flagged this. What it sees:")
    show_explanation(explanation, key=key)


def show_context(month: str, clicks: pd.DataFrame, case_id: str | None = None) -> None:
    """The timeline, the stores hit, the trail and the history."""
    workspace = current_workspace()
    st.markdown("**Timeline**")
    calendar = click_calendar(clicks, month, workspace.read().site.time_zone)
    st.plotly_chart(calendar, key="calendar", config=NO_TOOLBAR)
    if clicks["store_id"].notna().any():
        st.markdown("**Stores hit**")
        st.plotly_chart(store_bars(stores_hit(workspace, clicks)), key="stores", config=NO_TOOLBAR)

    busiest = clicks[clicks["ip"] == clicks["ip"].mode()[0]]
    middle = busiest.iloc[len(busiest) // 2]
    user_id = middle["user_id"] if pd.notna(middle["user_id"]) else None
    earlier = history(workspace, ips=clicks["ip"].unique(), user_id=user_id, case_id=case_id)
    st.markdown("**History**")
    show_history(earlier, limit=3)
    st.markdown("**Trail**")
    small_trail(user_id, middle["ip"], around=middle["time"].to_pydatetime())


def click_table(picker: Picker, clicks: pd.DataFrame) -> None:
    """Every click, and below the table the reasons for the one that is pointed at."""
    rows = clicks.assign(
        time=local_times(clicks["time"], current_workspace().read().site.time_zone),
        store=clicks["store_name"].fillna(clicks["store_id"]),
        amount=clicks["amount"].astype("float64"),
        causes=clicks["causes"].map(
            {text: cause_names(text.split()) for text in clicks["causes"].dropna().unique()}
        ),
        status=clicks["status"].map(STATUSES),
    )
    columns = {
        "time": st.column_config.DatetimeColumn("Time", format="D MMM, HH:mm:ss"),
        "ip": "Address",
        "store": "Store",
        "product": "Product",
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
    picker.draw(rows, {k: v for k, v in columns.items() if k in rows and rows[k].notna().any()})
    if click_id := picker.pointed_at():
        with st.container(border=True):
            st.markdown(f"**Why click {plain(click_id)} scored as it did**")
            show_reasons(clicks[clicks["click_id"] == click_id], key="one click")


def cause_names(causes: list[str]) -> str:
    return ", ".join(name for cause, name in CAUSES.items() if cause in causes)
