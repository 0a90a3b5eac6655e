"""What there is to say about an export. The command, the API and the console all go by it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from botsieve.exports.contents import Document, Table

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books

TABLE_SUFFIXES = (".csv", ".xlsx", ".parquet", ".excel.csv")


@dataclass(frozen=True)
class Option:
    """A text that an export takes: a flag of the command, a query parameter, and a box to pick in.

    Exports that take an option of the same name share its flag.
    """

    name: str
    label: str
    help: str
    choices: Callable[[Books], dict[str, str]] | None
    """What the console offers, each value with its label. With None it has no box."""
    metavar: str = "TEXT"
    required: bool = True
    recorded: Callable[[Books, str], str] = lambda books, value: value
    """The value as the audit trail may hold it."""


def _as_stored(books: Books, where: str) -> str:
    from botsieve.filters.checking import checked

    return str(checked(books.snapshot, where))


WHERE = Option(
    "where",
    "Filter",
    "Only the clicks that match this filter.",
    None,
    "FILTER",
    required=False,
    recorded=_as_stored,
)


@dataclass(frozen=True, kw_only=True)
class Export:
    name: str
    title: str
    description: str
    make: Callable[..., Table | Document]
    """Takes the books, and each option by its name. It gives rows in a fixed order."""
    group: str | None
    """Its box on the Exports page, or None if another page offers it."""
    position: int = 1000
    """Every list of exports is in this order, and then by name."""
    suffixes: tuple[str, ...] = TABLE_SUFFIXES
    """The first is the default."""
    options: tuple[Option, ...] = ()
    needs_month: bool = False
    needs_whole_logs: bool = False
    """Whether it counts ordinary traffic, so that an extract cannot give it."""
    numbers_adjustments: bool = False
    """Whether it shows adjustments by number. Waiting ones are then entered first."""
    tells_standing: bool = True
    """Whether the month's being open or closed matters to its reader."""
    most_clicks_in_browser: int | None = None
    """A download passes through the server's memory."""
    hindrance: Callable[[Books], str | None] = lambda books: None
    """Why the console cannot offer it just now."""
    note: Callable[[Books], str] = lambda books: ""
    """What it leaves out, in ASCII. The command says it, the page shows it and the API sends it."""
