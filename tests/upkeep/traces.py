"""Look at a workspace without the code under test: for bytes, and for what it holds."""

import re
import shutil

import duckdb
import pyarrow.parquet as pq

from botsieve.workspace import Workspace


def traces(root, *texts):
    """The files that hold any of the texts, as bytes or once they are decompressed."""
    sought = re.compile("|".join(rf"{re.escape(text)}(?!\d)" for text in texts).encode(), re.I)
    return sorted(
        file.relative_to(root).as_posix()
        for file in root.rglob("*")
        if file.is_file() and sought.search(file.name.encode() + file.read_bytes() + _rows(file))
    )


def _rows(file):
    if file.suffix == ".parquet" and file.read_bytes()[4:].endswith(b"PAR1"):
        return repr(pq.read_table(file).to_pydict()).encode()
    if file.read_bytes()[8:12] == b"DUCK":
        with duckdb.connect(file, read_only=True) as database:
            names = database.sql("SELECT schema_name, table_name FROM duckdb_tables()").fetchall()
            return repr([database.sql(f"FROM {s}.{t}").fetchall() for s, t in names]).encode()
    return b""


def contents(root):
    """Every row of every table, less what differs from one run of the same work to the next."""
    snapshot = Workspace(root).read()
    columns = snapshot.rows(
        """
        SELECT table_name, list(column_name ORDER BY column_index)
        FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid) GROUP BY ALL ORDER BY ALL
        """
    )
    found = {}
    for table, names in columns:
        if table == "checksums":
            continue
        clock = "time" if table in ("audit", "rejected_rows", "label_changes") else ""
        varying = (clock, "path", "tag", "first_time", "last_time")
        kept = ", ".join(f'"{n}"' for n in names if n not in varying and not n.endswith("_at"))
        rows = snapshot.rows(f"SELECT ({kept}, 0)::VARCHAR FROM {table}")
        found[table] = sorted(re.sub(r"\w+\.erased", "erased", row) for (row,) in rows)
    return found


def copy_of(root, target):
    return Workspace(shutil.copytree(root, target), actor="analyst-1")
