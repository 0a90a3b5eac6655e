"""Long work runs in a process of its own, so that it outlives the page that started it."""

import pkgutil
import re
import subprocess
import sys
import threading
import time
import traceback
import typing
import uuid
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal, TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_jsonable_python

from botsieve.errors import BotsieveError
from botsieve.workspace.access.roles import ACTIONS, Role
from botsieve.workspace.folder import Workspace
from botsieve.workspace.period import now

SCORING = "Scoring"
"""The title of every scoring job, whoever starts it. The pages follow it by that."""

_STARTING = timedelta(seconds=60)
_REPORT_EVERY_S = 0.3

State = Literal["starting", "running", "done", "failed"]
Work = Callable[..., object]
"""A function of the form `work(workspace, *, progress, ...)`, declared with `@job`."""
W = TypeVar("W", bound=Work)

_ACTIONS_OF_JOBS: dict[Work, str] = {}


class Job(BaseModel):
    job_id: str
    title: str
    actor: str
    role: Role
    started_at: datetime
    function: str
    arguments: dict[str, Any]
    state: State = "starting"
    share: float = 0
    message: str = "Starting"
    """What is going on; in the end the result as text, or the cause of the failure."""

    @property
    def active(self) -> bool:
        return self.state in ("starting", "running")


def job(action: str) -> Callable[[W], W]:
    """Let a function be started as a job, by whoever may take this action of `ACTIONS`."""
    if action not in ACTIONS:
        raise ValueError(f"{action!r} has no role in ACTIONS")

    def declare(work: W) -> W:
        _ACTIONS_OF_JOBS[work] = action
        return work

    return declare


def start_job(workspace: Workspace, title: str, work: Work, /, **arguments: Any) -> Job:
    """Run `work(workspace, progress=..., **arguments)` in a process of its own.

    The arguments travel as JSON, and get their types back from the function's annotations. The
    job runs with its starter's name and role, and is refused at once if its result would be.
    """
    if work not in _ACTIONS_OF_JOBS:
        raise TypeError(f"{work.__qualname__} is not declared with @job")
    workspace.require(_ACTIONS_OF_JOBS[work])
    job = Job(
        job_id=uuid.uuid4().hex,
        title=title,
        actor=workspace.actor,
        role=workspace.role,
        started_at=now(),
        function=f"{work.__module__}:{work.__qualname__}",
        arguments=to_jsonable_python(arguments),
    )
    _file(workspace, job.job_id).parent.mkdir(exist_ok=True)
    _save(workspace, job)
    with _file(workspace, job.job_id).with_suffix(".log").open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(workspace.path), job.job_id],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()
    return job


def read_job(workspace: Workspace, job_id: str) -> Job:
    if not (re.fullmatch("[0-9a-f]{32}", job_id) and _file(workspace, job_id).exists()):
        raise BotsieveError(f"There is no job {job_id!r}.")
    job = _load(workspace, job_id)
    due = job.state == "running" or (job.active and now() - job.started_at > _STARTING)
    if due and not _alive(workspace, job_id):
        job = _load(workspace, job_id)  # it may have finished since the first look
        if job.active:
            job.state, job.message = "failed", "The job was stopped before it finished."
    return job


def recent_jobs(workspace: Workspace, limit: int = 20) -> list[Job]:
    """Newest first."""
    files = sorted(workspace.path.glob("jobs/*.json"), key=lambda file: -file.stat().st_mtime)
    jobs = [read_job(workspace, file.stem) for file in files[:limit]]
    return sorted(jobs, key=lambda job: job.started_at, reverse=True)


def _run(path: str, job_id: str) -> None:
    job = _load(Workspace(path), job_id)
    workspace = Workspace(path, job.actor, job.role)
    reported_at = 0.0

    def report(share: float, activity: str) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > _REPORT_EVERY_S or activity != job.message:
            job.state, job.share, job.message = "running", min(share, 1), activity
            _save(workspace, job)
            reported_at = time.monotonic()

    with FileLock(_file(workspace, job_id).with_suffix(".lock")):
        try:
            report(0, "Starting")
            function = pkgutil.resolve_name(job.function)
            result = function(workspace, progress=report, **_typed(function, job.arguments))
            job.state, job.share, job.message = "done", 1, str(result)
        except BotsieveError as error:
            job.state, job.message = "failed", str(error)
        except Exception as error:
            traceback.print_exc()
            job.state, job.message = "failed", f"{error} (details in jobs/{job_id}.log)"
        _save(workspace, job)


def _typed(function: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    hints = typing.get_type_hints(function)
    return {name: TypeAdapter(hints[name]).validate_python(v) for name, v in arguments.items()}


def _alive(workspace: Workspace, job_id: str) -> bool:
    """A job holds its lock for as long as its process lives."""
    try:
        with workspace.turn("jobs"), FileLock(_file(workspace, job_id).with_suffix(".lock"), 0):
            return False
    except Timeout:
        return True


def _file(workspace: Workspace, job_id: str) -> Path:
    return workspace.path / "jobs" / f"{job_id}.json"


def _load(workspace: Workspace, job_id: str) -> Job:
    with workspace.turn("jobs"):
        return Job.model_validate_json(_file(workspace, job_id).read_bytes())


def _save(workspace: Workspace, job: Job) -> None:
    file = _file(workspace, job.job_id)
    with workspace.turn("jobs"):
        file.with_suffix(".new").write_text(job.model_dump_json(), encoding="utf-8")
        file.with_suffix(".new").replace(file)


if __name__ == "__main__":
    _run(*sys.argv[1:])
