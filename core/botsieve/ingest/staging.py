"""Read an import's files into scratch Parquet files, a batch at a time, in bounded memory."""

import hashlib
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from botsieve.errors import BotsieveError
from botsieve.ingest.events import Events, read_events
from botsieve.ingest.options import TableName
from botsieve.ingest.readers.batches import Batch
from botsieve.ingest.report import FileReport
from botsieve.ingest.scratch import Scratch
from botsieve.ingest.settings import ImportSettings
from botsieve.ingest.tables import TableFile
from botsieve.progress import Progress, portion

REJECTED = pa.schema(
    {"file": pa.string(), "line": pa.int64(), "cause": pa.string(), "text": pa.string()}
)
_REJECTED_TEXT_CHARACTERS = 2_000
_THREADS = 2
_TABLE_FORMATS = ("delimited text", "workbook", "Parquet")


@dataclass
class Staged:
    """The scratch files, and the tally of what went into them."""

    folder: Path
    event_files: list[str] = field(default_factory=list)
    rejected_files: list[str] = field(default_factory=list)
    files: list[FileReport] = field(default_factory=list)
    kept: int = 0
    skips: Counter[str] = field(default_factory=Counter)
    replaced_characters: int = 0
    remarks: list[str] = field(default_factory=list)

    def remark(self, text: str) -> None:
        if text not in self.remarks:
            self.remarks.append(text)


def stage_files(
    files: Sequence[TableFile],
    table: TableName,
    settings: ImportSettings,
    scratch: Scratch,
    progress: Progress,
) -> Staged:
    """Fill the scratch database's views `staged` and `unread`."""
    staged = Staged(scratch.folder)
    sizes = np.cumsum([0, *(file.source.path.stat().st_size + 1 for file in files)])
    for number, file in enumerate(files):
        name, rows = file.source.path.name, 0
        report = portion(progress, *(sizes[number : number + 2] / sizes[-1]).tolist())
        report(0, f"Reading {name}")
        read = partial(read_events, file, table=table, settings=settings)
        for events in _in_threads(read, _checked_batches(file)):
            _write(staged, events, number, name)
            rows += len(events.kept) + len(events.rejected) + events.skipped.total()
            unused = [name for name in events.unused_columns if not name.startswith("column ")]
            # A server's log always has more fields than we need; a table's may be misnamed.
            if unused and file.source.format in _TABLE_FORMATS:
                staged.remark(f"Columns not used: {', '.join(unused[:20])}.")
            report(events.batch.share_read, f"Reading {name}")
        staged.files.append(_describe(file, rows))
        if not rows:
            staged.remark(f"{name} has no rows.")
        if file.source.encoding == "cp1252" and not file.options.encoding:
            staged.remark(f"{name} was read as Windows-1252.")
    _refuse_if_nothing_was_read(staged)
    # An empty file gives the view its columns, even if the import has no rows.
    no_rows = Batch(pa.table({}), np.empty(0, np.int64), 1.0)
    _write(staged, read_events(files[0], no_rows, table, settings), 0, "")
    scratch.database.read_parquet(staged.event_files).create_view("staged")
    unread = staged.rejected_files
    database = scratch.database
    (
        database.read_parquet(unread) if unread else database.from_arrow(REJECTED.empty_table())
    ).create_view("unread")
    return staged


def _refuse_if_nothing_was_read(staged: Staged) -> None:
    if all(file.format == "empty" for file in staged.files):
        raise BotsieveError(f"{staged.files[0].name} is empty. Check that the export finished.")
    if staged.rejected_files and not staged.kept and not staged.skips:
        [first] = pq.read_table(staged.rejected_files[0]).sort_by("line")[:1].to_pylist()
        raise BotsieveError(
            f"No row could be read. {first['file']}, line {first['line']:,}: {first['cause']}."
        )


def _checked_batches(file: TableFile) -> Iterator[Batch]:
    """Only the first header has to be complete. Later rows that lack a field are rejected."""
    checked = False
    for batch in file.source.batches():
        if not checked and batch.cells.num_columns:
            file.check_columns(batch)
            checked = True
        yield batch


def _in_threads(read: Callable[[Batch], Events], batches: Iterator[Batch]) -> Iterator[Events]:
    """Like `Executor.map`, but never more than a few batches ahead."""
    with ThreadPoolExecutor(_THREADS) as pool:
        running: deque[Future[Events]] = deque()
        for batch in batches:
            running.append(pool.submit(read, batch))
            if len(running) > _THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _write(staged: Staged, events: Events, file_number: int, name: str) -> None:
    origin = f"{name} ({events.batch.sheet})" if events.batch.sheet else name
    count = len(events.kept)
    kept = (
        events.kept.append_column("position", [staged.kept + np.arange(count)])
        .append_column("file_number", pa.repeat(file_number, count))
        .append_column("file", pa.repeat(origin, count))
    )
    staged.event_files.append(str(staged.folder / f"events-{len(staged.event_files)}"))
    pq.write_table(
        kept,
        staged.event_files[-1],
        compression="lz4",
        use_dictionary=["file"],
        write_statistics=["time"],
    )
    staged.kept += count
    if events.rejected:
        rejected = [
            {**vars(row), "file": origin, "text": row.text[:_REJECTED_TEXT_CHARACTERS]}
            for row in events.rejected
        ]
        staged.rejected_files.append(str(staged.folder / f"rejected-{len(staged.rejected_files)}"))
        pq.write_table(pa.Table.from_pylist(rejected, REJECTED), staged.rejected_files[-1])
    staged.skips += events.skipped
    staged.replaced_characters += events.replaced_characters
    if events.batch.remark:
        staged.remark(f"In {name}, {events.batch.remark}.")


def _describe(file: TableFile, rows: int) -> FileReport:
    source = file.source
    with source.path.open("rb") as content:
        checksum = hashlib.file_digest(content, "sha256").hexdigest()
    return FileReport(
        name=source.path.name,
        format=source.format,
        encoding=source.encoding,
        rows=rows,
        checksum=checksum,
    )
