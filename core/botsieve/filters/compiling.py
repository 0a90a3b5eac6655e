"""From a checked filter to a condition in SQL. No text of the user's is ever part of the SQL."""

from collections.abc import Hashable
from dataclasses import dataclass

from botsieve.filters.addresses import addresses_within
from botsieve.filters.checking import typed
from botsieve.filters.columns import column_named
from botsieve.filters.terms import AllOf, Condition, Filter, Not
from botsieve.workspace import Period, Snapshot

_FUNCTIONS = {"contains": "contains", "starts with": "starts_with", "ends with": "ends_with"}


@dataclass(frozen=True)
class Compiled:
    sql: str
    arguments: dict[str, Hashable]


def compiled(snapshot: Snapshot, period: Period, where: Filter) -> Compiled:
    """For the period's clicks. Where a value is empty, the condition is NULL, which is no match."""
    arguments: dict[str, Hashable] = {}

    def bound(value: Hashable) -> str:
        arguments[name := f"value_{len(arguments)}"] = value
        return f"${name}"

    def sql_of(part: Filter) -> str:
        if isinstance(part, Condition):
            return condition_sql(part)
        if isinstance(part, Not):
            return f"({sql_of(part.part)}) IS NOT TRUE"
        joined = (" AND " if isinstance(part, AllOf) else " OR ").join(map(sql_of, part.parts))
        return f"({joined or 'true'})"

    def condition_sql(condition: Condition) -> str:
        column, operator = column_named(snapshot, condition.column), condition.operator
        values = tuple(typed(column, text) for text in condition.values)
        if operator == "is empty":
            return f"({column.sql} IS NULL)"
        if column.name == "cause":  # a click can have several
            return f"list_has_any(string_split(cause, ' '), {bound(values)}::VARCHAR[])"
        if operator == "within":
            inside = addresses_within(snapshot, period, condition.values[0])
            return f"(ip IN (SELECT unnest({bound(inside)}::VARCHAR[])))"
        if operator == "in":
            return f"({column.sql} IN (SELECT unnest({bound(values)})))"
        if operator in _FUNCTIONS:
            return f"{_FUNCTIONS[operator]}(lower({column.sql}), lower({bound(values[0])}))"
        return f"({column.sql} {operator} {bound(values[0])})"

    return Compiled(sql_of(where), arguments)
