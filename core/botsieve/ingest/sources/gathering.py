"""From whatever an import is given to files on this machine, less those that were read before."""

import hashlib
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from pydantic import InstanceOf

from botsieve.connections import buckets
from botsieve.connections.locations import kind_of
from botsieve.errors import BotsieveError
from botsieve.ingest.history import past_imports
from botsieve.ingest.options import ImportOptions
from botsieve.ingest.report import FileReport, ImportReport
from botsieve.ingest.sources.bookmarks import Bookmark
from botsieve.ingest.sources.files import (
    Paths,
    checksum_of,
    entry_of,
    find_in_buckets_too,
    read_magic,
)
from botsieve.ingest.sources.spooling import spool_frame
from botsieve.ingest.storing.scratch import Scratch
from botsieve.progress import Progress, silent
from botsieve.wording import counted
from botsieve.workspace.storage.migrations import present_format

Rows = Paths | InstanceOf[pd.DataFrame]
"""Files, folders or glob patterns, here or in a bucket; a database's URL; or a frame."""

# After these, a file that was read before may hold rows that the workspace lacks.
_LOSSES = ["take back import", "repair", "count clicks again"]
_SETTINGS_THAT_COUNT = ["site", "import", "privacy", "billing"]


@dataclass(frozen=True)
class Gathered:
    files: Sequence[Path]
    fingerprints: Sequence[tuple[str, ...]] = ()
    known: Mapping[int, FileReport] = field(default_factory=dict)
    """Those not read again, by their place among all. They have only fingerprints that are new."""
    bookmark: Bookmark | None = None
    remarks: list[str] = field(default_factory=list)
    read_otherwise: bool = False
    """Whether a database that was imported before has been read again with other options."""

    def told_in(self, report: ImportReport) -> ImportReport:
        """The rows of the files that were not read again count as duplicates."""
        if self.read_otherwise and report.loaded and not report.duplicates:
            raise BotsieveError(
                "These rows were imported before with other options, so they would count twice. "
                "Use those options, or take the earlier imports back first."
            )
        prints = self.fingerprints or [()] * len(report.files)
        files = [
            file.model_copy(update={"fingerprints": own})
            for file, own in zip(report.files, prints, strict=True)
        ]
        for place, file in sorted(self.known.items()):
            files.insert(place, file)
        rows = sum(file.rows for file in self.known.values())
        spared = f"Imported before, and not read again: {counted(len(self.known), 'file')}."
        return report.model_copy(
            update={
                "files": files,
                "read": report.read + rows,
                "duplicates": report.duplicates + rows,
                "bookmark": self.bookmark,
                "remarks": [*self.remarks, *[spared] * bool(self.known), *report.remarks],
            }
        )

    def to_keep(self, report: ImportReport) -> ImportReport:
        """Naming every known file in every night's record would grow with the square."""
        news = [file for file in report.files if file.fingerprints or not self.known]
        return report.model_copy(update={"files": news})


def gather(
    scratch: Scratch, given: Rows, options: ImportOptions, progress: Progress = silent
) -> Gathered:
    if isinstance(given, pd.DataFrame):
        return Gathered([spool_frame(scratch.folder / "DataFrame", given)])
    places = [given] if isinstance(given, str | Path) else list(given)
    for place in places:
        options.require_fit(place)
    kinds = set(map(kind_of, places))
    if kinds - {"path"}:
        scratch.workspace.require("reach outside")
    if "database" not in kinds:
        return _files(scratch, places, options, progress)
    if len(places) > 1:
        raise BotsieveError("Import a database by itself, without other files or databases.")
    from botsieve.ingest.sources.database import fetch  # slow to load

    fetched = fetch(scratch, str(places[0]), options, progress)
    return Gathered(
        [fetched.file], (), {}, fetched.bookmark, [fetched.remark], fetched.read_otherwise
    )


def _files(scratch: Scratch, places: Paths, options: ImportOptions, progress: Progress) -> Gathered:
    found, reading = find_in_buckets_too(places), _reading(scratch, options)
    before = {} if options.from_start or scratch.is_dry_run else _read_before(scratch)

    def fingerprint(what: object) -> str:
        return hashlib.sha256(f"{reading} {what}".encode()).hexdigest()[:24]

    def fingerprints(file: Path | buckets.Stored) -> tuple[str, ...]:
        """A file that has not been touched is known without being opened."""
        if isinstance(file, buckets.Stored):
            return (fingerprint(file.version),)
        if (entry := fingerprint(entry_of(file))) in before:
            return before[entry].fingerprints
        return entry, fingerprint(checksum_of(file))

    with ThreadPoolExecutor(2) as threads:
        prints = list(threads.map(fingerprints, found))
    known = {n: before[own[-1]] for n, own in enumerate(prints) if own[-1] in before}

    def here(number: int) -> Path:
        if isinstance(file := found[number], Path):
            return file
        progress(0, f"Fetching {file.url}")
        return buckets.download(file.url, scratch.folder / "fetched" / str(number))

    files = {number: here(number) for number in range(len(found)) if number not in known}
    # With no new rows, one file is read all the same, so that the report is as it always is.
    if known and not any(map(read_magic, files.values())):
        fullest = max(known, key=lambda number: (known[number].rows > 0, number))
        files[fullest] = here(fullest)
        del known[fullest]
    unseen = {number: prints[number] * (prints[number][0] not in before) for number in known}
    spared = {n: file.model_copy(update={"fingerprints": unseen[n]}) for n, file in known.items()}
    return Gathered(list(files.values()), [prints[number] for number in files], spared)


def _reading(scratch: Scratch, options: ImportOptions) -> str:
    """All but its content that decides what becomes of a file's rows."""
    snapshot = scratch.snapshot
    settings = snapshot.rows(
        "FROM settings WHERE section IN $sections ORDER BY ALL", sections=_SETTINGS_THAT_COUNT
    )
    mappings = snapshot.rows("FROM column_mappings ORDER BY ALL")
    chosen = options.model_dump_json(exclude={"from_start"})
    return repr([present_format(), scratch.table, chosen, settings, mappings])


def _read_before(scratch: Scratch) -> dict[str, FileReport]:
    snapshot = scratch.snapshot
    loss = snapshot.value("SELECT max(time) FROM audit WHERE action IN $losses", losses=_LOSSES)
    return {
        fingerprint: file
        for past in past_imports(snapshot)
        if not past.taken_back_at and (not loss or past.imported_at > loss)
        for file in past.report.files
        for fingerprint in file.fingerprints
    }
