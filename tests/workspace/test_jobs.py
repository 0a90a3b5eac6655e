import time
from datetime import date
from pathlib import Path

import pytest

from botsieve.workspace.jobs import job as declared
from botsieve.workspace.jobs import read_job, recent_jobs, start_job
from workspace.chores import die, refuse, weekday


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "arguments", "state", "message"),
    [
        (weekday, {"day": date(2025, 11, 3)}, "done", "analyst-1: Monday"),
        (refuse, {}, "failed", "There are no clicks."),
        (die, {}, "failed", "The job was stopped before it finished."),
    ],
)
def test_a_job_reports_how_it_ended(workspace, monkeypatch, function, arguments, state, message):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    job = start_job(workspace, "Work", function, **arguments)
    while (job := read_job(workspace, job.job_id)).active:
        time.sleep(0.1)
    assert (job.state, job.message) == (state, message)
    assert recent_jobs(workspace) == [job]


def test_only_a_function_that_declares_a_known_action_is_a_job(workspace):
    with pytest.raises(TypeError, match="not declared"):
        start_job(workspace, "Work", lambda workspace, progress: None)
    with pytest.raises(ValueError, match="no role"):
        declared("make coffee")
    assert recent_jobs(workspace) == []
