"""Column mappings: a preview to make one from, and a memory of it for the same header."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from botsieve.errors import BotsieveError
from botsieve.ingest.fields.column_names import fields_of, name_key
from botsieve.ingest.fields.kept import entry_for, find_kept, named_kept
from botsieve.ingest.fields.tables import TableFile
from botsieve.ingest.home import Home, suggested_home
from botsieve.ingest.options import ImportOptions, TableName
from botsieve.workspace import Snapshot, Transaction
from botsieve.workspace.billing_settings import BillingSettings
from botsieve.workspace.own_columns import own_columns

_PREVIEW_ROWS = 8
_KEPT = "own"
"""In place of a table's name, for the memory of kept columns."""


@dataclass(frozen=True)
class Preview:
    format: str
    rows: pd.DataFrame
    """The first rows, as text, under the file's own names."""
    matched: dict[str, str]
    """The column that each field would be read from."""
    mapping: dict[str, str]
    """The part of that which was given, or remembered from a file with the same header."""
    kept: dict[str, str]
    """The other columns that would be kept, by the names that they get."""
    home: Home | None
    """What the file suggests for the site's settings, as long as nothing is imported."""

    def mapping_for(self, chosen: Mapping[str, str]) -> dict[str, str]:
        """The least mapping that reads each field from its chosen column, or from none."""
        changed = {
            field: chosen.get(field, "")
            for field in (*self.matched, *chosen)
            if chosen.get(field) != self.matched.get(field)
        }
        # A mapped column is no longer recognised by its name, so its other use must be said too.
        shared = {field: column for field, column in chosen.items() if column in changed.values()}
        return self.mapping | shared | changed


def preview(snapshot: Snapshot, table: TableName, path: Path, options: ImportOptions) -> Preview:
    """How a file would be read. Nothing is stored."""
    file = open_table(snapshot, table, path, options)
    cells = file.first_cells
    matched = file.fields.match(cells.column_names, file.options.mapping)
    rows = cells[:_PREVIEW_ROWS].to_pandas()
    home = None if snapshot.holds_traffic() else suggested_home(file)
    return Preview(file.source.format, rows, matched, file.options.mapping, dict(file.kept), home)


def open_tables(
    snapshot: Snapshot, table: TableName, paths: Sequence[Path], options: ImportOptions
) -> list[TableFile]:
    """A mapping or a kept column holds for the files that have it. If none has, it is a mistake."""
    if options.keep and table != "clicks":
        raise BotsieveError(f"Other columns can be kept only of clicks, and these are {table}.")
    files = [open_table(snapshot, table, path, options) for path in paths]
    for entry in options.keep or ():
        if not any(find_kept(entry, file.first_cells.column_names) for file in files):
            names = ", ".join(name[:40] for name in files[0].first_cells.column_names[:40])
            raise BotsieveError(
                f"{paths[0].name} has no column {entry} to keep. Its columns are: {names}."
            )
    fits = list(map(_has_mapped_columns, files)) if options.mapping and len(files) > 1 else []
    if not any(fits):
        return files
    unmapped = options.model_copy(update={"mapping": {}})
    return [
        file if fit else open_table(snapshot, table, path, unmapped)
        for file, path, fit in zip(files, paths, fits, strict=True)
    ]


def _has_mapped_columns(file: TableFile) -> bool:
    mapping = file.options.mapping
    matched = file.fields.match(file.first_cells.column_names, mapping)
    return all(field in matched for field, column in mapping.items() if column)


def open_table(
    snapshot: Snapshot, table: TableName, path: Path, options: ImportOptions
) -> TableFile:
    """Open a file with the mapping given, or else the one last used for the same header."""
    currency = snapshot.settings(BillingSettings).currency
    opened = partial(
        TableFile, path, fields_of(table), zone=snapshot.site.time_zone, currency=currency
    )
    file = opened(options)
    if not options.mapping and (mapping := _remembered(snapshot, table, file)):
        file = opened(options.model_copy(update={"mapping": mapping}))
    if table == "clicks":
        file.kept = _kept(snapshot, file)
    return file


def _kept(snapshot: Snapshot, file: TableFile) -> dict[str, str]:
    if file.options.keep is None:
        entries = [entry_for(*pair) for pair in _remembered(snapshot, _KEPT, file).items()]
    else:
        entries = list(file.options.keep)
    if not entries:
        return {}
    columns = file.first_cells.column_names
    wanted = [found for entry in entries if (found := find_kept(entry, columns))]
    matched = file.fields.match(columns, file.options.mapping)
    return named_kept(wanted, matched, own_columns(snapshot))


def _remembered(snapshot: Snapshot, kind: str, file: TableFile) -> dict[str, str]:
    query = "SELECT header, mapping FROM column_mappings WHERE table_name = $kind"
    known = dict(snapshot.rows(query, kind=kind))
    return json.loads(known.get(_header(file), "{}")) if known else {}


def remember_choices(
    transaction: Transaction, table: TableName, file: TableFile, given: ImportOptions
) -> None:
    """Those that this import was given, for later files with the same header."""
    choices: dict[str, Mapping[str, str]] = {}
    if given.mapping and file.options.mapping:
        choices[table] = file.options.mapping
    if given.keep is not None and table == "clicks":
        choices[_KEPT] = file.kept
    for kind, choice in choices.items():
        key = {"table_name": kind, "header": _header(file)}
        transaction.execute(
            "DELETE FROM column_mappings WHERE table_name = $table_name AND header = $header", **key
        )
        transaction.insert("column_mappings", **key, mapping=json.dumps(choice))


def _header(file: TableFile) -> str:
    return " ".join(sorted(map(name_key, file.first_cells.column_names)))
