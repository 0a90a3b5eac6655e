"""What becomes of each row of any table when people, or a stretch of time, are erased."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

import pyarrow as pa
from duckdb import DuckDBPyConnection

from botsieve.columns.definition import Holds
from botsieve.upkeep.inventory import Table, tables
from botsieve.upkeep.mentions import Mentions
from botsieve.workspace import Snapshot
from botsieve.workspace.keys import ERASED
from botsieve.workspace.storage.catalogue import literal

_STAND_IN_DIGITS = 12


@dataclass(frozen=True)
class Redacted:
    query: str
    """For the rows as they are to be, on the connection that made it."""
    changed: int
    """Deleted rows count too."""
    reworded: int = 0
    """Those of the changed rows that are other people's, or nobody's, and only name the person."""


class Redaction:
    """The person's rows are those of the `named` addresses and users, and all `before` a time.

    An address or user id that is found in those rows and in no other traffic goes with them. Each
    gets a stand-in, so that counts by visitor still hold; what it was made with is never stored.
    """

    def __init__(self, snapshot: Snapshot, named: Collection[str], before: datetime | None) -> None:
        self.before = before
        self._salt = secrets.token_hex(16)
        self._names = _name_table(named)
        self.finds_rows, only_there = self._identities_in_own_rows(snapshot)
        self._names = _name_table({*named, *only_there})
        self.mentions = Mentions(named, only_there, self._stand_in)

    def apply(self, cursor: DuckDBPyConnection, table: Table, source: str) -> Redacted:
        """`source` is SQL for some of the table's rows."""
        cursor.register("names", self._names)
        values, joins, deleted = {}, "", "_own" if table.deletes else "false"
        replacements = self._replacements(cursor, table, source)
        for column, holds in table.personal.items():
            value = f'"{column}"'
            if column in replacements:
                cursor.register(f"new_{column}", _pairs(replacements[column]))
                joins += f" LEFT JOIN new_{column} ON {value}::VARCHAR = new_{column}._old"
                found = f"new_{column}._old IS NOT NULL"
                plain = table.columns[column] in ("VARCHAR", "JSON")
                value = f"if({found}, {f'new_{column}._new' if plain else 'NULL'}, {value})"
                deleted += f" OR {found}" * (table.name == "rejected_rows")
            if holds is Holds.IDENTITY:
                value = self._anonymous(table, column)
            elif holds in (Holds.URL, Holds.DETAIL):
                value = f"if(_own, NULL, {value})"
            elif holds is Holds.PARTNER:  # a visitor may be their own, as in refer-a-friend
                theirs = "".join(
                    f' OR length({name}) > 4 AND contains("{column}", {name})'
                    for name in table.identities
                )
                value = f"if(_own AND (false{theirs}), NULL, {value})"
            if value != f'"{column}"':
                values[column] = f"CAST({value} AS {table.columns[column]})"
        if not values and not table.deletes:
            return Redacted(f"FROM {source}", 0)

        rows = f"(SELECT *, row_number() OVER () AS _row FROM {source})"
        marked = f"(SELECT *, {self._own(table)} AS _own FROM {rows}) {joins}"
        differs = "".join(f' OR {new} IS DISTINCT FROM "{name}"' for name, new in values.items())
        [(changed, reworded)] = cursor.execute(
            f"SELECT count(*), count(*) FILTER (NOT (_own OR {deleted})) "
            f"FROM {marked} WHERE {deleted} {differs}"
        ).fetchall()
        columns = ", ".join(
            f'{values[name]} AS "{name}"' if name in values else f'"{name}"'
            for name in table.columns
        )
        query = f"SELECT {columns} FROM {marked} WHERE NOT ({deleted}) ORDER BY _row"
        return Redacted(query, changed, reworded)

    def _identities_in_own_rows(self, snapshot: Snapshot) -> tuple[bool, list[str]]:
        """Whether there is anything to erase, and the identities that occur nowhere else."""

        def identities(chosen: list[Table], condition: str) -> str:
            return " UNION ALL ".join(
                f"SELECT {identity} AS name FROM {table.name} WHERE {condition} {self._own(table)}"
                for table in chosen
                for identity in table.identities
            )

        everything = tables(snapshot)
        traffic = [t for t in everything if t.name in ("clicks", "requests", "list_entries")]
        [(found, only_there)] = snapshot.rows(
            f"""
            WITH own AS MATERIALIZED (
                SELECT DISTINCT name FROM ({identities(everything, "")})
                WHERE NOT ends_with(name, '{ERASED}')
            ),
            elsewhere AS (FROM ({identities(traffic, "NOT")}) SEMI JOIN own USING (name))
            SELECT EXISTS (FROM own) OR EXISTS (FROM rejected_rows WHERE time < $before::TIMESTAMP),
                (SELECT list(name) FROM own ANTI JOIN elsewhere USING (name))
            """,
            names=self._names,
            before=self.before,
        )
        return found, only_there or []

    def _own(self, table: Table, identities: list[str] | None = None) -> str:
        conditions = [f"{name} IN (FROM names)" for name in identities or table.identities]
        if self.before and table.age:
            conditions.append(f"{table.age} < TIMESTAMP '{self.before}'")
        return f"coalesce({' OR '.join(conditions) or 'false'}, false)"

    def _anonymous(self, table: Table, column: str) -> str:
        # A week stays its user's, and joined to their decision, if only its address is erased.
        weekly = column == "user_id" and "period_start" in table.columns
        own = self._own(table, [column]) if weekly else "_own"
        stand_in = f"left(sha256('{self._salt}' || {column}), {_STAND_IN_DIGITS}) || '{ERASED}'"
        return f"if({own} AND NOT ends_with({column}, '{ERASED}'), {stand_in}, {column})"

    def _stand_in(self, name: str) -> str:
        return hashlib.sha256((self._salt + name).encode()).hexdigest()[:_STAND_IN_DIGITS] + ERASED

    def _replacements(
        self, cursor: DuckDBPyConnection, table: Table, source: str
    ) -> dict[str, dict[str, str]]:
        """By column, the texts that name someone, each as it is to be."""
        searches = [
            f"""SELECT DISTINCT '{name}', "{name}"::VARCHAR AS _text FROM {source} WHERE {worth}"""
            for name, holds in table.texts.items()
            if (worth := self._worth_reading(holds))
        ]
        found = cursor.execute(" UNION ALL ".join(searches)).fetchall() if searches else []
        replacements, mentions = defaultdict[str, dict[str, str]](dict), self.mentions
        for column, text in found:
            if table.name == "rejected_rows":
                redacted = "" if mentions.anywhere_in(text) else text
            elif table.texts[column] is Holds.DOCUMENT:
                redacted = mentions.redact_json(text)
            else:
                redacted = mentions.redact(text)
            if redacted != text:
                replacements[column][text] = redacted
        return replacements

    def _worth_reading(self, holds: Holds) -> str | None:
        """A condition on `_text`. A log has too many texts to read all, so they are prefiltered."""
        if holds in (Holds.PROSE, Holds.DOCUMENT):
            return "_text IS NOT NULL"
        if not self.mentions.prefilter or holds in (Holds.IDENTITY, Holds.NOTHING_PERSONAL):
            return None
        paths = "starts_with(_text, '/') AND " * (holds is Holds.TARGET)
        return f"{paths}regexp_matches(_text, {literal(self.mentions.prefilter)})"


def _name_table(names: Collection[str]) -> pa.Table:
    return pa.table({"name": pa.array(list(names), pa.string())})


def _pairs(replacements: dict[str, str]) -> pa.Table:
    return pa.table({"_old": list(replacements), "_new": list(replacements.values())})
