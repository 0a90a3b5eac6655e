"""What the user can say about one import."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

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
