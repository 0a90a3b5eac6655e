"""Stream a query's rows into a file, from where the last import of it stopped."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from botsieve.connections.databases import Database
from botsieve.errors import BotsieveError
from botsieve.ingest.fields.column_names import fields_of
from botsieve.ingest.history import past_imports
from botsieve.ingest.options import ImportOptions
from botsieve.ingest.sources.bookmarks import Bookmark, Form, furthest, newest
from botsieve.ingest.sources.spooling import spool
from botsieve.ingest.storing.scratch import Scratch
from botsieve.progress import Progress

_BATCH_ROWS = 50_000


@dataclass(frozen=True)
class Fetched:
    file: Path
    bookmark: Bookmark | None
    remark: str


def fetch(scratch: Scratch, url: str, options: ImportOptions, progress: Progress) -> Fetched:
    """Nothing is read into the workspace before the last row has come."""
    rows = _selected(database := Database(url), options)
    named = scratch.table, str(database), options.query, options.table, options.cursor
    source = hashlib.sha256(repr(named).encode()).hexdigest()[:20]
    earlier = None if options.from_start or scratch.is_dry_run else _bookmark(scratch, source)
    if earlier:
        start = earlier.bound(timedelta(hours=options.overlap_hours))
        rows = rows.where(sa.column(sa.quoted_name(earlier.column, True)) >= start)
    seen: dict[str, tuple[Form, datetime]] = {}
    with database.connected() as connection:
        result = connection.execution_options(yield_per=_BATCH_ROWS).execute(rows)
        header = list(result.keys())
        cursors = [earlier.column] if earlier else _cursors(scratch, header, options)

        def batches() -> Iterator[Sequence[Any]]:
            for number, batch in enumerate(result.partitions()):
                progress(0, f"Reading {database}: {number * _BATCH_ROWS + len(batch):,} rows")
                columns = list(zip(*batch, strict=True))
                for name in cursors:
                    if found := newest(columns[header.index(name)]):
                        seen[name] = max(found, seen.get(name, found), key=lambda each: each[1])
                yield columns

        name = f"{Path(str(database)).name}.{options.table or 'query'}".replace("/", "-")
        file = spool(scratch.folder / name, header, batches())
    column = next((name for name in cursors if name in seen), None)
    if not column:
        always = "No column holds times that the database can compare, so each import reads all."
        return Fetched(file, None, f"Read from {database}." + f" {always}" * (not earlier))
    form, until = seen[column]
    since = earlier.until if earlier else None
    bookmark = Bookmark(source=source, column=column, form=form, since=since, until=until)
    part = f"from {column} = {start}" if earlier else "whole"
    return Fetched(file, bookmark, f"Read from {database}, {part}. Its newest {column} is {until}.")


def _selected(database: Database, options: ImportOptions) -> sa.Select[Any]:
    everything = sa.select(sa.text("*"))
    if options.table:
        name, schema = database.table(options.table)
        return everything.select_from(sa.table(name, schema=schema))
    # A colon would begin a parameter, and a last comment would swallow the bracket.
    query = (options.query or "").strip().rstrip(";").replace(":", r"\:")
    return everything.select_from(sa.text(f"({query}\n) AS chosen"))


def _bookmark(scratch: Scratch, source: str) -> Bookmark | None:
    live = (past for past in past_imports(scratch.snapshot) if not past.taken_back_at)
    marks = (past.report.bookmark for past in live)
    return furthest(mark for mark in marks if mark and mark.source == source)


def _cursors(scratch: Scratch, header: list[str], options: ImportOptions) -> list[str]:
    """The columns by which to go on, the best first."""
    if options.cursor and options.cursor not in header:
        raise BotsieveError(
            f"The rows have no column {options.cursor}. They have: {', '.join(header)}.",
            option="cursor",
        )
    matched = fields_of(scratch.table).match(header, options.mapping)
    names = [options.cursor] if options.cursor else [matched.get("time"), matched.get("date")]
    return [name for name in names if name in header]
