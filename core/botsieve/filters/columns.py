"""The columns that a filter can name: stored, derived from those, kept by the user, or outcomes."""

import difflib
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from botsieve.columns.definition import StoredColumn
from botsieve.columns.tables import TABLES
from botsieve.errors import BotsieveError
from botsieve.workspace import Snapshot
from botsieve.workspace.own_columns import own_columns

Kind = Literal["text", "number", "truth", "time", "day"]


@dataclass(frozen=True)
class Column:
    name: str
    title: str
    sql: str
    """An expression over a row of `clicks`. It binds no parameter."""
    kind: Kind = "text"
    made_from: tuple[str, ...] = ()
    """The stored columns that it reads."""
    outcome: bool = False
    """Whether it tells what became of a click. Only `review.selection` gives rows that have it."""


_KINDS: dict[str, Kind] = {"VARCHAR": "text", "BOOLEAN": "truth", "TIMESTAMP": "time"}
_TITLES = {
    "ip": "Address",
    "user_id": "User",
    "store_name": "Store",
    "product_name": "Product",
    "category_name": "Category",
    "top_category_name": "Top category",
    "url": "URL",
    "user_agent": "Browser",
    "asn": "Network number",
    "host": "Network",
    "hosting": "Data centre",
    "import_id": "Import",
    "status": "HTTP status",
}
_SITE = r"""nullif(regexp_extract(
    lower(referrer), '^(?:(?:[a-z][a-z0-9+.-]*:)?//)?(?:[^/?#@]*@)?(?:www\.)?([^/:?#]*)', 1
), '')"""


def _stored(column: StoredColumn) -> Column:
    name = column.name
    title = _TITLES.get(name, name.replace("_", " ").capitalize().replace("Utm", "UTM"))
    sql = "local(time)" if name == "time" else f'"{name}"'
    return Column(name, title, sql, _KINDS.get(column.type, "number"), (name,))


def _outcome(name: str, title: str, kind: Kind) -> Column:
    return Column(name, title, name, kind, outcome=True)


_STORED = [column for column in TABLES["clicks"].columns if column.name != "own"]
_FIXED = (
    Column(
        "source",
        "Source",
        f"coalesce(publisher, utm_source, {_SITE})",
        made_from=("publisher", "utm_source", "referrer"),
    ),
    Column("referrer_site", "Referrer's site", _SITE, made_from=("referrer",)),
    *map(_stored, _STORED),
    Column("month", "Month", "month_of(time)", made_from=("time",)),
    Column("day", "Day", "local(time)::DATE", "day", ("time",)),
    Column("weekday", "Weekday", "dayname(local(time))", made_from=("time",)),
    Column("hour", "Hour", "hour(local(time))", "number", ("time",)),
    _outcome("state", "State", "text"),
    _outcome("flagged", "Flagged", "truth"),
    _outcome("cause", "Flagged by", "text"),
    _outcome("score", "Score", "number"),
    _outcome("amount", "Amount", "number"),
    _outcome("orders", "Orders", "number"),
    _outcome("order_value", "Order value", "number"),
)
_ALIASES = {alias.lower(): each.name for each in _STORED for alias in each.aliases.split()}


@lru_cache(maxsize=4)
def columns_of(snapshot: Snapshot) -> dict[str, Column]:
    # In hexadecimal, no name can be taken for SQL.
    own = [
        Column(name, name, f"own[decode(from_hex('{name.encode().hex()}'))]", made_from=("own",))
        for name in own_columns(snapshot)
    ]
    return {column.name: column for column in (*_FIXED, *own)}


def column_named(snapshot: Snapshot, name: str) -> Column:
    """Also in another letter case, or by a name that a file may have for it."""
    known = columns_of(snapshot)
    spellings = _ALIASES | {each.lower(): each for each in known}
    if column := known.get(name) or known.get(spellings.get(name.strip().lower(), "")):
        return column
    near = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.7)
    hint = f"Did you mean {near[0]}?" if near else f"They have: {', '.join(known)}."
    raise BotsieveError(f"Clicks have no column {name!r}. {hint}")
