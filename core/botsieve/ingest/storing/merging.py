"""Set staged rows against the stored ones: which are new, which repeat, and what repeats bring.

The steps run in a scratch database, and each leaves a table for the next. All the tables
but `quarters` hold only the exceptions, so they are nearly empty in an ordinary import.
"""

from dataclasses import dataclass
from datetime import datetime

from duckdb import DuckDBPyConnection

from botsieve.columns.tables import TABLES, TAGS
from botsieve.ingest.options import ImportOptions, TableName
from botsieve.ingest.storing.scratch import Scratch
from botsieve.workspace import Period
from botsieve.workspace.keys import ERASED
from botsieve.workspace.period import QUARTER_HOUR, local_time

_NAMED_BY_ID = ("store_id", "product_id", "category_id")
_TAGS = [tag.name for tag in TAGS]
# What rows of older formats lack, and a repeat of the row brings.
_FILLED_IN = {
    "clicks": ("referrer", "method", "status", "protocol", "network_kind", *_TAGS),
    "requests": ("protocol", "network_kind"),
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
    completed: int
    former_clicks: int


def merge(scratch: Scratch, options: ImportOptions, import_id: int) -> Merged:
    """Compare `staged` with `stored`, and gather all that was refused in the view `rejected`."""
    database = scratch.database
    _assign_ids(database)
    _find_repeats(database, scratch.table)
    completed, former_clicks = _complete_stored(scratch, import_id)
    _count_quarters(database)
    months = {month: scratch.snapshot.period(month) for month in _months(scratch, "true")}
    unreviewed = _settle_labels(database, months, options)
    database.execute(
        """
        CREATE VIEW rejected AS
        FROM unread
        UNION ALL
        SELECT file, line, 'The id belongs to another row, whose ' || conflict || ' differs', id
        FROM repeats WHERE conflict IS NOT NULL
        """
    )
    [(loaded, first, last, duplicates, taken, spam_kept)] = database.execute(
        """
        WITH new AS (SELECT coalesce(sum(new_rows), 0), min(first), max(last) FROM quarters),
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
    new_months = _months(scratch, "new_rows > 0")
    return Merged(
        *(loaded, duplicates, dict(causes), first, last, new_months),
        *(taken, spam_kept, unreviewed, completed, former_clicks),
    )


def _count_quarters(database: DuckDBPyConnection) -> None:
    """Make the table `quarters`. Every zone's months begin on a quarter of an hour in UTC."""
    database.execute(
        f"""
        CREATE TABLE quarters AS
        WITH rows AS (
            SELECT time, label, simulated, repeats.position IS NULL AS is_new
            FROM (SELECT time, label, simulated, position FROM staged WHERE skipped IS NULL)
                LEFT JOIN (SELECT position, conflict FROM repeats) AS repeats USING (position)
            WHERE conflict IS NULL
        )
        SELECT {QUARTER_HOUR} AS start, simulated,
            count(*) FILTER (is_new) AS new_rows,
            min(time) FILTER (is_new) AS first,
            max(time) FILTER (is_new) AS last,
            min(label) AS lowest_label,
            max(label) AS highest_label
        FROM rows GROUP BY ALL
        """
    )


def _months(scratch: Scratch, condition: str) -> list[str]:
    quarters = scratch.database.execute(f"SELECT start FROM quarters WHERE {condition}").fetchall()
    zone = scratch.snapshot.site.time_zone
    return sorted({f"{local_time(start, zone):%Y-%m}" for (start,) in quarters})


def _assign_ids(database: DuckDBPyConnection) -> None:
    """Make the view `numbered` from `staged`, and `incoming` from those that are not skipped.

    A row with no id gets the digest of its content, and identical rows of one file are
    numbered. The same rows thus get the same ids in any file that they turn up in.
    """
    for table, digest, needs_id in (
        ("occurrences", "digest", "given_id IS NULL"),
        ("click_occurrences", "click_digest", "click_digest IS NOT NULL"),
    ):
        database.execute(
            f"""
            CREATE TABLE {table} AS
            -- Grouping hashes is much cheaper than grouping the text of every row.
            WITH suspects AS (
                SELECT hash({digest}) FROM staged WHERE {needs_id} GROUP BY ALL HAVING count(*) > 1
            )
            SELECT position, row_number() OVER same AS occurrence
            FROM staged WHERE {needs_id} AND hash({digest}) IN (FROM suspects)
            WINDOW same AS (PARTITION BY file_number, {digest} ORDER BY position)
            QUALIFY occurrence > 1
            """
        )
    database.execute(
        """
        CREATE VIEW numbered AS
        SELECT coalesce(given_id, digest || coalesce('-' || occurrence, '')) AS id, staged.*
        FROM staged LEFT JOIN occurrences USING (position);

        CREATE VIEW incoming AS FROM numbered WHERE skipped IS NULL;
        """
    )


def _find_repeats(database: DuckDBPyConnection, table: TableName) -> None:
    """Make the table `repeats`: incoming rows whose id is stored, or came earlier in the import."""
    id_column = TABLES[table].id_column
    content = [column.name for column in TABLES[table].columns if column.compared]
    # The first difference is reported, and a request's user may be no more than its address.
    content.sort(key=lambda name: name not in ("time", "ip"))
    names = {name: name.replace("_id", "_name") for name in content if name in _NAMED_BY_ID}
    columns = ", ".join([*content, *names.values()])
    # A file that has only a store's name uses that as its id.
    differing = ", ".join(
        f"CASE WHEN later.{name} IS NOT NULL AND later.{name} IS DISTINCT FROM first.{name} "
        f"AND later.{name} IS DISTINCT FROM first.{names.get(name, name)} THEN '{name}' END"
        for name in content
    )
    # These bounds let DuckDB pass over the stored files that cannot hold any of the ids.
    [(*bounds, may_double)] = database.execute(
        """
        SELECT min(given_id), max(given_id),
            min(time) FILTER (given_id IS NULL), max(time) FILTER (given_id IS NULL),
            count(given_id) > 0 OR coalesce(max(file_number) > 0, false)
        FROM staged
        """
    ).fetchall()
    database.execute(
        f"""
        CREATE TABLE firsts AS
        WITH near AS (
            SELECT {id_column} AS id FROM stored WHERE {id_column} BETWEEN $1 AND $2
            UNION ALL
            SELECT {id_column} FROM stored WHERE time BETWEEN $3 AND $4
        ),
        known AS (SELECT id, -1 AS position FROM near SEMI JOIN numbered USING (id)),
        -- Within one file, the ids that we make are all different.
        suspects AS (
            SELECT hash(id) FROM incoming WHERE {may_double} GROUP BY ALL HAVING count(*) > 1
        ),
        doubled AS (
            SELECT id, min(position) AS position FROM incoming
            WHERE hash(id) IN (FROM suspects) GROUP BY id HAVING count(*) > 1
        )
        SELECT id, min(position) AS position FROM (FROM known UNION ALL FROM doubled) GROUP BY id
        """,
        bounds,
    )
    # Said as a constant, this spares an ordinary import a pass over every column.
    [(any_repeats,)] = database.execute("SELECT count(*) > 0 FROM firsts").fetchall()
    database.execute(
        f"""
        CREATE TABLE repeats AS
        WITH first AS (
            SELECT id, position, part, label, {columns}
            FROM firsts JOIN stored ON id = {id_column} WHERE position = -1
            UNION ALL
            SELECT id, position, NULL, label, {columns}
            FROM incoming SEMI JOIN firsts USING (position)
        )
        SELECT id, later.position, later.file, later.line, later.time, later.label,
            first.position AS first_position, first.part, first.label AS first_label,
            CASE WHEN later.given_id IS NOT NULL THEN coalesce({differing}) END AS conflict
        FROM incoming AS later JOIN first USING (id)
        WHERE later.position > first.position AND {any_repeats}
        """
    )


def _complete_stored(scratch: Scratch, import_id: int) -> tuple[int, int]:
    """Make the table `completed`, of stored rows with what their repeats add to them.

    Returns how many they are, and how many stored clicks would now be skipped.
    """
    if scratch.table not in _FILLED_IN:
        return 0, 0
    database, filled_in = scratch.database, _FILLED_IN[scratch.table]
    values = {name: f"coalesce(old.{name}, new.{name})" for name in filled_in}
    values["hosting"] = "if(new.network_kind = 'relay', new.hosting, old.hosting)"
    if scratch.table == "clicks":
        gains = "NOT coalesce(list_has_all(map_keys(old.own), map_keys(new.own)), new.own IS NULL)"
        values["own"] = f"if({gains}, map_concat(new.own, old.own), old.own)"
    if scratch.table == "requests":
        live = [number for (number,) in scratch.snapshot.rows("SELECT import_id FROM live_imports")]
        unclaimed = (
            f"click_digest IS NOT NULL AND coalesce(click_import_id, 0) NOT IN {[-1, *live]}"
        )
        as_evidence = {
            "click_id": "click_digest || coalesce('-' || occurrence, '')",
            "click_import_id": str(import_id),
            "request_type": "new.request_type",
        }
        values |= {name: f"if({unclaimed}, {new}, old.{name})" for name, new in as_evidence.items()}
    [(any_stored,)] = database.execute(
        "SELECT count(*) > 0 FROM firsts WHERE position < 0"
    ).fetchall()
    database.execute(
        f"""
        CREATE TABLE met_again AS
        SELECT id, part, skipped,
            {", ".join(f"{value} AS {name}" for name, value in values.items())},
            {" OR ".join(f"{value} IS DISTINCT FROM old.{name}" for name, value in values.items())}
                AS gains
        FROM numbered AS new
        LEFT JOIN click_occurrences USING (position)
        JOIN stored AS old ON id = old.{TABLES[scratch.table].id_column}
        WHERE {any_stored} AND (gains OR skipped IS NOT NULL)
            AND position NOT IN (SELECT position FROM repeats WHERE conflict IS NOT NULL)
            AND NOT ends_with(coalesce(old.ip, ''), '{ERASED}')
        QUALIFY row_number() OVER (PARTITION BY id ORDER BY skipped NULLS FIRST, position) = 1;

        CREATE VIEW completed AS FROM met_again WHERE gains;
        """
    )
    [counts] = database.execute(
        "SELECT count(*) FILTER (gains), count(skipped) FROM met_again"
    ).fetchall()
    return counts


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
        [(has_zeros, has_spam)] = database.execute(
            """
            SELECT min(lowest_label) = 0,
                max(highest_label) = 1
                    OR EXISTS (FROM stored WHERE time >= $start AND time < $end AND label = 1)
            FROM quarters WHERE start >= $start AND start < $end
            """,
            period.bounds,
        ).fetchall()
        said = month in options.unreviewed
        if has_zeros and (said or not (has_spam or month in options.reviewed)):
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
