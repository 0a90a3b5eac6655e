"""Write an import's rows to the workspace's files. They count once a transaction lists them."""

import pyarrow as pa
import pyarrow.parquet as pq

from botsieve.columns.tables import TABLES
from botsieve.ingest.report import ImportReport
from botsieve.ingest.storing.new_rows import NewRows
from botsieve.ingest.storing.scratch import Scratch
from botsieve.ingest.storing.threads import in_threads
from botsieve.progress import Progress
from botsieve.workspace import Part, Period
from botsieve.workspace.period import now
from botsieve.workspace.storage.parts import new_file

_ROWS_PER_GROUP = 122_880  # as DuckDB has it
# Parquet gives up a dictionary that grows too large. For these it is not worth the try.
_NO_DICTIONARY = {"click_id", "request_id", "time", "ip", "url", "lat", "lon", "order_id"}
_NESTED_DICTIONARIES = ("params.list.element.key", "own.key_value.key", "own.key_value.value")


def store(
    new_rows: NewRows, progress: Progress, *, as_evidence: bool = False
) -> tuple[list[Part], list[Part]]:
    """The parts to add, each tagged with its import's id, and the parts that they replace.

    An import's rejected rows and changed labels are those of its own table, and not its evidence's.
    """
    scratch, report = new_rows.scratch, new_rows.report

    def write(month_and_period: tuple[str, Period]) -> Part:
        month, period = month_and_period
        return _write_part(scratch, month, new_rows.of(month, period), tag)

    added: list[Part] = []
    periods, tag = new_rows.periods(), str(report.import_id)
    progress(0, f"Storing the {scratch.table}")
    for part in in_threads(write, periods):
        added.append(part)
        progress(len(added) / len(periods), f"Storing the {scratch.table}")
    if report.rejected and not as_evidence:
        added.append(_keep_record(scratch, report, "rejected_rows", "FROM rejected"))
    changes = ["completed"] * bool(report.completed)
    if report.labels_taken and not as_evidence:
        changes.append("relabelled")
        of_stored = "FROM relabelled WHERE part IS NOT NULL"
        added.append(_keep_record(scratch, report, "label_changes", of_stored))
    rewritten, replaced = rewrite(scratch, *changes) if changes else ([], [])
    return added + rewritten, replaced


def _write_part(scratch: Scratch, month: str, rows: pa.Table, tag: str) -> Part:
    """As `Workspace.stage`, but three times faster: Arrow writes coded text without decoding it."""
    repeating = [field.name for field in rows.schema if field.name not in _NO_DICTIONARY]
    searched = [TABLES[scratch.table].id_column, "time", "label", "import_id"]
    # So that a reader can tell which columns a file fills, without reading them.
    empty = [name for name in rows.column_names if rows[name].null_count == len(rows)]
    with new_file(scratch.workspace.path, scratch.table, month) as path:
        pq.write_table(
            rows,
            scratch.workspace.path / path,
            row_group_size=_ROWS_PER_GROUP,
            compression="zstd",
            use_dictionary=[*repeating, *_NESTED_DICTIONARIES],
            column_encoding={"time": "DELTA_BINARY_PACKED"},
            write_statistics=[*searched, *empty, "own.key_value.key"],
            store_decimal_as_integer=True,
            store_schema=False,
        )
    times = rows["time"]
    return Part(path, scratch.table, month, len(rows), times[0].as_py(), times[-1].as_py(), tag)


def rewrite(scratch: Scratch, *changes: str) -> tuple[list[Part], list[Part]]:
    """Write the stored parts anew that these tables touch. Returns the new and the old.

    Each table has a stored row's `id` and `part`, and new values for some of its columns.
    """
    parts, stored = scratch.snapshot.parts(scratch.table), scratch.snapshot.columns(scratch.table)
    indices = " UNION ALL ".join(f"SELECT part FROM {table}" for table in changes)
    touched = scratch.database.sql(f"SELECT DISTINCT part FROM ({indices}) WHERE part IS NOT NULL")
    old = [parts[index] for (index,) in touched.fetchall()]
    values = ", ".join(
        f"if({table}.id IS NULL, old.{name}, {table}.{name}) AS {name}"
        for table in changes
        for name in scratch.database.table(table).columns
        if name in stored
    )
    id_column = TABLES[scratch.table].id_column
    joins = " ".join(f"LEFT JOIN {table} ON {table}.id = old.{id_column}" for table in changes)
    new = []
    for part in old:
        file = str(scratch.workspace.path / part.path)
        scratch.database.read_parquet(file, hive_partitioning=False).create_view("old")
        rows = scratch.database.sql(
            f"SELECT old.* REPLACE ({values}) FROM old {joins} ORDER BY old.time"
        )
        new.append(scratch.workspace.stage(scratch.table, part.month, rows, part.tag))
    return new, old


def _keep_record(scratch: Scratch, report: ImportReport, table: str, query: str) -> Part:
    at = now()
    rows = scratch.database.sql(query).select(
        f"COLUMNS(lambda name: name <> 'time'), {report.import_id} AS import_id, "
        f"TIMESTAMP '{at}' AS time"
    )
    return scratch.workspace.stage(table, f"{at:%Y-%m}", rows, str(report.import_id))
