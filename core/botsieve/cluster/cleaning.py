"""Workers read outside logs as an import would, and leave them in scratch files by time."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from botsieve.cluster.logs import Log
from botsieve.cluster.workers import Cluster
from botsieve.columns.tables import TABLES
from botsieve.errors import BotsieveError
from botsieve.ingest.load import ImportOptions, ImportReport, read_files
from botsieve.ingest.options import TableName
from botsieve.progress import Progress, portion
from botsieve.workspace import Part, Period, Snapshot, Workspace

_ROWS_A_FILE = 2_000_000
_MOST_REMARKS = 10


@dataclass(frozen=True)
class Cleaned:
    log: Log
    days: Counter[date]
    """Rows by local day."""
    reports: list[ImportReport]
    """One for each file. They know nothing of duplicates between files."""

    @property
    def simulated(self) -> bool:
        return any(report.simulated for report in self.reports)

    def __str__(self) -> str:
        read = sum(report.read for report in self.reports)
        rejections = sum((Counter(report.rejections) for report in self.reports), Counter[str]())
        skips = sum((Counter(report.skips) for report in self.reports), Counter[str]())
        duplicates = read - self.log.rows - rejections.total() - skips.total()
        remarks = dict.fromkeys(remark for report in self.reports for remark in report.remarks)
        return "\n".join(
            [
                f"{read:,} {'simulated ' * self.simulated}rows read = {self.log.rows:,} used + "
                f"{duplicates:,} duplicates + {rejections.total():,} rejected + "
                f"{skips.total():,} skipped",
                *(f"Skipped {count:,}: {cause}." for cause, count in skips.items()),
                *(f"Rejected {count:,}: {cause}." for cause, count in rejections.items()),
                *list(remarks)[:_MOST_REMARKS],
            ]
        )


def clean(
    cluster: Cluster,
    snapshot: Snapshot,
    table: TableName,
    files: Sequence[Path | str],
    options: ImportOptions,
    progress: Progress,
) -> Cleaned:
    """The workspace lends its settings, its key and its list of erased people."""
    empty = Log(cluster.root, table, cluster.scratch, ())
    tasks = [(empty, table, file, options) for file in files]
    read = list(cluster.run(_read, tasks, portion(progress, 0, 0.8), "Reading the logs"))
    reports, by_file = [report for _, report in read], empty.only(part for part, _ in read)
    if len({report.simulated for report in reports if report.loaded}) > 1:
        raise BotsieveError(
            "Some of these files are simulated and some are not. They never share a workspace."
        )

    stretches = []
    for month in sorted({month for report in reports for month in report.months}):
        period = snapshot.period(month)
        count = max(cluster.width, math.ceil(by_file.during(period).rows / _ROWS_A_FILE))
        stretches += [(by_file.during(each), each) for each in by_file.stretches(period, count)]
    by_time = list(cluster.run(_merge, stretches, portion(progress, 0.8, 1), "Ordering the logs"))
    for part in by_file.parts:
        (by_file.folder / part.path).unlink()
    days = sum((days for _, days in by_time), Counter[date]())
    return Cleaned(empty.only(part for part, _ in by_time), days, reports)


def _read(
    log: Log, table: TableName, file: Path | str, options: ImportOptions
) -> tuple[Part, ImportReport]:
    reading = read_files(Workspace(log.root, "worker"), table, [file], options)
    return log.write(table, "FROM given", given=reading.rows), reading.report


def _merge(log: Log, stretch: Period) -> tuple[Part, Counter[date]]:
    """A row that is in several files counts once. As in an import, spam stays spam."""
    row = f"time, {TABLES[log.table].id_column}"
    part = log.write(
        log.table,
        f"""
        FROM {log.table}
        WHERE time >= TIMESTAMP '{stretch.start}' AND time < TIMESTAMP '{stretch.end}'
        QUALIFY row_number() OVER (PARTITION BY {row} ORDER BY label DESC NULLS LAST) = 1
        ORDER BY {row}
        """,
    )
    days = f"SELECT local(time)::DATE AS day, count(*) FROM {log.table} GROUP BY day"
    return part, Counter(dict(log.only([part]).open().rows(days)))
