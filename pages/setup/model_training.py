"""Start a training run, or a retraining from the analysts' decisions."""

import streamlit as st

from botsieve.models.cards import Subject
from botsieve.models.quality.comparison import retrain
from botsieve.models.training import Plan, models_for, train
from pages.widgets.jobs import begin, follow
from pages.widgets.session import current_workspace

_LABELS = {
    "stored": "Imported labels and analysts' decisions",
    "declared": "Crawlers that name themselves in their user agent",
}
_FEATURES = {
    None: "As the model has them",
    "all": "All",
    "paper": "The thesis's 315",
    "top65": "The thesis's best 65",
}


def show(subject: Subject) -> None:
    if not current_workspace().may("train"):
        st.markdown("Only an admin can train models.")
        return
    left, right = st.columns(2, gap="large")
    with left:
        _train(subject)
    with right:
        _retrain(subject)


def _train(subject: Subject) -> None:
    title = f"Training for {subject}"
    st.subheader("Train a model", anchor=False)
    with st.form(title, border=False):
        labels = st.radio("Learn from", list(_LABELS), format_func=_LABELS.__getitem__)
        models = models_for(subject)
        choices = {"model": st.selectbox("Model", list(models), format_func=models.__getitem__)}
        if subject == "clicks":
            features = st.selectbox("Features", list(_FEATURES), format_func=_FEATURES.__getitem__)
            choices |= {"features": features} if features else {}
        until = st.date_input(
            "Only the days before",
            None,
            format="YYYY-MM-DD",
            help="Leave later days out to judge the model on them. Empty means all days.",
        )
        if st.form_submit_button("Train", type="primary", icon=":material/model_training:"):
            plan = Plan.model_validate({"subject": subject, "labels": labels, **choices})
            begin(title, train, plan=plan, until=until)
    job = follow(title)
    if job and job.state == "done":
        st.caption(
            "The first model that you train is active at once; choose a later one under Compare. "
            "Then press “Score what is new”."
        )


def _retrain(subject: Subject) -> None:
    title = f"Retraining for {subject}"
    st.subheader("Retrain from decisions", anchor=False)
    st.markdown(
        "Trains as the active model was trained, on all that has been decided since, and measures "
        "both on the same last days. The active model stays until you replace it under Compare."
    )
    if subject == "clicks":
        st.caption(
            "In a closed month, a scored click that nothing flagged and nobody removed counts as "
            "ham. A flagged click that nobody decided stays unknown, as do the undecided clicks of "
            "an open month. Standing and automatic decisions are never labels."
        )
    if st.button("Retrain and compare", icon=":material/refresh:"):
        begin(title, retrain, subject=subject)
    follow(title)
