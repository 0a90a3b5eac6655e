"""Write an import's rows to the workspace's files. They count once a transaction lists them."""

import itertools

import pyarrow as pa

from botsieve.ingest.crawlers import declared_crawlers
from botsieve.ingest.events import ID_COLUMN
from botsieve.ingest.networks import look_up
from botsieve.ingest.report import ImportReport
from botsieve.ingest.scratch import Scratch
from botsieve.ingest.settings import ImportSettings
from botsieve.progress import Progress
from botsieve.workspace import Part, Period
from botsieve.workspace.period import now

# Small enough to sort in memory, and to rewrite quickly when a label arrives.
_ROWS_A_PART = 1_000_000
_NAMED_TARGETS = ("store", "product", "category", "top_category")


def store(
    scratch: Scratch, report: ImportReport, progress: Progress
) -> tuple[list[Part], list[Part]]:
    """The parts to add, each tagged with its import's id, and the parts that they replace."""
    progress(0, "Looking up networks")
    _look_up_visitors(scratch)
    added = []
    stretches = [
        (month, period) for month in report.months for period in _stretches(scratch, month)
    ]
    for done, (month, period) in enumerate(stretches):
        progress(0.2 + 0.8 * done / len(stretches), f"Storing {month}")
        added.append(_store_stretch(scratch, report, month, period))
    if report.rejected:
        added.append(_keep_record(scratch, report, "rejected_rows", "FROM rejected"))
    replaced: list[Part] = []
    if report.labels_taken:
        changes = "FROM relabelled WHERE part IS NOT NULL"
        added.append(_keep_record(scratch, report, "label_changes", changes))
        relabelled, replaced = relabel(scratch)
        added += relabelled
    return added, replaced


def relabel(scratch: Scratch) -> tuple[list[Part], list[Part]]:
    """Rewrite the parts that the table `relabelled` touches. Returns the new and the old."""
    parts = scratch.snapshot.parts(scratch.table)
    touched = scratch.database.sql("SELECT DISTINCT part FROM relabelled WHERE part IS NOT NULL")
    old = [parts[index] for (index,) in touched.fetchall()]
    new = []
    for part in old:
        file = str(scratch.workspace.path / part.path)
        scratch.database.read_parquet(file, hive_partitioning=False).create_view("old")
        rows = scratch.database.sql(
            f"""
            SELECT old.* REPLACE (if(id IS NULL, old.label, relabelled.label) AS label)
            FROM old LEFT JOIN relabelled ON id = {ID_COLUMN[scratch.table]}
            ORDER BY old.time
            """
        )
        new.append(scratch.workspace.stage(scratch.table, part.month, rows, part.tag))
    return new, old


def _look_up_visitors(scratch: Scratch) -> None:
    def distinct(column: str, where: str = "true") -> pa.Array:
        query = f"SELECT DISTINCT {column} FROM fresh WHERE {column} IS NOT NULL AND ({where})"
        return scratch.database.sql(query).to_arrow_table()[0].combine_chunks()

    unknown = "asn IS NULL OR host IS NULL OR range IS NULL OR country IS NULL OR hosting IS NULL"
    networks = look_up(
        distinct("ip", unknown),
        scratch.snapshot.site.placeholder_ranges,
        scratch.snapshot.settings(ImportSettings).network_files,
    )
    scratch.database.register("networks", networks)
    scratch.database.register("crawlers", declared_crawlers(distinct("user_agent")))


def _stretches(scratch: Scratch, month: str) -> list[Period]:
    """The month cut into whole hours of about `_ROWS_A_PART` rows."""
    period = scratch.snapshot.period(month)
    starts = scratch.database.execute(
        """
        WITH hours AS (
            SELECT date_trunc('hour', time) AS hour, count(*) AS rows FROM fresh
            WHERE time >= $start AND time < $end GROUP BY hour
        ),
        running AS (SELECT hour, sum(rows) OVER (ORDER BY hour) - rows AS rows_before FROM hours)
        SELECT min(hour) AS start FROM running GROUP BY rows_before // $rows ORDER BY start
        """,
        period.bounds | {"rows": _ROWS_A_PART},
    ).fetchall()
    edges = [period.start, *(start for (start,) in starts[1:]), period.end]
    return [Period(start, end) for start, end in itertools.pairwise(edges)]


def _store_stretch(scratch: Scratch, report: ImportReport, month: str, period: Period) -> Part:
    targets = _NAMED_TARGETS if scratch.table == "clicks" else ()
    ids = "".join(f"coalesce({name}_id, {name}_name) AS {name}_id, " for name in targets)
    # The user's own columns win. Where their ASN is not ours, neither is the rest of our answer.
    looked_up = ", ".join(
        f"coalesce(own.{name}, if(own.asn <> found.asn, NULL, found.{name})) AS {name}"
        for name in ("asn", "host", "range", "hosting")
    )
    label = "nullif(label, 0)" if month in report.unreviewed_months else "label"
    # A relation with parameters would be run at once, and held in memory whole.
    rows = scratch.database.sql(
        f"""
        SELECT own.* EXCLUDE (id, given_id, digest, position, line, file, file_number)
            REPLACE (
                {ids} {looked_up}, coalesce(own.country, found.country) AS country, {label} AS label
            ),
            id AS {ID_COLUMN[scratch.table]}, crawler, {report.import_id} AS import_id
        FROM fresh AS own
            LEFT JOIN networks AS found USING (ip)
            LEFT JOIN crawlers USING (user_agent)
        WHERE time >= TIMESTAMP '{period.start}' AND time < TIMESTAMP '{period.end}'
        ORDER BY time, position
        """
    )
    return scratch.workspace.stage(scratch.table, month, rows, str(report.import_id))


def _keep_record(scratch: Scratch, report: ImportReport, table: str, query: str) -> Part:
    at = now()
    rows = scratch.database.sql(query).select(
        f"COLUMNS(lambda name: name <> 'time'), {report.import_id} AS import_id, "
        f"TIMESTAMP '{at}' AS time"
    )
    return scratch.workspace.stage(table, f"{at:%Y-%m}", rows, str(report.import_id))
