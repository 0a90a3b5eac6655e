"""Import files as clicks, requests or orders: all of them or none, and safe to repeat."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product

import pyarrow as pa

from botsieve.errors import BotsieveError
from botsieve.ingest.fields.tables import TableFile
from botsieve.ingest.history import past_imports
from botsieve.ingest.mappings import open_tables, remember_choices
from botsieve.ingest.options import ImportOptions, TableName
from botsieve.ingest.report import ImportReport
from botsieve.ingest.sources.gathering import Rows, gather
from botsieve.ingest.storing import merging, writing
from botsieve.ingest.storing.conversions import store_conversions
from botsieve.ingest.storing.new_rows import NewRows
from botsieve.ingest.storing.scratch import Scratch, open_dry_run, open_scratch
from botsieve.ingest.storing.staging import Staged, register, stage_files
from botsieve.progress import Progress, portion, silent
from botsieve.workspace import Snapshot, Workspace
from botsieve.workspace.jobs import job
from botsieve.workspace.period import first_day

__all__ = [
    "ImportOptions",
    "ImportReport",
    "import_clicks",
    "import_files",
    "import_requests",
    "read_files",
]

_AS_RECOGNISED = ImportOptions()


def import_clicks(
    workspace: Workspace,
    paths: Rows,
    options: ImportOptions = _AS_RECOGNISED,
    *,
    progress: Progress = silent,
) -> ImportReport:
    """Import files, folders or glob patterns, here or in a bucket; a database; or a DataFrame.

    In a server's log, a click is a request that served a page. All its lines are kept as requests.
    """
    return import_files(workspace, "clicks", paths, options, progress=progress)


def import_requests(
    workspace: Workspace,
    paths: Rows,
    options: ImportOptions = _AS_RECOGNISED,
    *,
    progress: Progress = silent,
) -> ImportReport:
    """Import gateway tables or servers' logs, from wherever `import_clicks` does."""
    return import_files(workspace, "requests", paths, options, progress=progress)


@job("import clicks")
def import_files(
    workspace: Workspace,
    table: TableName,
    paths: Rows,
    options: ImportOptions = _AS_RECOGNISED,
    *,
    progress: Progress = silent,
) -> ImportReport:
    """Import them as "clicks", "requests" or "orders"."""
    workspace.require(f"import {table}")
    progress(0, "Waiting for other imports")
    with open_scratch(workspace, table) as scratch:
        snapshot = scratch.snapshot
        gathered = gather(scratch, paths, options, portion(progress, 0, 0.05))
        files = open_tables(snapshot, table, gathered.files, options)
        with _read(scratch, files, options, portion(progress, 0.05, 0.65)) as (new_rows, evidence):
            report = new_rows.report
            _refuse_simulated_with_real(snapshot, report)
            _refuse_same_file_read_differently(snapshot, report)

            split = 0.8 if evidence else 1
            added, replaced = writing.store(new_rows, portion(progress, 0.65, split))
            if evidence:
                lines, older = writing.store(
                    evidence, portion(progress, split, 1), as_evidence=True
                )
                added, replaced = added + lines, replaced + older
            if table == "clicks" and (orders := store_conversions(scratch, report.import_id)):
                added += orders
                report = report.model_copy(update={"conversions": sum(p.rows for p in orders)})
        report = gathered.told_in(report)
        with workspace.write(f"import {table}") as transaction:
            transaction.list_parts(added, replacing=replaced)
            recorded = gathered.to_keep(report)
            transaction.insert(
                "imports",
                import_id=report.import_id,
                table_name=table,
                imported_at=transaction.at,
                imported_by=transaction.actor,
                simulated=report.simulated,
                report=recorded.model_dump_json(),
            )
            for file in files:
                remember_choices(transaction, table, file, options)
            for name in {name for file in files for name in file.kept}:
                transaction.insert("own_columns", import_id=report.import_id, name=name)
            transaction.summary = ". ".join(str(recorded).splitlines()[:2])
    return report


@dataclass(frozen=True)
class Reading:
    rows: pa.Table
    """In order of time, with the columns and ids that an import would give them."""
    rejected: pa.Table
    """The file, line, cause and text of each row that could not be used."""
    report: ImportReport
    """Its `import_id` is the one that the next import will get."""
    evidence: pa.Table | None = None
    """Where clicks came from a server's log: all its lines, as requests."""


def read_files(
    workspace: Workspace,
    table: TableName,
    paths: Rows,
    options: ImportOptions = _AS_RECOGNISED,
) -> Reading:
    """Read files into memory as an import would, and store nothing.

    The workspace lends its settings and mappings. Rows that it holds already are not left out.
    """
    with open_dry_run(workspace, table) as scratch:
        files = open_tables(scratch.snapshot, table, gather(scratch, paths, options).files, options)
        with _read(scratch, files, options, silent) as (new_rows, evidence):
            rejected = scratch.database.sql("FROM rejected ORDER BY file, line").to_arrow_table()
            lines = evidence.whole() if evidence else None
            return Reading(new_rows.whole(), rejected, new_rows.report, lines)


@contextmanager
def _read(
    scratch: Scratch, files: Sequence[TableFile], options: ImportOptions, progress: Progress
) -> Iterator[tuple[NewRows, NewRows | None]]:
    """The new rows, and the new evidence if there is a server's log among the files."""
    _check_months(options)
    staged = stage_files(files, scratch, portion(progress, 0, 0.9))
    progress(0.9, "Looking for rows that are here already")
    if not staged.evidence:
        yield _merged(scratch, staged, options), None
        return
    with scratch.beside("requests") as beside:
        evidence = _merged(beside, staged.evidence, options)
        yield _merged(scratch, staged, options, evidence.report), evidence


def _merged(
    scratch: Scratch, staged: Staged, options: ImportOptions, evidence: ImportReport | None = None
) -> NewRows:
    register(staged, scratch)
    import_id = scratch.snapshot.value("SELECT coalesce(max(import_id), 0) + 1 FROM imports")
    merged = merging.merge(scratch, options, import_id)
    report = ImportReport(
        import_id=import_id,
        table=scratch.table,
        files=staged.files,
        simulated=_is_simulated(scratch) or bool(evidence and evidence.simulated),
        read=staged.rows,
        skips=dict(staged.skips.most_common()),
        replaced_characters=staged.replaced_characters,
        remarks=staged.remarks,
        evidence=evidence,
        **vars(merged),
    )
    return NewRows(scratch, staged, report)


def _check_months(options: ImportOptions) -> None:
    for month in (*options.reviewed, *options.unreviewed):
        first_day(month)
    if both := sorted(set(options.reviewed) & set(options.unreviewed)):
        raise BotsieveError(f"{both[0]} is named as both reviewed and unreviewed. Choose one.")


def _is_simulated(scratch: Scratch) -> bool:
    kinds = scratch.database.sql("SELECT DISTINCT simulated FROM quarters").fetchall()
    if len(kinds) > 1:
        raise BotsieveError(
            "Some of these rows are simulated and some are not. They never share a workspace: "
            "import them apart, each into its own."
        )
    return (True,) in kinds


def _refuse_simulated_with_real(snapshot: Snapshot, report: ImportReport) -> None:
    brings_data = any(each.loaded + each.duplicates for each in report.by_table)
    holds_data = snapshot.holds_traffic() or snapshot.count("orders")
    if holds_data and brings_data and report.simulated != snapshot.simulated:
        here, coming = ("your own", "simulated") if report.simulated else ("simulated", "your own")
        raise BotsieveError(
            f"This workspace holds {here} data, and these rows are {coming}. The two never mix: "
            "import them into another workspace."
        )


def _refuse_same_file_read_differently(snapshot: Snapshot, report: ImportReport) -> None:
    """Read with another zone or mapping, the same file makes other ids and would count twice."""
    for past in past_imports(snapshot):
        pairs = product(past.report.by_table, report.by_table)
        if not past.taken_back_at and any(_doubles(*pair) for pair in pairs):
            raise BotsieveError(
                f"Import {past.report.import_id} already holds {report.file_names}, read with "
                "other options or settings, so the rows would count twice. Take that import back "
                "first."
            )


def _doubles(earlier: ImportReport, later: ImportReport) -> bool:
    before, now = ({file.checksum for file in report.files} for report in (earlier, later))
    if earlier.table != later.table or not now <= before:
        return False
    if earlier.evidence and later.evidence:  # all the lines tell better than those that counted
        return False
    met_none = now == before and earlier.loaded and not later.duplicates + later.former_clicks
    return later.loaded > (0 if met_none and later.evidence else earlier.read - earlier.loaded)
