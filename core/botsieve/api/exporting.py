"""The exports, as downloads."""

from typing import Any

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse
from pydantic import BaseModel

from botsieve.api.callers import Caller
from botsieve.api.forms import Folder
from botsieve.api.paging import Page, Window
from botsieve.billing.ledger import open_books
from botsieve.exports.export import EXPORTS, export, file_name

routes = APIRouter()


class ListedExport(BaseModel):
    name: str
    description: str
    formats: list[str]


@routes.get("/exports", response_model=Page[ListedExport])
def list_exports(window: Window) -> Page[Any]:
    """What can be downloaded. The first format of each is its default."""
    return window.of(
        [
            ListedExport(name=name, description=kind.description, formats=_formats(name))
            for name, kind in EXPORTS.items()
        ]
    )


@routes.get("/exports/{name}", response_class=FileResponse)
def download_export(
    workspace: Caller,
    folder: Folder,
    name: str,
    month: str | None = None,
    format: str | None = None,
    store: str | None = None,
    version: int | None = None,
) -> FileResponse:
    """The file that `botsieve export` writes."""
    if name not in EXPORTS:
        raise HTTPException(404, f"There is no export {name!r}. Use one of: {', '.join(EXPORTS)}.")
    formats = _formats(name)
    if format not in (None, *formats):
        raise HTTPException(400, f"The format of {name} is one of: {', '.join(formats)}.")
    file = folder / f"export.{format or formats[0]}"
    export(workspace, name, file, month, store=store, version=version)
    books = open_books(workspace, month, version)
    return FileResponse(file, filename=file_name(books, name, file.suffix, store))


def _formats(name: str) -> list[str]:
    return [suffix.removeprefix(".") for suffix in EXPORTS[name].suffixes]
