"""Find which of a file's columns stands for each field, by name."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from botsieve.columns.definition import EventTable
from botsieve.columns.tables import TABLES
from botsieve.errors import BotsieveError
from botsieve.ingest.fields.currencies import currency_in_name

_UTC = re.compile(r"(?:utc|gmt)(?![a-z]| ?[+-]\d)|^utc(?=time|date)")
SMALL_UNIT = re.compile(r"(?:in[\W_]*)?(?<![a-z])(micros|cents?|pence|öre|øre)(?![a-z])")
"""In the name of a column of amounts."""
_HEADERS = "request.headers."
_TRAEFIK = {"StartUTC", "ClientAddr", "DownstreamStatus"}


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """A name with no case, punctuation or unit: "Price per click (SEK)" is priceperclick."""
    return re.sub(r"[\W_]+", "", re.sub(r"\s[(\[].*[)\]]$", "", name.strip().lower()))


def says_utc(column: str) -> bool:
    return bool(_UTC.search(column.lower()))


@dataclass(frozen=True)
class Fields:
    """What a kind of table can hold."""

    aliases: Mapping[str, str]
    """For each field, the column names that stand for it, best first, with spaces between.

    The field's own name is the best, unless it is listed.
    """
    required: Sequence[Sequence[str]] = ()
    """Groups of fields. A file needs one of each group."""
    seldom_repeating: Collection[str] = ()

    def recognises(self, column: str) -> bool:
        return not self._all_keys.isdisjoint(_keys(column))

    def match(self, columns: Sequence[str], mapping: Mapping[str, str]) -> dict[str, str]:
        """The column of each field that has one. The user's mapping goes first."""
        if unknown := [field for field in mapping if field not in self.aliases]:
            raise BotsieveError(
                f"There is no field {unknown[0]}. A mapping reads FIELD=COLUMN, and the fields "
                f"are: {', '.join(self.aliases)}."
            )
        by_key = {key: column for column in reversed(columns) for key in _keys(column)}
        matched = {}
        for field, wanted in mapping.items():
            if column := wanted if wanted in columns else by_key.get(name_key(wanted)):
                matched[field] = column
        by_key = {key: name for name in reversed(self._trusted(columns)) for key in _keys(name)}
        for field, keys in self._keys_by_field.items():
            free = [by_key[k] for k in keys if k in by_key and by_key[k] not in matched.values()]
            if free and field not in mapping:
                # Of a local time and a UTC time, only the second is never ambiguous.
                matched[field] = next(filter(says_utc, free), free[0])
        # In a web server's log, "host" is the site itself and not the visitor's network.
        is_log = matched.keys() & {"url", "request"} and "asn" not in matched
        if is_log and "host" not in mapping and name_key(matched.get("host", "")) == "host":
            del matched["host"]
        return matched

    def missing(self, matched: Mapping[str, str]) -> list[Sequence[str]]:
        return [group for group in self.required if not matched.keys() & set(group)]

    def _trusted(self, columns: Sequence[str]) -> list[str]:
        """Caddy and Traefik log any header that a client makes up, which must not pass for a field.

        So a header counts only under the very name that an alias gives it.
        """
        aliases = " ".join(self.aliases.values()).lower().split()
        prefix = "request_" if _TRAEFIK.intersection(columns) else _HEADERS
        return [
            name
            for name in columns
            if not name.startswith(prefix)
            or _HEADERS + name.removeprefix(prefix).lower() in aliases
        ]

    @cached_property
    def _keys_by_field(self) -> dict[str, list[str]]:
        return {
            field: [
                name_key(name) for name in [field] * (field not in names.split()) + names.split()
            ]
            for field, names in self.aliases.items()
        }

    @cached_property
    def _all_keys(self) -> set[str]:
        return {key for keys in self._keys_by_field.values() for key in keys}


def _keys(column: str) -> set[str]:
    plainer = [pattern.sub("", column.lower()) for pattern in (_UTC, SMALL_UNIT)]
    if currency := currency_in_name(column):
        plainer.append(re.sub(rf"(\bin )?{re.escape(currency)}$", "", column))
    return set(map(name_key, (column, *plainer))) - {""}


@lru_cache
def _fields(table: EventTable) -> Fields:
    return Fields(
        {field.name: field.aliases for field in table.fields},
        table.required,
        {field.name for field in table.fields if not field.repeats},
    )


def fields_of(table: str) -> Fields:
    """Those of clicks or of requests."""
    return _fields(TABLES[table])
