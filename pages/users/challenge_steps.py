"""The three steps of a round of challenges: draw it, import its results, read its report."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from botsieve.errors import BotsieveError
from botsieve.exports.challenges import challenges_bytes
from botsieve.models.registry import active_card, model_cards
from botsieve.review.challenges.report import round_report
from botsieve.review.challenges.results import RESULT_FIELDS, import_results
from botsieve.review.challenges.rounds import Round, draw_challenges
from botsieve.users.weeks import weeks_with_requests
from pages.widgets.billing import pick_format
from pages.widgets.columns import small_table
from pages.widgets.jobs import begin, follow
from pages.widgets.session import current_workspace
from pages.widgets.text import link_to, plain, show_error
from pages.widgets.trail import week_name

_DRAWING = "Drawing a round"


def draw_form() -> None:
    workspace = current_workspace()
    active = active_card(workspace, "users").model_id
    rivals = {
        card.model_id: f"{card.model_id} ({card.algorithm})"
        for card in model_cards(workspace, "users")
        if card.model_id != active
    }
    st.subheader("Draw a round", anchor=False)
    with st.form("draw", border=False):
        weeks = weeks_with_requests(workspace.read())[::-1]
        week = st.selectbox("Week of", weeks, format_func=week_name)
        left, right = st.columns(2)
        most = left.number_input(
            "Most hits",
            0,
            value=None,
            step=10,
            placeholder="All",
            help="The highest scores are taken. The other hits wait for a later round.",
        )
        random = right.number_input(
            "Others, at random", 0, value=100, step=10, help="They show what the model misses."
        )
        rival = st.selectbox(
            "Compare the active model with",
            list(rivals),
            index=None,
            format_func=rivals.__getitem__,
            placeholder="No other model",
            help="The map's cells are dealt between the two, and each finds the hits in its own.",
        )
        allowed = workspace.may("draw challenges")
        if st.form_submit_button(
            "Draw", type="primary", icon=":material/casino:", disabled=not allowed
        ):
            begin(
                _DRAWING, draw_challenges, week=week, random=random, most_hits=most, rival_id=rival
            )
    follow(_DRAWING, show_result=False)


def results_form(round_id: int | None) -> None:
    workspace = current_workspace()
    st.subheader("Import results", anchor=False)
    uploaded = st.file_uploader(
        "The list, with passed or failed in its result column",
        key=f"results {st.session_state.setdefault('results imported', 0)}",
    )
    st.caption(
        "Any table with `challenge_id` or `user_id` will do. Leave the result empty for a "
        "user who never met the CAPTCHA."
        + f" Results by `user_id` go to round {round_id}, chosen below."
        * bool(round_id)
    )
    columns = st.container()
    allowed = workspace.may("import challenge results")
    pressed = st.button("Import results", icon=":material/upload:", disabled=not allowed)
    if done := st.session_state.pop("results said", None):
        st.success(plain(done))
    try:
        if uploaded:
            with columns, small_table(uploaded, RESULT_FIELDS) as (file, options):
                if pressed:
                    done = import_results(workspace, file, round_id, options)
                    st.session_state["results said"] = done
                    st.session_state["results imported"] += 1  # a new key empties the file box
                    st.rerun()
        elif pressed:
            raise BotsieveError("Choose a file first.")
    except BotsieveError as error:
        show_error(error)


def pick_round(rounds: list[Round]) -> int:
    """A round that has just been drawn is chosen at once."""
    ids = [each.round_id for each in rounds]
    if st.session_state.setdefault("newest round", ids[0]) != ids[0]:
        st.session_state["newest round"] = st.session_state["round"] = ids[0]
    return st.selectbox("Round", ids, key="round", bind="query-params", width=100)


def show_round(round_id: int, bar: DeltaGenerator) -> None:
    """The round's download is put in `bar`."""
    workspace = current_workspace()
    with bar:
        report, suffix = round_report(workspace, round_id), pick_format()
        st.download_button(
            "Users to challenge",
            partial(challenges_bytes, workspace, round_id, suffix),
            file_name=f"{'simulated-' * report.simulated}challenges-{round_id}{suffix}",
            on_click="ignore",
            icon=":material/download:",
        )
    st.markdown(plain(report.round))
    if not report.round.answered:
        st.info("Download the list, challenge its users, and import the results above.")
        return
    figures, findings = st.columns(2, gap="large")
    figures.table(report.table.rename(columns=plain))
    with findings:
        for finding in report.findings:
            st.markdown(plain(finding))
        st.caption("The ranges are 95% intervals. A crawler is a user who failed.")
        link_to(
            "models",
            label="Train on these labels",
            icon=":material/model_training:",
            query_params={"subject": "Users", "view": "Train"},
        )
