"""The saved sources that each night reads, and the saved exports that it writes."""

import re
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from botsieve.connections.buckets import require_no_credentials
from botsieve.connections.locations import kind_of
from botsieve.errors import BotsieveError, NotFound
from botsieve.exports.destinations import Destination
from botsieve.exports.export import check_options, export_named
from botsieve.ingest.options import ImportOptions, TableName
from botsieve.workspace import Workspace
from botsieve.workspace.queries import Queries


class Source(BaseModel, frozen=True, extra="forbid"):
    rows: TableName
    location: str
    options: ImportOptions = ImportOptions()

    def __str__(self) -> str:
        which = self.options.query or self.options.table
        return f"import {self.rows} from {self.location}" + f": {which}" * bool(which)


class Target(BaseModel, frozen=True, extra="forbid"):
    """It gets all months, as they stand each night."""

    export: str
    location: str
    table: str | None = None

    def __str__(self) -> str:
        return f"export {self.export} to {self.location}" + f": {self.table}" * bool(self.table)


@dataclass(frozen=True)
class Step:
    name: str
    work: Source | Target


_WORK = TypeAdapter[Source | Target](Source | Target)


def steps(store: Queries) -> list[Step]:
    """In the order in which they were saved."""
    rows = store.rows("SELECT name, work FROM nightly_steps ORDER BY saved_at")
    return [Step(name, _WORK.validate_json(work)) for name, work in rows]


def is_set_up(store: Queries) -> bool:
    return any(isinstance(step.work, Source) for step in steps(store))


def save_step(workspace: Workspace, name: str, work: Source | Target) -> str:
    """It takes the place of a step of the same name. Nothing is connected to until the night."""
    workspace.require("change nightly")
    if not re.fullmatch(r"[A-Za-z][\w-]{0,39}", name):
        raise BotsieveError("Name it with a word of up to 40 letters, digits, - and _.")
    work = work.model_copy(update={"location": _to_store(work.location)})
    if isinstance(work, Target):
        Destination(work.location, work.table).require_fit(chosen := export_named(work.export))
        check_options(chosen, None, {})
    else:
        work.options.require_fit(work.location)
    with workspace.write("change nightly") as change:
        change.execute("DELETE FROM nightly_steps WHERE name = $name", name=name)
        change.insert("nightly_steps", name=name, work=work.model_dump_json(), saved_at=change.at)
        change.summary = f"Each night, as “{name}”: {work}"
    return change.summary


def remove_step(workspace: Workspace, name: str) -> str:
    with workspace.write("change nightly") as change:
        if not change.value("DELETE FROM nightly_steps WHERE name = $name", name=name):
            raise NotFound(f"No source or export is saved as {name!r}.")
        change.summary = f"Took “{name}” out of the nightly run"
    return change.summary


def _to_store(location: str) -> str:
    """With no password, and the same from whatever folder the night is run in."""
    match kind_of(location):
        case "path":
            return str(Path(location).expanduser().absolute())
        case "bucket":
            require_no_credentials(location)
            return location
    from botsieve.connections.databases import Database  # slow to load

    return Database(location).to_store()
