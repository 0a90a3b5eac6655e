"""Hold a filter against a workspace: its columns, their kinds, and how it spells their values."""

from datetime import date, datetime
from decimal import Decimal

from botsieve.errors import BotsieveError
from botsieve.filters.addresses import address_of, network_of
from botsieve.filters.columns import Column, Kind, column_named
from botsieve.filters.parsing import parse
from botsieve.filters.terms import AnyOf, Condition, Filter, Operator, rewritten
from botsieve.ingest.fields.countries import country_code
from botsieve.workspace import Snapshot
from botsieve.workspace.privacy import PrivacySettings

_EQUALITY: tuple[Operator, ...] = ("=", "in", "is empty")
_ORDER: tuple[Operator, ...] = ("<", "<=", ">", ">=")
_OF_TEXT: tuple[Operator, ...] = ("contains", "starts with", "ends with")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_FORMS: dict[Kind, str] = {
    "number": "a number, such as 12 or 0.5",
    "truth": "true or false",
    "time": 'a local time, such as "2025-11-03 14:30"',
    "day": "a day, such as 2025-11-03",
}


def checked(snapshot: Snapshot, where: str | Filter) -> Filter:
    """The filter with each column by its own name, and each value as the workspace stores it."""
    whole = parse(where) if isinstance(where, str) else where
    return rewritten(whole, lambda condition: _checked(snapshot, condition))


def operators_of(column: Column) -> tuple[Operator, ...]:
    if column.kind == "truth" or column.name in ("cause", "state"):
        return _EQUALITY
    if column.kind != "text":
        return (*_EQUALITY, *_ORDER)
    return (*_EQUALITY, *_OF_TEXT, *(("within",) if column.name == "ip" else ()))


def typed(column: Column, text: str) -> object:
    """A value as the column's kind. Raises where it is not one."""
    try:
        match column.kind:
            case "number" if Decimal(text).is_finite():
                return float(text)
            case "truth":
                return _TRUTHS[text.lower()]
            case "day":
                return date.fromisoformat(text)
            case "time" if not (time := datetime.fromisoformat(text)).tzinfo:
                return time
            case "text":
                return text
    except (ArithmeticError, KeyError, ValueError):
        pass
    raise BotsieveError(f"The column {column.name} holds {_FORMS[column.kind]}, not {text!r}.")


def _checked(snapshot: Snapshot, condition: Condition) -> Filter:
    column, operator = column_named(snapshot, condition.column), condition.operator
    if column.name == "ip" and operator in _EQUALITY and "/" in "".join(condition.values):
        each = (Condition("ip", "within" if "/" in v else "=", (v,)) for v in condition.values)
        parts = tuple(_checked(snapshot, part) for part in each)
        return AnyOf(parts) if len(parts) > 1 else parts[0]
    if operator not in operators_of(column):
        usable = ", ".join(operators_of(column))
        raise BotsieveError(f"The column {column.name} takes {usable}, and not {operator}.")
    if _is_hashed(snapshot, column) and operator not in _EQUALITY:
        raise BotsieveError(
            f"A range or a part of {column.name} cannot be searched, because this workspace "
            "stores its values only as hashes."
        )
    values = (_as_stored(snapshot, column, operator, value) for value in condition.values)
    return Condition(column.name, operator, tuple(values))


def _is_hashed(snapshot: Snapshot, column: Column) -> bool:
    privacy = snapshot.settings(PrivacySettings)
    kept = column.made_from == ("own",) and column.name.lower() not in map(
        str.lower, privacy.plain_columns
    )
    return privacy.hash_identities and (kept or column.name in ("ip", "user_id"))


def _as_stored(snapshot: Snapshot, column: Column, operator: Operator, text: str) -> str:
    typed(column, text)
    if operator == "within":
        if "/" not in text or not (network := network_of(text.strip())):
            raise BotsieveError(f"{text!r} is not a range. Write it as 192.0.2.0/24.")
        return str(network)
    if column.name == "ip" and operator in _EQUALITY:
        text = address_of(text)
    if _is_hashed(snapshot, column):
        return snapshot.as_stored(text)
    match column.name if operator in _EQUALITY else None:
        case "country":
            return country_code(text) or text
        case "weekday":
            return text.capitalize()
        case "referrer_site":
            return text.lower().removeprefix("www.")
    return text
