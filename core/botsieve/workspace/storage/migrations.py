"""The steps that bring a workspace of an older format up to the present one.

To change the stored format, change `schema/*.sql` or `columns/tables.py`, and append a step that
does the same to an existing workspace. Model cards carry a format of their own: a step that raises
it rewrites both the table `models` and each `card.json`.
"""

from collections.abc import Callable, Mapping
from pathlib import Path

import duckdb

from botsieve.columns.tables import TABLES
from botsieve.columns.tags import tagged_url, tags_in
from botsieve.workspace.storage.checksums import Damaged, stored_checksums, update_checksums
from botsieve.workspace.storage.swap import Swap

Migration = Callable[[duckdb.DuckDBPyConnection, Swap], None]
"""Changes a copy of the catalogue, and writes changed files to `swap.replacement(file)`."""


def add_columns(table: str, *names: str, values: Mapping[str, str] | None = None) -> Migration:
    """The step for new last columns. In the stored rows they are empty, or have SQL `values`."""
    types = {column.name: column.type for column in TABLES[table].columns}
    return _widen(table, {name: types[name] for name in names}, values)


def _widen(table: str, types: Mapping[str, str], values: Mapping[str, str] | None) -> Migration:
    """The same for any bulk table, with the new columns' names and types."""
    names = list(types)

    def step(database: duckdb.DuckDBPyConnection, swap: Swap) -> None:
        for name in names:
            database.execute(f'ALTER TABLE layout.{table} ADD COLUMN "{name}" {types[name]}')
        given = dict.fromkeys(names, "NULL") | dict(values or {})
        added = ", ".join(f'({given[name]})::{types[name]} AS "{name}"' for name in names)
        paths = database.execute("SELECT path FROM parts WHERE table_name = ?", [table]).fetchall()
        for (path,) in paths:
            new = swap.replacement(swap.root / path)
            old = new if new.exists() else swap.root / path  # an earlier step may have changed it
            rows = database.read_parquet(str(old), hive_partitioning=False).select(f"*, {added}")
            rows.write_parquet(str(new), compression="zstd", use_tmp_file=True)

    return step


def _to_format_2(database: duckdb.DuckDBPyConnection, swap: Swap) -> None:
    """Logs keep more columns, files get checksums, and people are bound to their accounts."""
    paths = [path for (path,) in database.execute("SELECT path FROM parts").fetchall()]
    # Or a damaged file's checksum would vouch for it from now on.
    if faults := [fault for path in paths if (fault := _unreadable(database, swap.root, path))]:
        raise Damaged(swap.root, faults)
    database.execute(
        """
        CREATE TABLE checksums (path VARCHAR NOT NULL, size BIGINT NOT NULL, crc BIGINT NOT NULL);
        ALTER TABLE people ADD COLUMN issuer VARCHAR;
        ALTER TABLE people ADD COLUMN subject VARCHAR;
        CREATE TABLE sign_ins (digest VARCHAR NOT NULL, email VARCHAR NOT NULL, ended_at TIMESTAMP);
        """
    )
    shared = ("protocol", "network_kind")
    add_columns("clicks", "referrer", "method", "status", *shared)(database, swap)
    add_columns("requests", *shared, "click_id", "click_import_id")(database, swap)


def _unreadable(database: duckdb.DuckDBPyConnection, root: Path, path: str) -> str | None:
    if not (root / path).exists():
        return f"{path} is missing"
    try:
        rows = database.read_parquet(str(root / path), hive_partitioning=False)
        rows.aggregate("max(hash(COLUMNS(*)))").fetchall()
    except (duckdb.Error, UnicodeDecodeError):  # DuckDB's message may quote the damaged bytes
        return f"{path} cannot be read"
    return None


def _to_format_3(database: duckdb.DuckDBPyConnection, swap: Swap) -> None:
    """Clicks say where they came from and keep the user's own columns; orders, rules, nights.

    Users' scores and decisions name their group or stretch.
    """
    folders = ("data/clicks/", "data/user_scores/", "data/closed_weeks/")
    rewritten = [file for file in stored_checksums(database) if file.path.startswith(folders)]
    if faults := [fault for file in rewritten if (fault := file.fault(swap.root))]:
        raise Damaged(swap.root, faults)
    database.execute(
        """
        CREATE TABLE layout.orders (
            order_id VARCHAR, time TIMESTAMP, click_id VARCHAR, user_id VARCHAR, store_id VARCHAR,
            order_value DECIMAL(18, 6), from_clicks BOOLEAN, import_id INTEGER
        );
        CREATE TABLE layout.closed_tallies (
            closing_id INTEGER, subject VARCHAR, store_id VARCHAR, store_name VARCHAR,
            source VARCHAR, status VARCHAR, kind VARCHAR, time TIMESTAMP, clicks BIGINT,
            unpriced BIGINT, amount DECIMAL(38, 6)
        );
        CREATE TABLE layout.closed_profiles (
            closing_id INTEGER, store_id VARCHAR, subject VARCHAR, kind VARCHAR, time TIMESTAMP,
            clicks BIGINT
        );
        DROP VIEW rate_spans;
        CREATE TABLE nightly_steps (
            name VARCHAR NOT NULL, work JSON NOT NULL, saved_at TIMESTAMP NOT NULL
        );
        CREATE TABLE nights (started_at TIMESTAMP NOT NULL, failed VARCHAR[] NOT NULL);
        CREATE TABLE told_findings (digest VARCHAR NOT NULL);
        CREATE TABLE own_columns (import_id INTEGER NOT NULL, name VARCHAR NOT NULL);
        CREATE TABLE own_rules (
            rule_id INTEGER NOT NULL, version INTEGER NOT NULL, name VARCHAR NOT NULL,
            filter VARCHAR NOT NULL, allowed INTEGER, period_s INTEGER, action VARCHAR NOT NULL,
            category VARCHAR NOT NULL, note VARCHAR NOT NULL, removed BOOLEAN NOT NULL,
            made_by VARCHAR NOT NULL, made_at TIMESTAMP NOT NULL
        );
        """
    )
    tags = tags_in(tagged_url("url", "referrer"))
    add_columns("clicks", *tags, "own", values=tags)(database, swap)
    group, stretch = {"group_id": "VARCHAR"}, {"stretch": "TIMESTAMP[]", "allowance": "FLOAT"}
    ends = {"stretch_start": "TIMESTAMP", "stretch_end": "TIMESTAMP"}
    for name, kind in (group | ends).items():
        database.execute(f"ALTER TABLE decided_users ADD COLUMN {name} {kind}")
    for table, more in (("user_scores", stretch), ("closed_weeks", ends)):
        _widen(table, {"own_score": "FLOAT"} | group | more, {"own_score": "score"})(database, swap)


STEPS: list[Migration] = [_to_format_2, _to_format_3]
"""The first takes format 1 to 2."""


def present_format() -> int:
    return len(STEPS) + 1


def migrate(database: duckdb.DuckDBPyConnection, swap: Swap, stored_format: int) -> None:
    for step in STEPS[stored_format - 1 :]:
        step(database, swap)
    update_checksums(database, swap.root, swap.new)
    database.execute("UPDATE format SET version = ?", [present_format()])
