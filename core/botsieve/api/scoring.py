"""Post a file, get its scores. Nothing is stored, so the answer comes whole and not in pages."""

from collections.abc import AsyncIterator, Iterator
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Generic

from fastapi import APIRouter, Depends, Query, Request, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field, TypeAdapter

from botsieve.api.callers import Caller
from botsieve.api.forms import Folder, Options
from botsieve.api.importing import RejectedRow
from botsieve.api.paging import Instant, Item
from botsieve.ingest.sources.uploads import save_as
from botsieve.models.clicks.file_scoring import score_click_files
from botsieve.models.file_scoring import ScoredFiles
from botsieve.models.users.file_scoring import score_request_files
from botsieve.review.decisions import Verdict

routes = APIRouter()

ModelId = Annotated[str | None, Query(description="A model's id. Default: the active model.")]

_MOST_REJECTED_ROWS = 1000
_ROWS_A_CHUNK = 20_000
AT_ONCE = 2
"""So many files are scored at a time, which bounds the memory. The others wait on the disk."""


async def _turn(request: Request) -> AsyncIterator[None]:
    """Waiting takes no thread, so the other routes go on answering."""
    async with request.app.state.scoring_turns:
        yield


_IN_TURN = Depends(_turn, scope="function")


class ClickScore(BaseModel):
    click_id: str
    time: Instant
    ip: str
    score: float
    verdict: Verdict


class WeekScore(BaseModel):
    user_id: str
    period_start: date
    score: float
    verdict: Verdict


class Scores(BaseModel, Generic[Item]):
    model_id: str
    threshold: float
    starter: bool = Field(description="The model has seen only simulated data.")
    simulated: bool = Field(description="The file holds simulated data.")
    read: int
    duplicates: int = Field(description="Rows that repeat an earlier row of the same request.")
    skipped: int
    rejected: int
    rejected_rows: list[RejectedRow] = Field(description=f"The first {_MOST_REJECTED_ROWS:,}.")
    items: list[Item]


@routes.post("/score/clicks", response_model=Scores[ClickScore], dependencies=[_IN_TURN])
def score_clicks(
    workspace: Caller,
    folder: Folder,
    file: list[UploadFile],
    model: ModelId = None,
    options: Options = None,
) -> StreamingResponse:
    """Each click's score and verdict. Its windows take in the stored clicks."""
    scored = score_click_files(workspace, _saved(file, folder), options, model_id=model)
    return StreamingResponse(_as_json(scored, ClickScore), media_type="application/json")


@routes.post("/score/requests", response_model=Scores[WeekScore], dependencies=[_IN_TURN])
def score_requests(
    workspace: Caller,
    folder: Folder,
    file: list[UploadFile],
    model: ModelId = None,
    options: Options = None,
) -> StreamingResponse:
    """A score and a verdict for each user and week. A week takes in the stored requests."""
    scored = score_request_files(workspace, _saved(file, folder), options, model_id=model)
    return StreamingResponse(_as_json(scored, WeekScore), media_type="application/json")


def _saved(uploads: list[UploadFile], folder: Path) -> list[Path]:
    return [save_as(folder / str(n), f.filename or "", f.file) for n, f in enumerate(uploads)]


def _as_json(scored: ScoredFiles, item: type[BaseModel]) -> Iterator[bytes]:
    """`Scores`, a chunk of items at a time: as objects, a month of them would take gigabytes."""
    report = scored.reading.report
    empty = Scores[Any].model_validate(
        dict(scored.card)
        | report.model_dump()
        | {"rejected_rows": scored.reading.rejected[:_MOST_REJECTED_ROWS].to_pylist(), "items": []}
    )
    yield empty.model_dump_json().removesuffix("]}").encode()
    items = TypeAdapter(list[item])  # type: ignore[valid-type]
    for start in range(0, len(scored.scores), _ROWS_A_CHUNK):
        chunk = items.validate_python(scored.scores.slice(start, _ROWS_A_CHUNK).to_pylist())
        yield b"," * bool(start) + items.dump_json(chunk)[1:-1]
    yield b"]}"
