"""Imports and scoring runs. They are jobs, which go on when the connection is lost."""

import sys
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, UploadFile
from pydantic import BaseModel

from botsieve.api.callers import Caller
from botsieve.api.forms import Options
from botsieve.api.paging import Instant, Page, Window
from botsieve.errors import BotsieveError
from botsieve.importing import import_paths, import_upload
from botsieve.ingest.history import past_imports, rejected_rows
from botsieve.ingest.options import ImportOptions, TableName
from botsieve.ingest.report import ImportReport
from botsieve.ingest.sources.server_paths import server_files
from botsieve.ingest.sources.uploads import keep_upload
from botsieve.orders.unmatched import matching
from botsieve.scoring import score_month
from botsieve.workspace import jobs

routes = APIRouter()


class JobStatus(BaseModel):
    job_id: str
    title: str
    actor: str
    started_at: Instant
    state: jobs.State
    share: float
    message: str


class Import(BaseModel):
    report: ImportReport
    imported_at: Instant
    imported_by: str
    taken_back_at: Instant | None


class RejectedRow(BaseModel):
    file: str
    line: int
    cause: str
    text: str | None


class UnmatchedOrder(BaseModel):
    order_id: str
    time: Instant
    click_id: str | None
    user_id: str | None
    store_id: str | None
    order_value: float | None
    cause: str


@routes.post("/imports/{table}", status_code=202, response_model=JobStatus)
def start_import(
    workspace: Caller,
    table: TableName,
    file: list[UploadFile] | None = None,
    path: Annotated[str | None, Form(description="In the import folder. For admins.")] = None,
    options: Options = None,
) -> jobs.Job:
    """Import uploaded files, or files on the server."""
    workspace.require(f"import {table}")
    given: dict[str, Any] = {"table": table, "options": options or ImportOptions()}
    if path and not file:
        given["paths"] = server_files(workspace, path)
        return jobs.start_job(workspace, "Importing", import_paths, **given)
    if file and not path:
        given["upload"] = keep_upload(workspace, [(f.filename or "", f.file) for f in file])
        return jobs.start_job(workspace, "Importing", import_upload, **given)
    raise BotsieveError("Send a form with either `file` or `path`.")


@routes.get("/imports", response_model=Page[Import])
def list_imports(workspace: Caller, window: Window) -> Page[Any]:
    """Newest first, each with what became of its rows."""
    return window.of(past_imports(workspace.read()))


@routes.get("/imports/{import_id}/rejected", response_model=Page[RejectedRow])
def list_rejected_rows(workspace: Caller, window: Window, import_id: int) -> Page[Any]:
    """The rows that an import could not use."""
    return window.of(rejected_rows(workspace.read(), import_id))


@routes.get("/imports/{import_id}/unmatched", response_model=Page[UnmatchedOrder])
def list_unmatched_orders(workspace: Caller, window: Window, import_id: int) -> Page[Any]:
    """The import's orders that no stored click was found for."""
    return window.of(matching(workspace.read(), import_id).unmatched.to_pandas())


@routes.post("/scoring-runs", status_code=202, response_model=JobStatus)
def start_scoring(workspace: Caller, month: str | None = None) -> jobs.Job:
    """Score a month's stored clicks and users, or by default all that is stale."""
    workspace.read().period(month)  # a misspelt month is refused now, not by the job
    return jobs.start_job(workspace, jobs.SCORING, score_month, month=month)


@routes.get("/jobs", response_model=Page[JobStatus])
def list_jobs(workspace: Caller, window: Window) -> Page[Any]:
    """Newest first, the console's too."""
    return window.of(jobs.recent_jobs(workspace, sys.maxsize))


@routes.get("/jobs/{job_id}", response_model=JobStatus)
def job_status(workspace: Caller, job_id: str) -> jobs.Job:
    """Once it is `done` or `failed`, `message` holds the result or the cause."""
    try:
        return jobs.read_job(workspace, job_id)
    except BotsieveError as error:
        raise HTTPException(404, str(error)) from error
