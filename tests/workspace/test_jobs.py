import os
import time
from datetime import date
from pathlib import Path

import pytest

from botsieve.errors import BotsieveError
from botsieve.workspace.jobs import read_job, recent_jobs, start_job


def weekday(workspace, day: date, *, progress):
    return f"{workspace.actor}: {day:%A}"


def refuse(workspace, *, progress):
    raise BotsieveError("There are no clicks.")


def die(workspace, *, progress):
    os._exit(9)


@pytest.mark.parametrize(
    ("function", "arguments", "state", "message"),
    [
        ("weekday", {"day": date(2025, 11, 3)}, "done", "analyst-1: Monday"),
        ("refuse", {}, "failed", "There are no clicks."),
        ("die", {}, "failed", "The job was stopped before it finished."),
    ],
)
def test_a_job_reports_how_it_ended(workspace, monkeypatch, function, arguments, state, message):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    job = start_job(workspace, "Work", f"test_jobs:{function}", **arguments)
    while (job := read_job(workspace, job.job_id)).active:
        time.sleep(0.1)
    assert (job.state, job.message) == (state, message)
    assert recent_jobs(workspace) == [job]
