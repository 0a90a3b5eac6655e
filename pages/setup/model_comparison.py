"""Models side by side, and what one of them leans on."""

import streamlit as st

from botsieve.models.cards import Subject
from botsieve.models.quality.comparison import (
    Comparison,
    compare_models,
    last_comparison,
    models_to_compare,
)
from botsieve.models.quality.importance import Importance, importance
from botsieve.models.registry import active_card, model_cards
from botsieve.views import models as charts
from pages.setup.model_in_use import activate, show_card
from pages.widgets.jobs import begin, follow
from pages.widgets.session import current_workspace
from pages.widgets.text import plain


def show(subject: Subject) -> None:
    workspace, title = current_workspace(), f"Comparing models for {subject}"
    cards, active = model_cards(workspace, subject), active_card(workspace, subject)
    chosen, at_first = [], models_to_compare(workspace, subject)
    for card in cards:
        is_active = card.model_id == active.model_id
        with st.container(horizontal=True, vertical_alignment="center"):
            name = plain(f"{card.model_id} ({card.algorithm})")
            key = f"compare {card.model_id}"
            if st.checkbox(name, card.model_id in at_first, key=key, width=300):
                chosen.append(card.model_id)
            with st.popover("Card", type="tertiary"):
                show_card(card)
            if is_active:
                st.badge("Active", color="green")
            else:
                st.button(
                    "Activate",
                    key=f"activate {card.model_id}",
                    on_click=activate,
                    args=[card.model_id],
                    disabled=not workspace.may("activate model"),
                )
    ready = chosen and workspace.may("compare models")
    if st.button("Compare on later days", icon=":material/compare_arrows:", disabled=not ready):
        begin(title, compare_models, model_ids=chosen)
    follow(title, show_result=False)
    if comparison := last_comparison(workspace, subject):
        show_comparison(comparison)


def show_comparison(comparison: Comparison) -> None:
    st.subheader("The last comparison", anchor=False)
    st.caption(
        f"{comparison} In brackets are 95% intervals, from resampling sources. These are the "
        "models' own flags, without rules and spikes."
    )
    st.dataframe(comparison.table(), hide_index=True)
    for column, (title, chart) in zip(
        st.columns(3),
        [
            ("Precision and recall", charts.precision_recall),
            ("Calibration", charts.calibration),
            ("F1 by month", charts.f1_by_month),
        ],
        strict=True,
    ):
        column.markdown(f"**{title}**")
        column.plotly_chart(chart(comparison))
    with st.container(horizontal=True):
        for model in comparison.models:
            with st.container(width=340):
                st.markdown(f"**Confusion matrix of {plain(model.model_id)}**")
                st.dataframe(charts.confusion_matrix(model.slices[0].figures))


def show_importance(subject: Subject, month: str) -> None:
    workspace = current_workspace()
    ids = [card.model_id for card in model_cards(workspace, subject)]
    model_id = st.selectbox(
        "Model", ids, ids.index(active_card(workspace, subject).model_id), width=300
    )
    found = _importance(workspace.read().revision, model_id, month)
    st.caption(
        f"SHAP values of {len(found.values)} rows of {month}: half high scores, half at random."
    )
    left, right = st.columns(2, gap="large")
    left.subheader("By topic", anchor=False)
    left.plotly_chart(charts.ranking(found.by_topic))
    right.subheader("By feature", anchor=False)
    right.plotly_chart(charts.ranking(found.by_feature))
    feature = st.selectbox("How the score depends on", list(found.by_feature.index), width=380)
    st.plotly_chart(charts.dependence(found.values[feature], found.added[feature]))


@st.cache_resource(max_entries=4, show_spinner="Explaining a sample")
def _importance(revision: str, model_id: str, month: str) -> Importance:
    return importance(current_workspace(), model_id, month)
