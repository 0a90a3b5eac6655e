"""Where an export goes: a file here or in a bucket, or a table in a database."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from botsieve.billing.ledger import Books
from botsieve.connections import buckets
from botsieve.connections.locations import kind_of
from botsieve.errors import BotsieveError
from botsieve.exports.contents import Document, Table
from botsieve.exports.definition import TABLE_SUFFIXES, Export
from botsieve.exports.tables import WRITERS, Caption, ending_of
from botsieve.workspace.storage.disk import flush, needing_room
from botsieve.workspace.storage.swap import scratch_folder


@dataclass(frozen=True)
class Destination:
    location: str | Path
    table: str | None = None

    @property
    def is_outside(self) -> bool:
        return kind_of(self.location) != "path"

    @property
    def for_the_audit(self) -> str:
        return f"to {self}" if self.is_outside else f"as {ending_of(self._path)}"

    def __str__(self) -> str:
        if kind_of(self.location) == "database":
            from botsieve.connections.databases import Database  # slow to load

            return f"the table {self.table} of {Database(str(self.location))}"
        return str(self.location if self.is_outside else self._path)

    def require_fit(self, chosen: Export) -> None:
        if kind_of(self.location) == "database":
            if chosen.suffixes != TABLE_SUFFIXES:
                raise BotsieveError(f"{chosen.name} is a text, which cannot go into a database.")
            if not self.table:
                raise BotsieveError("Name the database's table to write.", option="table")
            return
        if self.table:
            raise BotsieveError("A table goes with a database's URL.", option="table")
        if not self.is_outside and self._path.is_dir():
            raise BotsieveError(f"{self} is a folder. Name the file to write.")
        if ending_of(self._path) not in chosen.suffixes:
            endings = " or ".join(chosen.suffixes)
            raise BotsieveError(f"The file's name sets the format: end it in {endings}.")

    def write(self, made: Table | Document, name: str, books: Books) -> None:
        """All of it, or nothing."""
        if self.table and isinstance(made, Table):
            from botsieve.connections.databases import Database
            from botsieve.exports.database import write_table

            write_table(made, Database(str(self.location)), self.table, books.month)
            return
        with self._in_bucket(books) if self.is_outside else aside(self._path) as file:
            if isinstance(made, Document):
                file.write_text(made.text, encoding="utf-8", newline="\n")
            else:
                WRITERS[ending_of(file)](made, file, Caption(name, books.about, books.simulated))

    @property
    def _path(self) -> Path:
        return Path(self.location).expanduser()

    @contextmanager
    def _in_bucket(self, books: Books) -> Iterator[Path]:
        with scratch_folder(books.workspace.path) as folder:
            yield (file := folder / self._path.name)
            buckets.upload(file, str(self.location))


@contextmanager
def aside(output: Path) -> Iterator[Path]:
    """A file that takes the place of `output` only once it is whole."""
    try:
        with needing_room(output.parent):
            output.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".export-", dir=output.parent) as folder:
                yield (file := Path(folder) / output.name)
                flush(file)
                file.replace(output)
    except OSError as error:
        raise BotsieveError(
            f"Cannot write {output}: {error.strerror or error}. If it is open in Excel, close it."
        ) from error
