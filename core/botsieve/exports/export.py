"""The one function that writes any export."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from botsieve.billing.ledger import Books, enter_and_open_books, open_books
from botsieve.errors import BotsieveError
from botsieve.exports.contents import Document, Table
from botsieve.exports.definition import Export
from botsieve.exports.destinations import Destination
from botsieve.exports.registry import EXPORTS
from botsieve.progress import Progress, silent
from botsieve.review.frames import exact_frame
from botsieve.wording import counted
from botsieve.workspace import Workspace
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
    table: str | None = None,
    **options: str | None,
) -> str:
    """Write one of `EXPORTS` in the format that `output` ends in, and say what was written.

    `output` may be a bucket's URL, or with `table` a database's.
    A closed month comes out as it was closed, or as in an earlier `version`. With no month, all
    months come out as they are now. `store` and `options` are for the exports that ask for them.
    With `audited`, the audit trail gets the export, as it does from a page, a route or a command.
    """
    given = _given(options | {"store": store})
    chosen, destination = export_named(what), Destination(output, table)
    return write_export(
        workspace, chosen, destination, month, given, version, progress=progress, audited=audited
    )


def export_frame(
    workspace: Workspace,
    what: str,
    month: str | None = None,
    *,
    version: int | None = None,
    **options: str | None,
) -> pd.DataFrame:
    """One of `EXPORTS` as a frame. A text, such as a block list, has its lines as `line`."""
    _, made = _made(workspace, export_named(what), month, _given(options), version)
    if isinstance(made, Document):
        return pd.DataFrame({"line": made.text.splitlines()})
    return exact_frame(pa.Table.from_batches(made.batches, made.schema))


def export_named(what: str) -> Export:
    if what not in EXPORTS:
        raise BotsieveError(f"There is no export {what!r}. Use one of: {', '.join(EXPORTS)}.")
    return EXPORTS[what]


def write_export(
    workspace: Workspace,
    chosen: Export,
    destination: Destination,
    month: str | None,
    given: Mapping[str, str],
    version: int | None = None,
    *,
    progress: Progress = silent,
    audited: bool = False,
) -> str:
    """As `export`, also for one that is made of more than its options can say."""
    destination.require_fit(chosen)
    if destination.is_outside:
        workspace.require("reach outside")
    progress(0, f"Gathering {chosen.name}")
    books, made = _made(workspace, chosen, month, given, version)
    if isinstance(made, Document):
        contents = made.contents
    else:
        contents, made = (
            counted(made.rows, "row"),
            replace(made, batches=_reporting(made, progress)),
        )
    destination.write(made, chosen.name, books)
    about = books.about * chosen.tells_standing
    if audited:
        chosen_as = [
            f"{o.name} {o.recorded(books, given[o.name])}"
            for o in chosen.options
            if o.name in given
        ]
        which = ", ".join([chosen.title, *chosen_as, destination.for_the_audit])
        enter_download(workspace, f"{which}: {contents}. {about}".strip())
    said = [f"Wrote {contents} to {destination}.", about, chosen.note(books), made.remark]
    return " ".join(filter(None, said))


def _given(options: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value for name, value in options.items() if value}


def _made(
    workspace: Workspace,
    chosen: Export,
    month: str | None,
    given: Mapping[str, str],
    version: int | None,
) -> tuple[Books, Table | Document]:
    check_options(chosen, month, given)
    if chosen.needs_whole_logs:
        workspace.require("export all traffic")
    books = open_books(workspace, month, version)
    if chosen.numbers_adjustments and not books.closing:
        # Others keep books by these numbers, so one that has gone out must never mean another.
        books = enter_and_open_books(workspace, month)
    return books, chosen.make(books, **given)


def export_bytes(books: Books, chosen: Export, suffix: str, options: Mapping[str, Any]) -> bytes:
    """The content of an export, for a download."""
    version = books.closing.version if books.closing else None
    with scratch_folder(books.workspace.path) as folder:
        file = folder / f"export{suffix}"
        write_export(
            books.workspace,
            chosen,
            Destination(file),
            books.month,
            _given(options),
            version,
            audited=True,
        )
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


def check_options(chosen: Export, month: str | None, given: Mapping[str, str]) -> None:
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


def _reporting(table: Table, progress: Progress) -> Iterator[pa.RecordBatch]:
    done = 0
    for batch in table.batches:
        progress(done / max(table.rows, 1), f"Writing {table.rows:,} rows")
        yield batch
        done += len(batch)
