"""A filter as data. `str` gives its text form, which `parsing.parse` reads back."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

Operator = Literal[
    "=", "<", "<=", ">", ">=", "in", "contains", "starts with", "ends with", "within", "is empty"
]

_KEYWORDS = {"and", "or", "not"}
_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_PLAIN_VALUE = re.compile(r"-?[0-9]+(\.[0-9]+)?|true|false")
_NEGATED = {"=": "!=", "in": "not in", "is empty": "is not empty"}


@dataclass(frozen=True)
class Condition:
    column: str
    operator: Operator
    values: tuple[str, ...] = ()
    """As text. The column decides whether they are numbers or times."""

    def __str__(self) -> str:
        return self.spelled(self.operator)

    def spelled(self, operator: str) -> str:
        values = ", ".join(map(_value_text, self.values))
        values = f"({values})" if self.operator == "in" else values
        return f"{_name_text(self.column)} {operator} {values}".rstrip()


@dataclass(frozen=True)
class Not:
    """Exactly the clicks that its part leaves out, so also those with an empty value."""

    part: "Filter"

    def __str__(self) -> str:
        if not isinstance(self.part, Condition):
            return f"not ({self.part})"
        negated = _NEGATED.get(self.part.operator)
        return self.part.spelled(negated) if negated else f"not {self.part}"


@dataclass(frozen=True)
class AllOf:
    parts: "tuple[Filter, ...]"

    def __str__(self) -> str:
        return " and ".join(map(_bracketed, self.parts))


@dataclass(frozen=True)
class AnyOf:
    parts: "tuple[Filter, ...]"

    def __str__(self) -> str:
        return " or ".join(map(_bracketed, self.parts))


Filter = Condition | Not | AllOf | AnyOf
EVERYTHING = AllOf(())


def equal(column: str, value: object) -> Condition:
    """The clicks with this value, or with None those that have none."""
    if value is None:
        return Condition(column, "is empty")
    return Condition(column, "=", (str(value).lower() if isinstance(value, bool) else str(value),))


def all_of(*filters: Filter) -> Filter:
    """Each part once, and none in brackets that it does not need."""
    parts = tuple(dict.fromkeys(part for each in filters for part in parts_of(each)))
    return parts[0] if len(parts) == 1 else AllOf(parts)


def parts_of(whole: Filter) -> tuple[Filter, ...]:
    """What a click must all match."""
    return whole.parts if isinstance(whole, AllOf) else (whole,)


def opposite(whole: Filter) -> Filter:
    return whole.part if isinstance(whole, Not) else Not(whole)


def conditions(whole: Filter) -> Iterator[Condition]:
    if isinstance(whole, Condition):
        yield whole
    else:
        for part in (whole.part,) if isinstance(whole, Not) else whole.parts:
            yield from conditions(part)


def rewritten(whole: Filter, rewrite: Callable[[Condition], Filter]) -> Filter:
    if isinstance(whole, Condition):
        return rewrite(whole)
    if isinstance(whole, Not):
        return Not(rewritten(whole.part, rewrite))
    return type(whole)(tuple(rewritten(part, rewrite) for part in whole.parts))


def _bracketed(part: Filter) -> str:
    return f"({part})" if isinstance(part, AllOf | AnyOf) else str(part)


def _name_text(name: str) -> str:
    plain = _PLAIN_NAME.fullmatch(name) and name.lower() not in _KEYWORDS
    return name if plain else "`" + name.replace("`", "``") + "`"


def _value_text(value: str) -> str:
    return value if _PLAIN_VALUE.fullmatch(value) else json.dumps(value, ensure_ascii=False)
