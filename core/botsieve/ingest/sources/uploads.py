"""Uploaded files wait in the workspace until a job has imported them, and no longer."""

import re
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from botsieve.workspace import Workspace

_ABANDONED_AFTER_S = 24 * 3600


def keep_upload(workspace: Workspace, files: Iterable[tuple[str, BinaryIO]]) -> uuid.UUID:
    """Save each content under its name. Returns the id to give to `uploaded_files`."""
    for old in workspace.path.glob("uploads/*"):
        if old.stat().st_mtime < time.time() - _ABANDONED_AFTER_S:
            shutil.rmtree(old, ignore_errors=True)
    upload = uuid.uuid4()
    for number, (name, content) in enumerate(files):
        save_as(_folder(workspace, upload) / f"{number:05}", name, content)
    return upload


@contextmanager
def uploaded_files(workspace: Workspace, upload: uuid.UUID) -> Iterator[list[Path]]:
    """They are deleted afterwards, whether their import succeeds or not."""
    folder = _folder(workspace, upload)
    try:
        yield sorted(folder.glob("*/*"))
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def save_as(folder: Path, name: str, content: BinaryIO) -> Path:
    """The sender chooses the name, so only what is a plain file name everywhere is kept of it."""
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", name)[-1])
    file = folder / (name.encode()[-200:].decode(errors="ignore").strip(". ") or "upload")
    folder.mkdir(parents=True, exist_ok=True)
    content.seek(0)
    with file.open("wb") as saved:
        shutil.copyfileobj(content, saved)
    return file


def _folder(workspace: Workspace, upload: uuid.UUID) -> Path:
    return workspace.path / "uploads" / str(upload)
