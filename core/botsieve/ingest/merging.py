"""Set staged rows against the stored ones: which are new, which repeat, and which bring a label.

The steps run in a scratch database, and each leaves a table for the next. All the tables
but `incoming` hold only the exceptions, so they are nearly empty in an ordinary import.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from duckdb import DuckDBPyConnection

from botsieve.ingest.events import ID_COLUMN
from botsieve.ingest.options import ImportOptions, TableName
from botsieve.ingest.scratch import Scratch
from botsieve.workspace import Period
from botsieve.workspace.period import local_time

# Two rows with one id must agree on these, wherever the later row has a value.
_CONTENT = {
    "clicks": "time ip user_id store_id product_id offer_id category_id price url",
    "requests": "time ip user_id url method status lat lon",
}


@dataclass(frozen=True)
class Merged:
    """The fields of `ImportReport` that are known once the rows have been compared."""

    loaded: int
    duplicates: int
    rejections: dict[str, int]
    first_time: datetime | None
    last_time: datetime | None
    months: list[str]
    labels_taken: int
    spam_labels_kept: int
    unreviewed_months: list[str]


def merge(scratch: Scratch, options: ImportOptions) -> Merged:
    """From `staged`, `unread` and `stored`, make `fresh`, `rejected` and `relabelled`."""
    database = scratch.database
    _assign_ids(database)
    _find_repeats(database, scratch.table)
    months = {month: scratch.snapshot.period(month) for month in _months(scratch, "staged")}
    unreviewed = _settle_labels(database, months, options)
    database.execute(
        """
        CREATE VIEW fresh AS
        SELECT incoming.* REPLACE (coalesce(relabelled.label, incoming.label) AS label)
        FROM incoming ANTI JOIN repeats USING (position)
            LEFT JOIN relabelled ON position = first_position;

        CREATE VIEW rejected AS
        FROM unread
        UNION ALL
        SELECT file, line, 'The id belongs to another row: its ' || conflict || ' differs', id
        FROM repeats WHERE conflict IS NOT NULL;
        """
    )
    [(loaded, first, last, duplicates, taken, spam_kept)] = database.execute(
        """
        WITH new AS (SELECT count(*), min(time), max(time) FROM fresh),
        same AS (
            SELECT count(*),
                (SELECT count(*) FROM relabelled WHERE part IS NOT NULL),
                count(DISTINCT id) FILTER (part IS NOT NULL AND first_label = 1 AND label = 0)
            FROM repeats WHERE conflict IS NULL
        )
        FROM new, same
        """
    ).fetchall()
    causes = database.execute(
        """
        SELECT split_part(cause, ': ', 1) AS kind, count(*) AS rows FROM rejected
        GROUP BY kind ORDER BY rows DESC, kind
        """
    ).fetchall()
    new_months = _months(scratch, "fresh")
    return Merged(
        loaded, duplicates, dict(causes), first, last, new_months, taken, spam_kept, unreviewed
    )


def _months(scratch: Scratch, view: str) -> list[str]:
    # Every zone's months begin on a quarter of an hour in UTC.
    quarters = scratch.database.execute(
        f"SELECT DISTINCT make_timestamp(epoch_us(time) // 900_000_000 * 900_000_000) FROM {view}"
    ).fetchall()
    zone = scratch.snapshot.site.time_zone
    return sorted({f"{local_time(quarter, zone):%Y-%m}" for (quarter,) in quarters})


def _assign_ids(database: DuckDBPyConnection) -> None:
    """Make the view `incoming` from `staged`.

    A row with no id gets the digest of its content, and identical rows of one file are
    numbered. The same rows thus get the same ids in any file that they turn up in.
    """
    database.execute(
        """
        CREATE TABLE occurrences AS
        WITH twins AS (
            SELECT file_number, digest FROM staged WHERE given_id IS NULL
            GROUP BY ALL HAVING count(*) > 1
        )
        SELECT position,
            row_number() OVER (PARTITION BY file_number, digest ORDER BY position) AS occurrence
        FROM staged SEMI JOIN twins USING (file_number, digest)
        WHERE given_id IS NULL
        QUALIFY occurrence > 1;

        CREATE VIEW incoming AS
        SELECT coalesce(given_id, digest || coalesce('-' || occurrence, '')) AS id, staged.*
        FROM staged LEFT JOIN occurrences USING (position);
        """
    )


def _find_repeats(database: DuckDBPyConnection, table: TableName) -> None:
    """Make the table `repeats`: incoming rows whose id is stored, or came earlier in the import."""
    content = _CONTENT[table].split()
    columns = ", ".join(content)
    differing = ", ".join(
        f"CASE WHEN later.{name} IS NOT NULL AND later.{name} IS DISTINCT FROM first.{name} "
        f"THEN '{name}' END"
        for name in content
    )
    database.execute(
        f"""
        CREATE TABLE firsts AS
        WITH known AS (
            SELECT {ID_COLUMN[table]} AS id, -1 AS position
            FROM stored SEMI JOIN incoming ON incoming.id = stored.{ID_COLUMN[table]}
        ),
        -- Grouping hashes is much cheaper than grouping the ids of every row.
        suspects AS (SELECT hash(id) AS mark FROM incoming GROUP BY ALL HAVING count(*) > 1),
        doubled AS (
            SELECT id, min(position) AS position FROM incoming
            WHERE hash(id) IN (FROM suspects) GROUP BY id HAVING count(*) > 1
        )
        SELECT id, min(position) AS position FROM (FROM known UNION ALL FROM doubled) GROUP BY id
        """
    )
    database.execute(
        f"""
        CREATE TABLE repeats AS
        WITH first AS (
            SELECT id, position, part, label, {columns}
            FROM firsts JOIN stored ON id = {ID_COLUMN[table]} WHERE position = -1
            UNION ALL
            SELECT id, position, NULL, label, {columns}
            FROM incoming SEMI JOIN firsts USING (position)
        )
        SELECT id, later.position, later.file, later.line, later.time, later.label,
            first.position AS first_position, first.part, first.label AS first_label,
            CASE WHEN later.given_id IS NOT NULL THEN coalesce({differing}) END AS conflict
        FROM incoming AS later JOIN first USING (id)
        WHERE later.position > first.position
        """
    )


def _settle_labels(
    database: DuckDBPyConnection, months: dict[str, Period], options: ImportOptions
) -> list[str]:
    """Make the table `relabelled`, of first rows whose label a repeat changes.

    Returns the months taken as unreviewed.

    The zeros of a month with no spam are unknown. Spam stays spam: an older export,
    imported again, must not make removed clicks billable.
    """
    unreviewed = []
    database.execute("CREATE TABLE unreviewed (start TIMESTAMP, stop TIMESTAMP, said BOOLEAN)")
    for month, period in months.items():
        labels = _labels_in(database, "staged", period)
        said = month in options.unreviewed
        no_spam = 1 not in labels and month not in options.reviewed
        if 0 in labels and (said or (no_spam and 1 not in _labels_in(database, "stored", period))):
            unreviewed.append(month)
            database.execute(
                "INSERT INTO unreviewed VALUES (?, ?, ?)", [period.start, period.end, said]
            )
    database.execute(
        """
        CREATE TABLE relabelled AS
        WITH offers AS (
            SELECT id, time, part, first_position, first_label AS previous_label,
                max(label) AS offered
            FROM repeats WHERE conflict IS NULL AND label IS NOT NULL GROUP BY ALL
        )
        SELECT id, time, part, first_position, previous_label,
            CASE
                WHEN previous_label = 1 OR offered = 1 THEN 1
                WHEN said IS NULL THEN 0
                WHEN NOT said THEN previous_label
            END AS label
        FROM offers LEFT JOIN unreviewed ON time >= start AND time < stop
        WHERE label IS DISTINCT FROM previous_label
        """
    )
    return unreviewed


def _labels_in(database: DuckDBPyConnection, view: str, period: Period) -> Sequence[int]:
    query = f"SELECT DISTINCT label FROM {view} WHERE time >= $start AND time < $end"
    return [label for (label,) in database.execute(query, period.bounds).fetchall()]
