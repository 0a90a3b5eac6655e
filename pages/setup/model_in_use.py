"""The active model: its card, its threshold, and whether the traffic has moved away from it."""

import streamlit as st

from botsieve.insight.thresholds import clicks_at, users_at
from botsieve.models.cards import ModelCard, Subject
from botsieve.models.quality.drift import feature_drift, reference_month, verdict_drift
from botsieve.models.quality.subjects import SUBJECTS
from botsieve.models.registry import activate_model, active_card, previous_card, set_threshold
from botsieve.views.models import learning_curve
from botsieve.wording import counted
from botsieve.workspace.billing_settings import BillingSettings
from pages.widgets.scoring import start_scoring
from pages.widgets.session import current_workspace
from pages.widgets.text import plain

_ROWS_AT_ONCE = 1_000_000
"""The features of larger months take seconds to compare, and so wait to be asked for."""


def show(subject: Subject, month: str) -> None:
    workspace = current_workspace()
    card = active_card(workspace, subject)
    left, right = st.columns(2, gap="large")
    with left:
        show_card(card)
        if previous := previous_card(workspace, subject):
            st.button(
                f"Roll back to {previous.model_id}",
                icon=":material/undo:",
                on_click=activate,
                args=[previous.model_id],
                disabled=not workspace.may("activate model"),
            )
    with right:
        _threshold(card, month)
        _drift(subject, month)


def activate(model_id: str) -> None:
    activate_model(current_workspace(), model_id)
    start_scoring()


def show_card(card: ModelCard) -> None:
    st.subheader(plain(card.model_id), anchor=False)
    facts = {
        "Kind": f"{card.algorithm}, {len(card.features)} features",
        "Labels": card.measured_on,
        "Learned from": f"{card.rows:,} rows, {card.positives:,} of them spam",
        "Period": f"{card.first_time:%Y-%m-%d} to {card.last_time:%Y-%m-%d} (UTC)",
        "Trained": f"{card.trained_at:%Y-%m-%d %H:%M} UTC",
        "On held-out days": card.held_out_text,
        "Libraries": ", ".join(f"{name} {version}" for name, version in card.libraries.items()),
    }
    st.table({name: plain(fact) for name, fact in facts.items()}, border="horizontal")
    if card.learning_curve:
        st.plotly_chart(learning_curve(card.learning_curve), key=f"curve {card.model_id}")
    with st.expander("Features"):
        st.text(", ".join(card.features))


@st.fragment
def _threshold(card: ModelCard, month: str) -> None:
    workspace = current_workspace()
    st.subheader("Threshold", anchor=False)
    present = min(max(round(card.threshold, 2), 0.01), 0.99)
    chosen = st.slider("Flag from this score", 0.01, 0.99, present, 0.01, key=card.model_id)
    threshold = card.threshold if chosen == present else chosen
    if card.subject == "clicks":
        stake, cases = clicks_at(workspace, month, threshold)
        currency = workspace.read().settings(BillingSettings).currency
        flags = f"{stake.text(currency)}, in {counted(cases, 'case')}. Rules and spikes add more."
    else:
        flags = "{:,} users, in {:,} user weeks.".format(*users_at(workspace, month, threshold))
    st.markdown(plain(f"At this setting the stored scores of {month} flag {flags}"))
    if st.button(
        "Use this threshold", disabled=chosen == present or not workspace.may("set threshold")
    ):
        set_threshold(workspace, card.model_id, chosen)
        start_scoring()
        st.rerun()


@st.fragment
def _drift(subject: Subject, month: str) -> None:
    workspace = current_workspace()
    snapshot, card = workspace.read(), active_card(workspace, subject)
    st.subheader("Drift", anchor=False)
    warnings, shown = verdict_drift(workspace, subject, month), st.container()
    if not (reference := reference_month(workspace, subject, month)):
        st.caption("There is no earlier month to compare features and scores with.")
    else:
        parts = snapshot.parts(SUBJECTS[subject].table)
        is_small = sum(p.rows for p in parts if p.month in (reference, month)) <= _ROWS_AT_ONCE
        if is_small or st.toggle("Compare the features too", help="It reads both months again."):
            files = [part.path for part in parts]
            warnings += _feature_warnings(files, card.model_id, subject, month)
            calm = f"Nothing has moved much between {reference} and {month}."
        else:
            calm = f"The scores have not moved much between {reference} and {month}."
        if not warnings:
            shown.markdown(calm)
    for warning in warnings:
        shown.warning(plain(warning), icon=":material/trending_up:")


@st.cache_data(max_entries=8, show_spinner="Comparing the months")
def _feature_warnings(files: list[str], model_id: str, subject: Subject, month: str) -> list[str]:
    return feature_drift(current_workspace(), subject, month)
