"""Start long work outside the page, and show how it goes."""

from typing import Any

import streamlit as st

from botsieve.workspace.jobs import Job, Work, read_job, recent_jobs, start_job
from pages.widgets.session import current_workspace
from pages.widgets.text import plain, show_error


def begin(title: str, work: Work, /, **arguments: Any) -> None:
    """Start a job, as `start_job` does. `follow(title)` shows it."""
    job = start_job(current_workspace(), title, work, **arguments)
    st.session_state[_key(title)] = job.job_id


def follow(title: str, *, show_result: bool = True) -> Job | None:
    """Show the job of this title that this tab started, or that is running for anyone.

    The page runs again when the job ends.
    """
    workspace = current_workspace()
    if running := [job for job in recent_jobs(workspace) if job.active and job.title == title]:
        st.session_state[_key(title)] = running[0].job_id
    if _key(title) not in st.session_state:
        return None
    job = read_job(workspace, st.session_state[_key(title)])
    if job.active:
        _progress(job.job_id)
    elif job.state == "failed":
        show_error(job.message)
    elif show_result:
        st.success(plain(job.message), icon=":material/check_circle:")
    return job


def _key(title: str) -> str:
    return f"job {title} in {current_workspace().path}"


@st.fragment(run_every=1)
def _progress(job_id: str) -> None:
    job = read_job(current_workspace(), job_id)
    if not job.active:
        st.rerun()
    st.progress(job.share, text=plain(f"{job.title}: {job.message}"))
