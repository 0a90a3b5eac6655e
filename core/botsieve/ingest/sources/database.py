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
    read_otherwise: bool


def fetch(scratch: Scratch, url: str, options: ImportOptions, progress: Progress) -> Fetched:
    """Nothing is read into the workspace before the last row has come."""
    rows = _selected(database := Database(url), options)
    source = _digest(scratch.table, str(database), options.query, options.table, options.cursor)
    zone = options.zone or scratch.snapshot.site.time_zone
    reading = _digest(zone, options.day_order, options.mapping, options.keep)
    marks = [] if scratch.is_dry_run else _bookmarks(scratch, source)
    alike = [mark for mark in marks if mark.reading == reading]
    if earlier := None if options.from_start else furthest(alike):
        start = earlier.bound(timedelta(hours=options.overlap_hours))
        rows = rows.where(_later(earlier, start, also_empty=bool(options.cursor)))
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
    bookmark, remark = None, f"Read from {database}"
    remark += f", from {earlier.column} = {start}." if earlier else ", whole."
    if column:
        (form, until), since = seen[column], earlier.until if earlier else None
        bookmark = Bookmark(
            source=source, reading=reading, column=column, form=form, since=since, until=until
        )
    elif not earlier:
        remark += " No column holds times that the database can compare, so each import reads all."
    return Fetched(file, bookmark, remark, read_otherwise=bool(marks and not alike))


def _later(mark: Bookmark, start: object, *, also_empty: bool) -> sa.ColumnElement[bool]:
    """Also the rows whose place in the order cannot be told."""
    column: sa.ColumnClause[Any] = sa.column(sa.quoted_name(mark.column, True))
    unordered = [column.is_(None)] * also_empty
    unordered += [column.not_like("____-__-__%")] * (mark.form == "text")
    return sa.or_(column >= start, *unordered)


def _digest(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:20]


def _selected(database: Database, options: ImportOptions) -> sa.Select[Any]:
    everything = sa.select(sa.text("*"))
    if options.table:
        name, schema = database.table(options.table)
        return everything.select_from(sa.table(name, schema=schema))
    # A colon would begin a parameter, and a last comment would swallow the bracket.
    query = (options.query or "").strip().rstrip(";").replace(":", r"\:")
    return everything.select_from(sa.text(f"({query}\n) AS chosen"))


def _bookmarks(scratch: Scratch, source: str) -> list[Bookmark]:
    live = (past for past in past_imports(scratch.snapshot) if not past.taken_back_at)
    marks = (past.report.bookmark for past in live)
    return [mark for mark in marks if mark and mark.source == source]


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
