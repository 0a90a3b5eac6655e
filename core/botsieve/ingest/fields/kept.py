"""The columns that the user wants kept beside Botsieve's own: their names, and their values."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np
import pyarrow as pa

from botsieve.errors import BotsieveError
from botsieve.ingest.fields.column_names import name_key
from botsieve.ingest.fields.rows import read_rows
from botsieve.ingest.formats.batches import Batch
from botsieve.ingest.vectors import Column, plain, recode
from botsieve.workspace.own_columns import TAKEN_NAMES

# Of a column that is read as one of these, only HTTP's own values are stored.
_PARTLY_STORED = ("status", "method", "protocol")


def is_taken(name: str) -> bool:
    """Whether Botsieve has a column of this name, however it is spelled."""
    return name_key(name) in map(name_key, TAKEN_NAMES)


def free_name(column: str) -> str:
    return f"own_{column}" if is_taken(column) else column


def entry_for(name: str, column: str) -> str:
    """What `find_kept` reads back."""
    return column if name == column else f"{name}={column}"


def find_kept(entry: str, columns: Sequence[str]) -> tuple[str, str] | None:
    """The name and the column that COLUMN or NAME=COLUMN stands for, if there is such a column."""
    name, _, renamed = (part.strip() for part in entry.partition("="))
    for called, wanted in (entry.strip(), entry.strip()), (name, renamed):
        alike = (column for column in columns if name_key(column) == name_key(wanted) != "")
        if called and (column := wanted if wanted in columns else next(alike, None)):
            return called, column
    return None


def named_kept(
    wanted: Sequence[tuple[str, str]], matched: Mapping[str, str], known: Collection[str]
) -> dict[str, str]:
    """Each column by its name, spelled as among the `known`. A stored field needs no keeping."""
    spellings = {name.casefold(): name for name in known}
    stored = {(name_key(f), column) for f, column in matched.items() if f not in _PARTLY_STORED}
    kept: dict[str, str] = {}
    for name, column in wanted:
        if is_taken(name) and (name_key(name), column) in stored:
            continue
        if is_taken(name):
            raise BotsieveError(
                f"Botsieve has a column of its own called {name}. Keep yours under another name, "
                f"as in {free_name(name)}={column}.",
                option="keep",
            )
        name = spellings.setdefault(name.casefold(), name)
        if kept.setdefault(name, column) != column:
            raise BotsieveError(
                f"Both {kept[name]} and {column} would be kept as {name}. Give one another name, "
                "as in NAME=COLUMN.",
                option="keep",
            )
    return kept


def read_kept(batch: Batch, kept: Mapping[str, str], hide: Callable[[Column], Column]) -> Column:
    """Each row's filled values by name, or null where it has none. `hide` hashes URLs' secrets."""
    count = len(batch.lines)
    present = {name: column for name, column in kept.items() if column in batch.cells.column_names}
    if not present:
        return pa.nulls(count, pa.map_(pa.string(), pa.string()))
    # Tidied as names are, so that a value such as NA stays.
    fields = {f"{number}_name": column for number, column in enumerate(present.values())}
    values = [
        plain(recode(each, hide)) for each in read_rows("", batch, fields, ()).values.values()
    ]
    filled = np.column_stack([np.asarray(column.is_valid()) for column in values])
    row, column = np.nonzero(filled)
    return pa.MapArray.from_arrays(
        pa.array(np.r_[0, filled.sum(axis=1).cumsum()], pa.int32()),
        pa.array(list(present)).take(column),
        pa.concat_arrays(values).take(column * count + row),
        mask=pa.array(~filled.any(axis=1)),
    )
