"""What every reader hands on."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from botsieve.errors import BotsieveError
from botsieve.ingest import limits

# Says whether the caller can use a column of this name. Readers find the header by it.
Recogniser = Callable[[str], bool]


@dataclass(frozen=True)
class Unreadable:
    """A line that could not be split into cells."""

    line: int
    cause: str
    text: str


@dataclass(frozen=True)
class Batch:
    """Rows as text, under the file's own column names, which may change between batches."""

    cells: pa.Table
    lines: npt.NDArray[np.int64]
    share_read: float
    unreadable: Sequence[Unreadable] = ()
    sheet: str = ""
    remark: str = ""
    usual_zone: str | None = None
    """That of times with no offset, where the format has one and the user names none."""


def text_table(names: Sequence[str], rows: Sequence[Sequence[str]]) -> pa.Table:
    """Turn rows, each as wide as `names`, into columns."""
    columns = list(zip(*rows, strict=True)) or [() for _ in names]
    return pa.table([pa.array(column, pa.string()) for column in columns], names=list(names))


def column_names(header: Iterable[str]) -> list[str]:
    """Make a header's names unique, naming blank cells by their position."""
    names = []
    seen: Counter[str] = Counter()
    for position, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {position}"
        while seen[name]:
            seen[name] += 1
            name = f"{name} ({seen[name]})"
        seen[name] += 1
        names.append(name)
    if len(names) > limits.MAX_COLUMNS:
        raise BotsieveError(
            f"It has {len(names):,} columns, and the limit is {limits.MAX_COLUMNS:,}. "
            "Export only the columns that you need."
        )
    return names
