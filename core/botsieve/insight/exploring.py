"""Any filter's clicks, split by day, hour, country and any other column."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import pandas as pd
import pyarrow as pa

from botsieve.causes.registry import causes_in
from botsieve.filters.checking import checked
from botsieve.filters.columns import Column, column_named, columns_of
from botsieve.filters.terms import Filter, conditions
from botsieve.orders.conversions import Conversions, has_orders
from botsieve.review.cases import Stake
from botsieve.review.frames import exact_frame
from botsieve.review.prices import rounded
from botsieve.review.queue import STATUSES
from botsieve.review.selection import eventful, selected
from botsieve.workspace import Period, Snapshot
from botsieve.workspace.period import QUARTER_HOUR

MOST_VALUES = 100

_NOT_WORTH_LISTING = {"click_id", "time", "score", "order_value", "expected_orders"}
_OUTCOMES = ("state", "amount", "orders")
_CONFIRMED = "state IN ('confirmed', 'removed')"
_OF_ALL = {
    "clicks": "count(*)",
    "priced": "count(amount)",
    "amount": "sum(amount)",
    "expected": "sum(expected_orders)",
}
_OF_OUTCOMES = {
    "flagged": "count(cause)",
    "confirmed": f"count(*) FILTER ({_CONFIRMED})",
    "spam": f"count(*) FILTER ({_CONFIRMED} OR state = 'open')",
    "confirmed_amount": f"sum(amount) FILTER ({_CONFIRMED})",
    "orders": "sum(orders)",
    "counted_orders": "sum(orders) FILTER (expected_orders IS NOT NULL)",
}
_TYPES = dict.fromkeys(["amount", "confirmed_amount"], "DECIMAL(38, 6)") | {"expected": "DOUBLE"}


@dataclass(frozen=True)
class Exploration:
    """Each split has `clicks`, `flagged`, `confirmed`, `spam`, `ham`, `unpriced`, `orders`,
    `amount`, `confirmed_amount`, and the fields of `Conversions`: `counted_orders`, `expected`.

    As on the overview, spam is what is confirmed, or flagged and still undecided.
    """

    days: pd.DataFrame
    hours: pd.DataFrame
    countries: pd.DataFrame
    values: dict[str, pd.DataFrame]
    """For each column its commonest values, as the text `value`, which is missing for none."""

    def total(self, column: str) -> int:
        return int(self.days[column].sum())

    @property
    def stake(self) -> Stake:
        return Stake(self.total("clicks"), self.days["amount"].sum(), self.total("unpriced"))

    @property
    def conversions(self) -> Conversions:
        return Conversions(self.total("counted_orders"), float(self.days["expected"].sum()))


def explore(
    snapshot: Snapshot, period: Period, where: str | Filter, columns: Sequence[str] = ()
) -> Exploration:
    chosen = [column_named(snapshot, name) for name in columns]
    splits = _splits(snapshot, period, checked(snapshot, where), chosen)

    def split(
        number: int, key: str, order: str = "clicks DESC, 1", of: str = "value"
    ) -> pd.DataFrame:
        sums = (
            f"coalesce(sum({name}), 0)::{_TYPES.get(name, 'BIGINT')} AS {name}"
            for name in _OF_ALL | _OF_OUTCOMES
        )
        query = f"""
            WITH own AS (SELECT * REPLACE ({of} AS value) FROM splits WHERE split = $number)
            SELECT *, clicks - spam AS ham, clicks - priced AS unpriced
            FROM (SELECT {key}, {", ".join(sums)} FROM own GROUP BY 1) ORDER BY {order}
        """
        return exact_frame(snapshot.arrow(query, splits=splits, number=number))

    def values(number: int, column: Column) -> pd.DataFrame:
        # A click that has two causes counts under each.
        each = "unnest(coalesce(string_split(value, ' '), [NULL]))"
        return split(number, "value", of=each if column.name == "cause" else "value")

    return Exploration(
        days=split(1, "local(quarter)::DATE AS day", "day"),
        hours=split(1, "hour(local(quarter)) AS hour", "hour"),
        countries=split(2, "value AS country"),
        values={column.name: values(n, column) for n, column in enumerate(chosen, start=3)},
    )


def _splits(snapshot: Snapshot, period: Period, where: Filter, chosen: list[Column]) -> pa.Table:
    """By the quarter of an hour, the country and each column, numbered from 1 as `split`."""
    keys = [QUARTER_HOUR, "country", *(column.sql for column in chosen)]
    asked = {column.name for column in chosen}
    named = [*chosen, *(column_named(snapshot, each.column) for each in conditions(where))]
    few = None if any(column.outcome for column in named) else eventful(snapshot, period)
    if few is None:
        rows = selected(snapshot, period, where, {*_OUTCOMES, *asked})
        sums, tables = _grouped(rows.sql, keys, _OF_ALL | _OF_OUTCOMES), {}
    else:
        rows = selected(snapshot, period, where, ["amount", "expected_orders"])
        outcomes = selected(snapshot, period, where, _OUTCOMES, among="eventful")
        tables = {"eventful": few}
        sums = f"""
            SELECT totals.*, {", ".join(_OF_OUTCOMES)}
            FROM ({_grouped(rows.sql, keys, _OF_ALL)}) AS totals
            LEFT JOIN ({_grouped(outcomes.sql, keys, _OF_OUTCOMES)}) AS few
                ON few.split = totals.split
                AND (few.quarter, few.value) IS NOT DISTINCT FROM (totals.quarter, totals.value)
        """
    return snapshot.arrow(
        f"""
        FROM ({sums}) QUALIFY split <= 2
            OR row_number() OVER (PARTITION BY split ORDER BY clicks DESC, value) <= {MOST_VALUES}
        """,
        **rows.arguments,
        **tables,
    )


def _grouped(rows: str, keys: list[str], sums: dict[str, str]) -> str:
    names = [f"key_{number}" for number in range(len(keys))]
    keyed = ", ".join(f"{key} AS {name}" for key, name in zip(keys, names, strict=True))
    return f"""
        SELECT list_position([{", ".join(f"grouping({name})" for name in names)}], 0) AS split,
            key_0 AS quarter,
            coalesce({", ".join(f"{name}::VARCHAR" for name in names[1:])}) AS value,
            {", ".join(f"{sql} AS {name}" for name, sql in sums.items())}
        FROM (SELECT *, {keyed} FROM ({rows})) GROUP BY GROUPING SETS ({", ".join(names)})
    """


def readable(snapshot: Snapshot, column: Column, values: pd.DataFrame) -> pd.DataFrame:
    """A column's `values` for a table: `label`, `clicks`, the flagged `share` in percent, and where
    there are any, `money`, `orders` and their interval as `against_usual`."""
    labels = values["value"]
    if column.name == "state":
        labels = labels.map(STATUSES)
    elif column.name == "cause":
        labels = labels.map(lambda name: causes_in(snapshot)[name].title, na_action="ignore")
    shown = values[["clicks"]].assign(
        label=labels.fillna("(none)"), share=100 * values["flagged"] / values["clicks"]
    )
    if (values["unpriced"] < values["clicks"]).any():
        shown["money"] = rounded(values["amount"])
    if has_orders(snapshot):
        each = map(Conversions, values["counted_orders"], values["expected"])
        shown["orders"] = values["orders"]
        shown["against_usual"] = [
            "{:.0f}–{:.0f}%".format(*(100 * end for end in some.interval)) * (some.expected >= 1)
            for some in each
        ]
    return shown


@lru_cache(maxsize=4)
def columns_in_use(snapshot: Snapshot) -> dict[str, Column]:
    """Those in which some click has a value. The files' own statistics tell."""
    files = [str(snapshot.root / part.path) for part in snapshot.parts("clicks")]
    query = """
        SELECT DISTINCT split_part(path_in_schema, ',', 1) FROM parquet_metadata($files)
        WHERE coalesce(stats_null_count, 0) < num_values
    """
    filled = {name for (name,) in (snapshot.rows(query, files=files) if files else ())}
    absent = set() if has_orders(snapshot) else {"orders", "order_value"}
    return {
        name: column
        for name, column in columns_of(snapshot).items()
        if name not in absent and (column.outcome or filled.intersection(column.made_from))
    }


def columns_to_list(snapshot: Snapshot) -> dict[str, Column]:
    """Those in use whose values repeat, so that the commonest are worth a look."""
    return {k: v for k, v in columns_in_use(snapshot).items() if k not in _NOT_WORTH_LISTING}
