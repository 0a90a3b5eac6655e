"""Read an import's files into scratch files, a batch at a time, in bounded memory."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset

from botsieve.columns.tables import TABLES
from botsieve.errors import BotsieveError
from botsieve.ingest.fields.column_names import fields_of
from botsieve.ingest.fields.events import Events, read_events
from botsieve.ingest.fields.identities import Identities
from botsieve.ingest.fields.secret_values import Secrets
from botsieve.ingest.fields.tables import TableFile
from botsieve.ingest.formats.batches import Batch
from botsieve.ingest.lookups.networks import Networks
from botsieve.ingest.report import FileReport
from botsieve.ingest.settings import ImportSettings
from botsieve.ingest.sources.files import checksum_of
from botsieve.ingest.storing.plausibility import doubts
from botsieve.ingest.storing.scratch import Scratch
from botsieve.ingest.storing.threads import in_threads
from botsieve.ingest.vectors import coded, plain, tally
from botsieve.progress import Progress, portion
from botsieve.workspace.keys import workspace_key
from botsieve.workspace.privacy import PrivacySettings

_REJECTED = pa.schema(
    {"file": pa.string(), "line": pa.int64(), "cause": pa.string(), "text": pa.string()}
)
_REJECTED_TEXT_CHARACTERS = 2_000
_TABLE_FORMATS = ("delimited text", "workbook", "Parquet")
_MINUTE_US = 60 * 10**6


@dataclass(frozen=True)
class StagedBatch:
    """An Arrow file of kept rows. Their `position` counts through the whole import."""

    path: Path
    first_time: datetime | None
    last_time: datetime | None


@dataclass
class Staged:
    """The scratch files, and the tally of what went into them."""

    folder: Path
    batches: list[StagedBatch] = field(default_factory=list)
    rejected_files: list[Path] = field(default_factory=list)
    files: list[FileReport] = field(default_factory=list)
    kept: int = 0
    with_seconds: int = 0
    skips: Counter[str] = field(default_factory=Counter)
    lost_values: Counter[str] = field(default_factory=Counter)
    replaced_characters: int = 0
    remarks: list[str] = field(default_factory=list)
    evidence: "Staged | None" = None
    """Where clicks were read from a server's log: all its lines, as requests."""

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)

    def remark(self, text: str) -> None:
        if text not in self.remarks:
            self.remarks.append(text)


def stage_files(files: Sequence[TableFile], scratch: Scratch, progress: Progress) -> Staged:
    staged, read = Staged(scratch.folder), _reader(scratch)
    sizes = np.cumsum([0, *(file.source.path.stat().st_size + 1 for file in files)])
    with ThreadPoolExecutor(1) as thread:
        for number, file in enumerate(files):
            share = portion(progress, *(sizes[number : number + 2] / sizes[-1]).tolist())
            checksum = thread.submit(checksum_of, file.source.path)
            _stage_file(staged, file, partial(read, file), checksum, share)
    _refuse_if_nothing_was_read(staged)
    privacy = scratch.snapshot.settings(PrivacySettings)
    if privacy.hash_identities and any(file.kept for file in files):
        staged.remark(
            "Kept columns are stored as hashes, as addresses are, unless the setting "
            "privacy.plain_columns names them."
        )
    for title, count in staged.lost_values.items():
        staged.remark(f"Rows loaded without their {title}, which could not be used: {count:,}.")
    if not staged.batches:  # the view still needs its columns
        _write(staged, read(files[0], Batch(pa.table({}), np.empty(0, np.int64), 1.0)), "", 0)
    return staged


def register(staged: Staged, scratch: Scratch) -> None:
    """Make the scratch database's views `staged` and `unread`."""
    views = {
        "staged": pyarrow.dataset.dataset([batch.path for batch in staged.batches], format="ipc"),
        "unread": pyarrow.dataset.dataset(staged.rejected_files, _REJECTED, "ipc"),
    }
    for name, rows in views.items():
        scratch.database.register(name, rows)


def _reader(scratch: Scratch) -> Callable[[TableFile, Batch], Events]:
    """All that is done to a row before it reaches the disk, or is compared with a stored one."""
    settings = scratch.snapshot.settings(ImportSettings)
    networks = Networks(scratch.snapshot.site.placeholder_ranges, settings.network_files)
    key = cache(partial(workspace_key, scratch.workspace.path))
    secrets = Secrets(settings.secret_parameters, lambda value: key().pseudonym(value))
    identities = {name: Identities(scratch.snapshot, table) for name, table in TABLES.items()}

    def finish(events: Events, table: str) -> Events:
        if table != "orders":
            events = replace(events, kept=networks.fill_in(events.kept))
        events = identities[table].protect(events)
        uncoded = {"given_id", "digest", "click_digest", *fields_of(table).seldom_repeating}
        return replace(events, kept=_compact(events.kept, uncoded))

    def read(file: TableFile, batch: Batch) -> Events:
        events = read_events(file, batch, scratch.table, settings, secrets)
        if lines := events.evidence:
            lines = finish(identities["requests"].without_expired(lines), "requests")
        return replace(finish(events, scratch.table), evidence=lines)

    return read


def _compact(rows: pa.Table, seldom_repeating: Collection[str]) -> pa.Table:
    """The same types in every batch, with repeating text coded."""
    columns = {}
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        is_text = column.type == pa.string() or pa.types.is_dictionary(column.type)
        if is_text:
            column = column.cast(pa.string()) if name in seldom_repeating else coded(column)
        columns[name] = column
    return pa.table(columns).combine_chunks()


def _stage_file(
    staged: Staged,
    file: TableFile,
    read: Callable[[Batch], Events],
    checksum: Future[str],
    progress: Progress,
) -> None:
    source, name = file.source, file.source.path.name
    rows, lines, kept_before, with_seconds_before = 0, 0, staged.kept, staged.with_seconds
    progress(0, f"Reading {name}")
    for events in in_threads(read, _checked_batches(file)):
        for doubt in () if rows else doubts(file.rows(events.batch), events.kept):
            staged.remark(doubt)
        rows += _write(staged, events, name, len(staged.files))
        if events.evidence:
            staged.evidence = staged.evidence or Staged(staged.folder / "evidence")
            lines += _write(staged.evidence, events.evidence, name, len(staged.files))
        unused = [column for column in events.unused_columns if not column.startswith("column ")]
        # A server's log always has more fields than we need; a table's may be misnamed.
        if unused and source.format in _TABLE_FORMATS:
            staged.remark(f"Columns not used: {', '.join(unused[:20])}.")
        progress(events.batch.share_read, f"Reading {name}")
    staged.files.append(
        FileReport(
            name=name,
            format=source.format,
            encoding=source.encoding,
            rows=rows,
            checksum=checksum.result(),
        )
    )
    if staged.evidence and lines:
        staged.evidence.files.append(staged.files[-1].model_copy(update={"rows": lines}))
    if mapping := file.options.mapping:
        pairs = (f"{field}={column}" for field, column in mapping.items())
        staged.remark(f"Columns mapped: {', '.join(pairs)}.")
    if file.kept:
        staged.remark(f"Columns kept: {', '.join(file.kept)}.")
    if not rows:
        staged.remark(f"{name} has no rows.")
    if source.encoding and not source.encoding.startswith("utf") and not file.options.encoding:
        encoding = source.encoding.replace("cp125", "Windows-125")
        staged.remark(f"{name} was read as {encoding}.")
    timed = staged.kept - kept_before < 10 or staged.with_seconds > with_seconds_before
    if not timed and "order_id" not in file.fields.aliases:
        staged.remark(
            f"No time in {name} has seconds, so bursts will not show as they were. A spreadsheet "
            "drops them when it saves as CSV: if you have the original, import that instead."
        )


def _refuse_if_nothing_was_read(staged: Staged) -> None:
    if all(file.format == "empty" for file in staged.files):
        raise BotsieveError(f"{staged.files[0].name} is empty. Check that the export finished.")
    if staged.rejected_files and not staged.kept and not staged.skips:
        rejected = pyarrow.dataset.dataset(staged.rejected_files[0], format="ipc").to_table()
        [first] = rejected.sort_by("line")[:1].to_pylist()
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


def _write(staged: Staged, events: Events, name: str, file_number: int) -> int:
    """Returns the number of rows that were read."""
    staged.folder.mkdir(exist_ok=True)
    origin = f"{name} ({events.batch.sheet})" if events.batch.sheet else name
    count, times = len(events.kept), events.kept["time"]
    kept = (
        events.kept.append_column("position", [staged.kept + np.arange(count)])
        .append_column("file_number", pa.repeat(pa.scalar(file_number, pa.int32()), count))
        .append_column("file", coded(pa.array([origin])).take(np.zeros(count, np.int32)))
    )
    path = _save(kept, staged.folder / f"events-{len(staged.batches)}")
    staged.batches.append(StagedBatch(path, *pc.min_max(times).as_py().values()))
    staged.kept += count
    staged.with_seconds += int(np.count_nonzero(times.cast(pa.int64()).to_numpy() % _MINUTE_US))
    if events.rejected:
        rejected = [
            {**vars(row), "file": origin, "text": row.text[:_REJECTED_TEXT_CHARACTERS]}
            for row in events.rejected
        ]
        path = staged.folder / f"rejected-{len(staged.rejected_files)}"
        staged.rejected_files.append(_save(pa.Table.from_pylist(rejected, _REJECTED), path))
    staged.skips += events.skipped + tally(plain(events.kept["skipped"]))
    staged.lost_values += events.lost_values
    staged.replaced_characters += events.replaced_characters
    if events.batch.remark:
        staged.remark(f"In {name}, {events.batch.remark}.")
    return count + len(events.rejected) + events.skipped.total()


def _save(rows: pa.Table, path: Path) -> Path:
    with pa.OSFile(str(path), "wb") as file, pa.ipc.new_file(file, rows.schema) as writer:
        writer.write_table(rows)
    return path
