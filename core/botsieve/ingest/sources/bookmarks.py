"""How far a database has been read. It is in each import's report, and goes with a take-back."""

from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel

from botsieve.workspace.period import now

Form = Literal["instant", "clock", "day", "text", "s", "ms", "us", "ns"]
"""How a column holds times: with a zone, without, as dates, as ISO text, or counted from 1970."""

_A_SECOND: dict[Form, int] = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_EARLIEST_S = 10**8
_AHEAD, _BEHIND = timedelta(hours=14), timedelta(hours=12)  # of UTC, for a clock with no zone


class Bookmark(BaseModel, frozen=True):
    source: str
    """A digest of the database and the query."""
    reading: str = ""
    """A digest of the options that it was read with."""
    column: str
    form: Form
    since: datetime | None
    """The bookmark that this reading went on from, or None if it read all."""
    until: datetime
    """The newest time that it saw, on the column's own clock."""

    def bound(self, overlap: timedelta) -> object:
        """What the column must be at least, in its own form."""
        start = self.until - overlap
        match self.form:
            case "instant":
                return start.replace(tzinfo=UTC)
            case "clock":
                return start
            case "day":
                return start.date()
            case "text":  # a day compares rightly with every ISO spelling, whatever its offset
                return str(start.date() - timedelta(days=1))
        return int(start.replace(tzinfo=UTC).timestamp()) * _A_SECOND[self.form]


def furthest(bookmarks: Iterable[Bookmark]) -> Bookmark | None:
    """The end of the readings that follow on each other from the start, with no gap."""
    reached = None
    for each in sorted(bookmarks, key=lambda each: each.since or datetime.min):
        follows = each.since is None or (reached and each.since <= reached.until)
        if follows and (not reached or each.until > reached.until):
            reached = each
    return reached


def newest(values: Sequence[Any]) -> tuple[Form, datetime] | None:
    """None where they cannot be compared as times. One from the future would hide all after it."""
    known = pd.Series([value for value in values if value is not None], dtype=object)
    form: Form
    match known.iloc[0] if len(known) else None:
        case datetime() as first:
            form = "instant" if first.tzinfo else "clock"
        case date():
            form = "day"
        case str():
            form, known = "text", known[known.astype("str").str.match(r"\d{4}-\d\d-\d\d")]
        case int() | float() | Decimal():
            numbers = pd.to_numeric(known, errors="coerce").astype(float)
            units = [u for u, size in _A_SECOND.items() if numbers.median() / size >= _EARLIEST_S]
            if not units:
                return None
            form, seconds = units[-1], numbers / _A_SECOND[units[-1]]
            known = pd.to_datetime(seconds[seconds.between(0, 2**32)], unit="s")
        case _:
            return None
    times = pd.to_datetime(known, errors="coerce", utc=True, format="ISO8601").dt.tz_localize(None)
    times = times[times <= now() + _AHEAD]
    present = now() - _BEHIND * (form in ("clock", "day", "text"))
    return (
        (form, min(times.max(), pd.Timestamp(present)).floor("s").to_pydatetime())
        if len(times)
        else None
    )
