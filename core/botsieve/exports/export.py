"""The one function that writes any export."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from botsieve.billing.ledger import Books, enter_and_open_books, open_books
from botsieve.errors import BotsieveError
from botsieve.exports.contents import Document, Table
from botsieve.exports.definition import Export
from botsieve.exports.registry import EXPORTS
from botsieve.exports.tables import WRITERS, Caption, ending_of
from botsieve.progress import Progress, silent
from botsieve.wording import counted
from botsieve.workspace import Workspace
from botsieve.workspace.storage.disk import flush, needing_room
from botsieve.workspace.storage.swap import scratch_folder


def export(
    workspace: Workspace,
    what: str,
    output: str | Path,
    month: str | None = None,
    *,
    store: str | None = None,
    version: int | None = None,
    progress: Progress = silent,
    audited: bool = False,
    **options: str | None,
) -> str:
    """Write one of `EXPORTS` in the format that `output` ends in, and say what was written.

    A closed month comes out as it was closed, or as in an earlier `version`. With no month, all
    months come out as they are now. `store` and `options` are for the exports that ask for them.
    With `audited`, the audit trail gets the export, as it does from a page, a route or a command.
    """
    if what not in EXPORTS:
        raise BotsieveError(f"There is no export {what!r}. Use one of: {', '.join(EXPORTS)}.")
    given = {name: value for name, value in (options | {"store": store}).items() if value}
    return write_export(
        workspace, EXPORTS[what], output, month, given, version, progress=progress, audited=audited
    )


def write_export(
    workspace: Workspace,
    chosen: Export,
    output: str | Path,
    month: str | None,
    given: Mapping[str, str],
    version: int | None = None,
    *,
    progress: Progress = silent,
    audited: bool = False,
) -> str:
    """As `export`, also for one that is made of more than its options can say."""
    what, output = chosen.name, Path(output).expanduser()
    _check_output(chosen, output)
    _check_options(chosen, month, given)
    if chosen.needs_whole_logs:
        workspace.require("export all traffic")
    books = open_books(workspace, month, version)
    if chosen.numbers_adjustments and not books.closing:
        # Others keep books by these numbers, so one that has gone out must never mean another.
        books = enter_and_open_books(workspace, month)
    progress(0, f"Gathering {what}")
    made = chosen.make(books, **given)
    with aside(output) as file:
        if isinstance(made, Document):
            file.write_text(made.text, encoding="utf-8", newline="\n")
            contents = made.contents
        else:
            reporting = replace(made, batches=_reporting(made, progress))
            caption = Caption(what, books.about, books.simulated)
            WRITERS[ending_of(output)](reporting, file, caption)
            contents = counted(made.rows, "row")
    about = books.about * chosen.tells_standing
    if audited:
        chosen_as = [f"{name} {value}" for name, value in given.items()]
        which = ", ".join([chosen.title, *chosen_as, f"as {ending_of(output)}"])
        enter_download(workspace, f"{which}: {contents}. {about}".strip())
    said = [f"Wrote {contents} to {output}.", about, chosen.note(books), made.remark]
    return " ".join(filter(None, said))


def export_bytes(books: Books, chosen: Export, suffix: str, options: Mapping[str, Any]) -> bytes:
    """The content of an export, for a download."""
    version = books.closing.version if books.closing else None
    with scratch_folder(books.workspace.path) as folder:
        file = folder / f"export{suffix}"
        write_export(books.workspace, chosen, file, books.month, options, version, audited=True)
        return file.read_bytes()


def enter_download(workspace: Workspace, what: str) -> None:
    """Put it in the audit trail, where the workspace can take the entry."""
    if not workspace.read_only:
        with workspace.write("download") as change:
            change.summary = what


def file_name(books: Books, what: str, suffix: str, options: Mapping[str, Any]) -> str:
    """Such as simulated-spam-2025-11-v1.csv."""
    version = books.closing and f"v{books.closing.version}"
    words = [
        "simulated" * books.simulated,
        what,
        *(re.sub(r"\W+", "-", value or "")[:40] for value in options.values()),
        books.month,
        version,
    ]
    return "-".join(word for word in words if word) + suffix


def _check_output(chosen: Export, output: Path) -> None:
    if output.is_dir():
        raise BotsieveError(f"{output} is a folder. Name the file to write.")
    if ending_of(output) not in chosen.suffixes:
        endings = " or ".join(chosen.suffixes)
        raise BotsieveError(f"The file's name sets the format: end it in {endings}.")


def _check_options(chosen: Export, month: str | None, given: Mapping[str, str]) -> None:
    needed = {
        option.label.lower(): given.get(option.name) for option in chosen.options if option.required
    }
    if chosen.needs_month:
        needed["month"] = month
    if not all(needed.values()):
        them = {1: "it", 2: "both"}.get(len(needed), "them all")
        raise BotsieveError(
            f"The {chosen.title.lower()} is for one {' and one '.join(needed)}. Name {them}."
        )
    for name in sorted(given.keys() - {option.name for option in chosen.options}):
        takers = {
            each.title.lower(): option.label.lower()
            for each in EXPORTS.values()
            for option in each.options
            if option.name == name
        }
        raise BotsieveError(
            f"Only the {' or the '.join(takers)} is for one {min(takers.values())}."
            if takers
            else f"No export has an option {name!r}."
        )


@contextmanager
def aside(output: Path) -> Iterator[Path]:
    """A file that takes the place of `output` only once it is whole."""
    try:
        with needing_room(output.parent):
            output.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".export-", dir=output.parent) as folder:
                yield (file := Path(folder) / output.name)
                flush(file)
                file.replace(output)
    except OSError as error:
        raise BotsieveError(
            f"Cannot write {output}: {error.strerror or error}. If it is open in Excel, close it."
        ) from error


def _reporting(table: Table, progress: Progress) -> Iterator[pa.RecordBatch]:
    done = 0
    for batch in table.batches:
        progress(done / max(table.rows, 1), f"Writing {table.rows:,} rows")
        yield batch
        done += len(batch)
