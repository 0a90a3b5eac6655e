"""The first page: what to do next this month."""

import streamlit as st

from botsieve.billing.routine import Step, month_in_hand, next_step, steps_of, traffic_months
from botsieve.nightly.nights import last_night
from botsieve.workspace.jobs import SCORING
from pages.menu import PAGES
from pages.welcome import welcome
from pages.widgets.jobs import follow
from pages.widgets.navigation import lead_to
from pages.widgets.scoring import start_scoring
from pages.widgets.session import current_workspace
from pages.widgets.text import link_to, plain

MARKS = {
    "done": ":green[:material/check_circle:]",
    "to do": ":primary[:material/radio_button_unchecked:]",
    "later": ":gray[:material/schedule:]",
    "warning": ":orange[:material/warning:]",
}
WHERE = {
    "import": "import_logs",
    "review": "review",
    "users": "users",
    "checklist": "close",
    "close": "close",
    "export": "exports",
}

workspace = current_workspace()
snapshot = workspace.read()
if night := last_night(snapshot):
    said, worrying = night
    (st.warning if worrying else st.caption)(plain(said), width=1000)
if not snapshot.holds_traffic():
    welcome()
    st.stop()
if "month" in st.query_params or "only_store" in st.query_params:
    lead_to("overview")  # released links to the overview have no path

months = traffic_months(snapshot)[::-1]
month = st.selectbox("Month", months, months.index(month_in_hand(snapshot)), width=140)
job = follow(SCORING, show_result=False)
steps = steps_of(workspace, month)
upcoming = next_step(steps)


def show(step: Step) -> None:
    allowed, is_next = workspace.may(step.action), step is upcoming
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        title = f"{MARKS[step.state]} **{step.title}**" + " :primary-badge[Next]" * is_next
        st.markdown(title, width=260)
        text = plain(step.text) + " Your role cannot do this." * (is_next and not allowed)
        st.markdown(text if step.state != "later" else f":gray[{text}]", width="stretch")
        if step.name == "score":
            if step.state == "to do" and allowed:
                running = bool(job and job.active)
                st.button(
                    "Score now",
                    type="primary",
                    on_click=start_scoring,
                    args=[month],
                    disabled=running,
                )
        elif (page := PAGES[WHERE[step.name]]).is_offered(workspace):
            link = {"month": month} if step.name != "import" else None
            link_to(page.name, page.title, ":material/arrow_forward:", link, width=150)


with st.container(width=1000, gap="xsmall"):
    for step in steps:
        with st.container(border=True):
            show(step)
if all(step.state == "done" for step in steps):
    st.success(f"Nothing is left to do for {month}.", icon=":material/task_alt:", width=1000)
