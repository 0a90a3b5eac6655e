"""The exports, as downloads, and the match against a store's own list."""

from decimal import Decimal
from typing import Any

from fastapi import APIRouter, HTTPException, Request, UploadFile
from fastapi.responses import FileResponse
from pydantic import BaseModel

from botsieve.api.callers import Caller
from botsieve.api.forms import Folder, Options
from botsieve.api.paging import Page, Window
from botsieve.billing.disputes.matching import TOLERANCE_S
from botsieve.billing.ledger import open_books
from botsieve.exports.export import export, file_name
from botsieve.exports.registry import EXPORTS, all_options
from botsieve.exports.store_match import SUFFIXES, export_match, match_store_list
from botsieve.exports.tables import ending_of
from botsieve.ingest.sources.uploads import save_as

routes = APIRouter()

_OPTIONS = [
    {"name": name, "in": "query", "description": option.help, "schema": {"type": "string"}}
    for name, option in all_options().items()
]


class ListedExport(BaseModel):
    name: str
    description: str
    formats: list[str]


class MatchResult(BaseModel):
    lines: int
    amount: Decimal


class MatchSummary(BaseModel):
    store_id: str
    currency: str
    simulated: bool
    results: dict[str, MatchResult]
    notes: list[str]


@routes.get("/exports", response_model=Page[ListedExport])
def list_exports(window: Window) -> Page[Any]:
    """What can be downloaded. The first format of each is its default."""
    return window.of(
        [
            ListedExport(name=name, description=kind.description, formats=_formats(name))
            for name, kind in EXPORTS.items()
        ]
    )


@routes.get("/exports/{name}", response_class=FileResponse, openapi_extra={"parameters": _OPTIONS})
def download_export(
    request: Request,
    workspace: Caller,
    folder: Folder,
    name: str,
    month: str | None = None,
    format: str | None = None,
    version: int | None = None,
) -> FileResponse:
    """The file that `botsieve export` writes. The header `Botsieve-Note` says what it left out."""
    if name not in EXPORTS:
        raise HTTPException(404, f"There is no export {name!r}. Use one of: {', '.join(EXPORTS)}.")
    formats = _formats(name)
    if format not in (None, *formats):
        raise HTTPException(400, f"The format of {name} is one of: {', '.join(formats)}.")
    file = folder / f"export.{format or formats[0]}"
    options: dict[str, Any] = {option: request.query_params.get(option) for option in all_options()}
    export(workspace, name, file, month, version=version, audited=True, **options)
    books = open_books(workspace, month, version)
    headers = {"Botsieve-Note": note} if (note := EXPORTS[name].note(books)) else None
    filename = file_name(books, name, ending_of(file), options)
    return FileResponse(file, filename=filename, headers=headers)


@routes.post("/matches", response_model=MatchSummary)
def match_list(
    workspace: Caller,
    folder: Folder,
    file: UploadFile,
    month: str,
    store: str,
    tolerance: int = TOLERANCE_S,
    format: str | None = None,
    version: int | None = None,
    options: Options = None,
) -> MatchSummary | FileResponse:
    """Match a store's own list with its bill. With a `format`, the report or the lines."""
    formats = [suffix.removeprefix(".") for suffix in SUFFIXES]
    if format not in (None, *formats):
        raise HTTPException(400, f"The format of a match is one of: {', '.join(formats)}.")
    saved = save_as(folder / "list", file.filename or "", file.file)
    match = match_store_list(
        workspace, saved, month, store, options, tolerance_s=tolerance, version=version
    )
    if format:
        export_match(workspace, match, output := folder / f"match.{format}", audited=True)
        name = file_name(match.books, "match", f".{format}", {"store": match.store_id})
        return FileResponse(output, filename=name)
    return MatchSummary(
        store_id=match.store_id,
        currency=match.books.currency,
        simulated=match.books.simulated,
        results={
            name: MatchResult(lines=stake.clicks, amount=stake.amount)
            for name, stake in match.totals.items()
        },
        notes=match.notes,
    )


def _formats(name: str) -> list[str]:
    return [suffix.removeprefix(".") for suffix in EXPORTS[name].suffixes]
