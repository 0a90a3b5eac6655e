"""Writing: everything that one action changes, kept or dropped together."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any

import duckdb

from botsieve.errors import BotsieveError
from botsieve.workspace.own_columns import own_columns
from botsieve.workspace.period import now
from botsieve.workspace.privacy import PrivacySettings
from botsieve.workspace.queries import Queries
from botsieve.workspace.settings import Section
from botsieve.workspace.storage.parts import Part, sweep_unlisted


class Transaction(Queries):
    """Sees the catalogue's own tables, as they are now, but not the bulk rows."""

    def __init__(self, root: Path, database: duckdb.DuckDBPyConnection, actor: str) -> None:
        self.root = root
        self._database = database
        self.actor = actor
        self.at = now()
        self.summary = ""
        """What was done, in a sentence for the audit trail."""

    def cursor(self) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
        return nullcontext(self._database)

    def execute(self, sql: str, /, **arguments: Any) -> None:
        self.rows(sql, **arguments)

    def insert(self, table: str, /, **row: Any) -> None:
        names = ", ".join(f'"{name}"' for name in row)
        values = ", ".join(f"${name}" for name in row)
        self.execute(f"INSERT INTO {table} ({names}) VALUES ({values})", **row)

    def next_id(self, table: str, column: str) -> int:
        return int(self.value(f"SELECT coalesce(max({column}), 0) + 1 FROM {table}"))

    def list_parts(self, added: Iterable[Part], *, replacing: Iterable[Part] = ()) -> None:
        """Make staged files count, in place of others."""
        changed = BotsieveError("Another job changed the same data meanwhile. Try again.")
        for part in replacing:
            if not self.value("DELETE FROM parts WHERE path = $path", path=part.path):
                raise changed
            with suppress(FileNotFoundError):
                os.utime(self.root / part.path)  # its grace begins now
        for part in added:
            if not (self.root / part.path).exists():  # an erasure or a restore has taken it
                raise changed
            self._database.execute("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?)", astuple(part))
        sweep_unlisted(self.root, self.listed_paths())

    def listed_paths(self) -> set[str]:
        return {path for (path,) in self.rows("SELECT path FROM parts")}

    def save_settings(self, values: Section) -> None:
        if isinstance(values, PrivacySettings):
            self._refuse_mixed_identities(values)
        self.execute("DELETE FROM settings WHERE section = $section", section=values.section)
        self.insert("settings", section=values.section, value=values.model_dump_json())

    def record(self, action: str) -> None:
        """Enter the action in the audit trail."""
        self.insert(
            "audit",
            entry_id=self.next_id("audit", "entry_id"),
            time=self.at,
            actor=self.actor,
            action=action,
            summary=self.summary,
        )

    def _refuse_mixed_identities(self, wanted: PrivacySettings) -> None:
        switched = wanted.hash_identities != self.settings(PrivacySettings).hash_identities
        if switched and self.value("SELECT EXISTS (FROM imports) OR EXISTS (FROM list_entries)"):
            raise BotsieveError(
                "Hashing cannot be turned on or off once logs are imported or sources listed, "
                "since each visitor would then have two names. Use a new workspace."
            )
        sides = (wanted, self.settings(PrivacySettings))
        now_plain, was_plain = ({name.lower() for name in each.plain_columns} for each in sides)
        stored = {name.lower() for name in own_columns(self)}
        if wanted.hash_identities and (mixed := (now_plain ^ was_plain) & stored):
            raise BotsieveError(
                f"The column {min(mixed)} is stored already, and would then be hashed in some rows "
                "only. Take its imports back first, or keep it under another name."
            )
