"""Train, judge and choose the models for clicks and for users."""

from typing import cast

import streamlit as st

from botsieve.models.cards import Subject
from botsieve.models.quality.subjects import SUBJECTS
from botsieve.workspace.jobs import SCORING
from pages.setup import model_comparison, model_in_use, model_training
from pages.widgets.jobs import follow
from pages.widgets.scoring import start_scoring
from pages.widgets.session import current_workspace, pick_month

snapshot = current_workspace().read()
only_requests = snapshot.count("requests") and not snapshot.count("clicks")

with st.container(horizontal=True, vertical_alignment="bottom"):
    chosen = st.segmented_control(
        "Models for",
        list(SUBJECTS),
        default="users" if only_requests else "clicks",
        format_func=str.capitalize,
        required=True,
        key="subject",
        bind="query-params",
    )
    subject = cast(Subject, chosen)
    month = pick_month(SUBJECTS[subject].table)
    st.button(
        "Score what is new",
        icon=":material/play_arrow:",
        type="primary",
        help="Scores every month that the active models have not scored as it is now.",
        on_click=start_scoring,
        disabled=not current_workspace().may("score clicks"),
    )
follow(SCORING)

in_use, train, compare, leans_on = st.tabs(
    ["In use", "Train", "Compare", "What it leans on"],
    key="view",
    bind="query-params",
    on_change="rerun",
)
if in_use.open:
    with in_use:
        model_in_use.show(subject, month)
if train.open:
    with train:
        model_training.show(subject)
if compare.open:
    with compare:
        model_comparison.show(subject)
if leans_on.open:
    with leans_on:
        model_comparison.show_importance(subject, month)
