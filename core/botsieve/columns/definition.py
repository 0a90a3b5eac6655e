"""All that there is to say about one column."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto


class Holds(Enum):
    """What a column may reveal, which decides how hashing, erasure and retention treat it."""

    IDENTITY = auto()
    """An address or a user id. Hashed where that is set. Erasure puts a random name for it."""
    URL = auto()
    """A `DETAIL` in which secret parameters are hashed, and the row's identities if those are."""
    DETAIL = auto()
    """What the person sent or did. Emptied in their rows; in others they are struck from it."""
    LOGGED = auto()
    """A log's text that is kept in the person's rows, with their name struck from it."""
    PARTNER = auto()
    """Who sent the click. As `LOGGED`, but the row's identities are hashed or erased in it."""
    TARGET = auto()
    """A store or product. It may equal a user's id by chance, so only a URL's path is searched."""
    PROSE = auto()
    """Text that a person or Botsieve wrote. The person is struck from it."""
    DOCUMENT = auto()
    """JSON, whose texts are prose."""
    NOTHING_PERSONAL = auto()
    """Ids, counts, Botsieve's own words, and the names of staff."""


@dataclass(frozen=True)
class InputField:
    """Something that an import looks for in a file. Only a `StoredColumn` is also kept."""

    name: str
    _: KW_ONLY
    aliases: str = ""
    """Other names for it in a file, best first, with spaces between.

    Its own name is the best, unless it is listed.
    """
    repeats: bool = True
    """Whether many rows share a value. Each is then read only once, which is much faster."""


@dataclass(frozen=True)
class StoredColumn(InputField):
    type: str
    """As DuckDB spells it."""
    holds: Holds
    _: KW_ONLY
    read: Callable[[str], object] | None = None
    """From a cell's text to its value, or to None. Text, times and decimals need none."""
    in_files: bool = True
    """False where Botsieve works the value out, and never takes it from a file."""
    rejection: str = ""
    """The cause for which a row is rejected if its value cannot be read. Without one, it loads."""
    loss: str = ""
    """What the report says a row was loaded without, if its value could not be read."""
    compared: bool = False
    """Whether a row is rejected that has a stored row's id and another value here."""


@dataclass(frozen=True)
class EventTable:
    columns: tuple[StoredColumn, ...]
    """In stored order. The first is the row's id."""
    other_fields: tuple[InputField, ...]
    """Read from a file in order to fill a column, and not stored."""
    required: tuple[tuple[str, ...], ...]
    """Groups of fields. A file needs one of each group."""

    @property
    def id_column(self) -> str:
        return self.columns[0].name

    @property
    def fields(self) -> list[InputField]:
        """All that a file can give."""
        return [*(column for column in self.columns if column.in_files), *self.other_fields]

    def holding(self, holds: Holds) -> list[str]:
        return [column.name for column in self.columns if column.holds is holds]
