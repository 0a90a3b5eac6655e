"""What the user can say about one import."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from botsieve.connections.locations import kind_of
from botsieve.errors import BotsieveError
from botsieve.ingest.fields.numbers import DecimalMark
from botsieve.ingest.fields.times import DayOrder

TableName = Literal["clicks", "requests", "orders"]


class ImportOptions(BaseModel):
    """Whatever is left out is taken from the file, or from the workspace's settings."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    zone: str | None = None
    """The time zone of times with no offset."""
    encoding: str | None = None
    log_format: str | None = None
    """nginx's `log_format` or Apache's `LogFormat`, for a log in a layout of its own."""
    day_order: DayOrder | None = None
    decimal_mark: DecimalMark | None = None
    mapping: dict[str, str] = {}
    """From a field's name to the file's column, or to "" to leave the field out."""
    keep: tuple[str, ...] | None = None
    """Other columns of clicks to store, each as COLUMN or NAME=COLUMN. Without this, those that
    were last kept of a file with the same header."""
    reviewed: tuple[str, ...] = ()
    """Months, as YYYY-MM, whose zeros mean ham although they hold no spam."""
    unreviewed: tuple[str, ...] = ()
    """Months whose zeros mean unknown although they hold spam."""
    query: str | None = None
    table: str | None = None
    """A database's rows are named by one of these two."""
    cursor: str | None = None
    """The column of times by which the next import goes on. By default the rows' own time."""
    overlap_hours: float = Field(default=48, ge=0, le=1e6)
    """How far before the newest of those it begins, for rows that came late."""
    from_start: bool = False
    """Read all, also the rows and files that were read before."""

    def require_fit(self, location: object) -> None:
        if kind_of(location) != "database":
            if self.query or self.table or self.cursor:
                raise BotsieveError("A query, a table or a cursor goes with a database's URL.")
        elif bool(self.query) == bool(self.table):
            raise BotsieveError(
                "Name the database's rows by a query or by a table.", option="query"
            )
