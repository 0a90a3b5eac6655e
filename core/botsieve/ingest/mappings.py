"""Column mappings: a preview to make one from, and a memory of it for the same header."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from botsieve.ingest.fields.column_names import fields_of, name_key
from botsieve.ingest.fields.tables import TableFile
from botsieve.ingest.home import Home, suggested_home
from botsieve.ingest.options import ImportOptions, TableName
from botsieve.workspace import Snapshot, Transaction
from botsieve.workspace.billing_settings import BillingSettings

_PREVIEW_ROWS = 8


@dataclass(frozen=True)
class Preview:
    format: str
    rows: pd.DataFrame
    """The first rows, as text, under the file's own names."""
    matched: dict[str, str]
    """The column that each field would be read from."""
    mapping: dict[str, str]
    """The part of that which was given, or remembered from a file with the same header."""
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
    return Preview(file.source.format, rows, matched, file.options.mapping, home)


def open_tables(
    snapshot: Snapshot, table: TableName, paths: Sequence[Path], options: ImportOptions
) -> list[TableFile]:
    """A mapping holds for the files that have its columns. If none has, it is a mistake."""
    files = [open_table(snapshot, table, path, options) for path in paths]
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
    query = "SELECT header, mapping FROM column_mappings WHERE table_name = $table"
    known = {} if options.mapping else dict(snapshot.rows(query, table=table))
    if known and (mapping := known.get(_header(file))):
        return opened(options.model_copy(update={"mapping": json.loads(mapping)}))
    return file


def remember_mapping(transaction: Transaction, table: TableName, file: TableFile) -> None:
    header = _header(file)
    transaction.execute(
        "DELETE FROM column_mappings WHERE table_name = $table AND header = $header",
        table=table,
        header=header,
    )
    mapping = json.dumps(file.options.mapping)
    transaction.insert("column_mappings", table_name=table, header=header, mapping=mapping)


def _header(file: TableFile) -> str:
    return " ".join(sorted(map(name_key, file.first_cells.column_names)))
