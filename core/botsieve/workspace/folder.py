"""The one way to open a workspace, to read it and to write to it."""

import getpass
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa

from botsieve.errors import BotsieveError
from botsieve.workspace.access.roles import NotAllowed, Role, action_named, covers, known_role
from botsieve.workspace.extracts import holds_extract
from botsieve.workspace.queries import Queries
from botsieve.workspace.snapshot import Snapshot
from botsieve.workspace.storage import catalogue
from botsieve.workspace.storage.checksums import update_checksums
from botsieve.workspace.storage.disk import is_read_only, needing_room
from botsieve.workspace.storage.locks import locked
from botsieve.workspace.storage.parts import Part, write_part
from botsieve.workspace.storage.swap import outdate_snapshots, revision_of
from botsieve.workspace.transaction import Transaction


class Workspace:
    """A folder of logs, scores, models and decisions, as one person works in it.

    `path` defaults to BOTSIEVE_WORKSPACE, else ~/botsieve-workspace, and is made on first use.
    `actor` is named in every write, and defaults to BOTSIEVE_ACTOR, else the login name.
    `role` limits the writes. Whoever can open the folder is an admin; the server narrows that.
    `admit` gives the role as it is now, or raises NotAllowed. It is asked at every read and write,
    so a page's callbacks and downloads, which keep this object, end with the person's access.
    """

    def __init__(
        self,
        path: str | Path | None = None,
        actor: str | None = None,
        role: Role = "admin",
        admit: Callable[[Queries], Role] | None = None,
    ) -> None:
        chosen = path or os.environ.get("BOTSIEVE_WORKSPACE") or "~/botsieve-workspace"
        self.path = Path(chosen).expanduser().resolve()
        self.actor = actor or os.environ.get("BOTSIEVE_ACTOR") or getpass.getuser()
        self.role = known_role(role)
        self._admit, self._admitted_at = admit, ""
        if not (self.path / catalogue.FILE_NAME).exists():
            self._create()

    def read(self) -> Snapshot:
        """The workspace as it is now. Cheap to call again; not to be called inside `write`."""
        with self.turn("catalogue"):
            snapshot = _snapshot(self.path, revision_of(self.path))
        if self._admit and snapshot.revision != self._admitted_at:
            self.role, self._admitted_at = self._admit(snapshot), snapshot.revision
        return snapshot

    @contextmanager
    def read_catalogue(self) -> Iterator[Queries]:
        """A copy of the catalogue without the bulk rows, which opens though data files are lost."""
        with self.turn("catalogue"):
            database = catalogue.copy_to_memory(self.path)
        with database:
            yield Transaction(self.path, database, self.actor)

    @property
    def read_only(self) -> bool:
        """Whether the folder's permissions or its file system keep this process from writing."""
        return is_read_only(self.path)

    def may(self, action: str) -> bool:
        """Whether this person's role covers the action, and this workspace's data allows it."""
        return self._refusal(action) is None

    def require(self, action: str) -> None:
        """Refuse now what `write` would refuse later."""
        if refusal := self._refusal(action):
            raise refusal

    @contextmanager
    def write(self, action: str) -> Iterator[Transaction]:
        """One short transaction, entered in the audit trail. Stage bulk rows before it."""
        self.require(action)
        self._require_writable()
        with self.turn("catalogue"), catalogue.open_for_writing(self.path) as database:
            database.begin()
            transaction = Transaction(self.path, database, self.actor)
            yield transaction
            transaction.record(action)
            update_checksums(database, self.path)
            outdate_snapshots(self.path)
            database.commit()

    def stage(
        self,
        table: str,
        month: str,
        rows: duckdb.DuckDBPyRelation | pd.DataFrame | pa.Table,
        tag: str = "",
    ) -> Part:
        """Write a month's rows to a new file, for `Transaction.list_parts`. Order them by time."""
        self._require_writable()
        snapshot = self.read()
        with snapshot.cursor() as cursor:
            if not isinstance(rows, duckdb.DuckDBPyRelation):
                rows = cursor.register("staged", rows).table("staged")
            return write_part(cursor, self.path, table, snapshot.columns(table), month, rows, tag)

    @contextmanager
    def turn(self, name: str) -> Iterator[None]:
        """Wait until no other thread or process does the named work, then keep them out."""
        with needing_room(self.path), locked(self.path, name):
            yield

    def _refusal(self, name: str) -> BotsieveError | None:
        action = action_named(name)
        if self._admit:
            self.read()
        if action.needs_whole_logs and holds_extract(self.read()):
            return BotsieveError(
                f"{action.needs_whole_logs} needs a workspace with whole logs. This one holds an "
                "extract: only the flagged sources of logs that were scored on a cluster."
            )
        if not covers(self.role, action.role):
            return NotAllowed(
                f"“{name.capitalize()}” takes the {action.role} role, and {self.actor} "
                f"has the {self.role} role."
            )
        # What a viewer may do changes nothing as a rule, and nor does a backup.
        if action.role != "viewer" and name != "back up" and self.read_only:
            return self._read_only_refusal()
        return None

    def _require_writable(self) -> None:
        if self.read_only:
            raise self._read_only_refusal()

    def _read_only_refusal(self) -> BotsieveError:
        return BotsieveError(
            f"The workspace {self.path} is read-only, and this would change it. Get write access "
            "to the folder, or work on a copy."
        )

    def _create(self) -> None:
        try:
            (self.path / "locks").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BotsieveError(f"No workspace can be made at {self.path}: {error}") from error
        with self.turn("catalogue"):
            catalogue.create(self.path)


_snapshot = lru_cache(maxsize=3)(Snapshot)
