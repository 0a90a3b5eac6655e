"""Start a training run, or a retraining from the analysts' decisions."""

from datetime import date, timedelta

import streamlit as st

from botsieve.models.cards import Subject
from botsieve.models.quality.comparison import last_comparison, retrain, train_and_compare
from botsieve.models.quality.subjects import SUBJECTS
from botsieve.models.registry import model_cards
from botsieve.models.training import Plan, models_for, train
from botsieve.workspace.jobs import Job
from botsieve.workspace.period import ALWAYS, local_time
from pages.setup.model_comparison import show_comparison
from pages.widgets.jobs import begin, follow
from pages.widgets.session import current_workspace
from pages.widgets.text import show_error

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
_DAYS = {
    "earlier": "The earlier ones; compare on the last quarter",
    "chosen": "Those before a day that I choose",
    "all": "All, with no comparison",
}


def show(subject: Subject) -> None:
    workspace = current_workspace()
    if not workspace.may("train"):
        st.markdown("Only an admin can train models.")
        return
    left, right = st.columns(2, gap="large")
    with left:
        trained = _train(subject)
    with right:
        retrained = _retrain(subject)
    if any(job and job.state == "done" for job in (trained, retrained)):
        newest, last = model_cards(workspace, subject)[0], last_comparison(workspace, subject)
        if last and last.models[0].model_id == newest.model_id:
            show_comparison(last)


def _train(subject: Subject) -> Job | None:
    title = f"Training for {subject}"
    st.subheader("Train a model", anchor=False)
    days = st.radio("Labelled days to learn from", list(_DAYS), format_func=_DAYS.__getitem__)
    with st.form(title, border=False):
        until = _day_box(subject) if days == "chosen" else None
        labels = st.radio("Learn from", list(_LABELS), format_func=_LABELS.__getitem__)
        models = models_for(subject)
        choices = {"model": st.selectbox("Model", list(models), format_func=models.__getitem__)}
        if subject == "clicks":
            features = st.selectbox("Features", list(_FEATURES), format_func=_FEATURES.__getitem__)
            choices |= {"features": features} if features else {}
        if st.form_submit_button("Train", type="primary", icon=":material/model_training:"):
            plan = Plan.model_validate({"subject": subject, "labels": labels, **choices})
            if days == "chosen" and until is None:
                show_error("Choose a day within the logs. Nothing was trained.")
            elif days == "all":
                begin(title, train, plan=plan)
            else:
                begin(title, train_and_compare, plan=plan, until=until)
    job = follow(title)
    if job and job.state == "done":
        st.caption(
            "The first model that you train is active at once; choose a later one under Compare. "
            "Then press “Score what is new”."
        )
    return job


def _day_box(subject: Subject) -> date | None:
    snapshot = current_workspace().read()
    span = snapshot.span(SUBJECTS[subject].table) or ALWAYS
    first, last = (
        local_time(time, snapshot.site.time_zone).date() + timedelta(days=1)
        for time in (span.start, span.end)
    )
    return st.date_input(
        "Only the days before",
        None,
        first,
        last,
        format="YYYY-MM-DD",
        required=True,
        help=f"From {first} to {last}. The model is compared on the later days.",
    )


def _retrain(subject: Subject) -> Job | None:
    title = f"Retraining for {subject}"
    st.subheader("Retrain from decisions", anchor=False)
    st.markdown(
        "Trains as the active model was trained, on all that has been decided since, and measures "
        "both on the same last days. The active model stays until you replace it under Compare."
    )
    if subject == "clicks":
        st.caption(
            "In a closed month, a scored click that nothing flagged and nobody removed counts as "
            "valid. A flagged click that nobody decided stays unknown, as do the undecided clicks "
            "of an open month. Standing and automatic decisions are never labels."
        )
    if st.button("Retrain and compare", icon=":material/refresh:"):
        begin(title, retrain, subject=subject)
    return follow(title)
