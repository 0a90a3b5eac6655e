"""What several routes take or need: the import options, and a folder for the time of a request."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Form
from pydantic import Json

from botsieve.api.callers import Caller
from botsieve.ingest.options import ImportOptions
from botsieve.workspace.storage.swap import scratch_folder

Options = Annotated[
    Json[ImportOptions] | None, Form(description="As JSON: zone, encoding, mapping and so on.")
]


def _temporary_folder(workspace: Caller) -> Iterator[Path]:
    with scratch_folder(workspace.path) as folder:
        yield folder


Folder = Annotated[Path, Depends(_temporary_folder)]
"""It lasts until the response has been sent."""
