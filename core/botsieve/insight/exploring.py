"""Any filter's clicks, split by day, hour, country and any other column, in one pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from botsieve.causes.registry import causes_in
from botsieve.filters.columns import Column, column_named, columns_of
from botsieve.filters.terms import Filter
from botsieve.orders.conversions import COUNTED, Conversions, has_orders
from botsieve.review.cases import Stake
from botsieve.review.frames import exact_frame
from botsieve.review.prices import rounded
from botsieve.review.queue import STATUSES
from botsieve.review.selection import selected
from botsieve.workspace import Period, Snapshot
from botsieve.workspace.period import QUARTER_HOUR

MOST_VALUES = 100

_NOT_WORTH_LISTING = {"click_id", "time", "score", "order_value", "expected_orders"}
_CONFIRMED = "state IN ('confirmed', 'removed')"
_COUNTS = {
    "clicks": "count(*)",
    "flagged": "count(cause)",
    "confirmed": f"count(*) FILTER ({_CONFIRMED})",
    "spam": f"count(*) FILTER ({_CONFIRMED} OR state = 'open')",
    "unpriced": "count(*) - count(amount)",
    "orders": "sum(orders)::BIGINT",
}
_AMOUNTS = {
    "amount": "coalesce(sum(amount), 0)",
    "confirmed_amount": f"coalesce(sum(amount) FILTER ({_CONFIRMED}), 0)",
}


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
    rows = selected(snapshot, period, where, {"state", "amount", "orders", *columns})
    keys = [QUARTER_HOUR, "country", *(column.sql for column in chosen)]
    names = [f"key_{number}" for number in range(len(keys))]
    splits = snapshot.arrow(
        f"""
        WITH keyed AS (
            SELECT {", ".join(f"{key} AS {name}" for key, name in zip(keys, names, strict=True))},
                cause, state, amount, orders, expected_orders
            FROM ({rows.sql})
        ),
        splits AS (
            SELECT list_position([{", ".join(f"grouping({name})" for name in names)}], 0) AS split,
                key_0 AS quarter,
                coalesce({", ".join(f"{name}::VARCHAR" for name in names[1:])}) AS value,
                {", ".join(f"{sql} AS {name}" for name, sql in (_COUNTS | _AMOUNTS).items())},
                {COUNTED}
            FROM keyed GROUP BY GROUPING SETS ({", ".join(names)})
        )
        FROM splits
        QUALIFY split <= 2
            OR row_number() OVER (PARTITION BY split ORDER BY clicks DESC, value) <= {MOST_VALUES}
        """,
        **rows.arguments,
    )

    def split(
        number: int, key: str, order: str = "clicks DESC, 1", of: str = "value"
    ) -> pd.DataFrame:
        counts = [f"sum({name})::BIGINT AS {name}" for name in (*_COUNTS, "counted_orders")]
        sums = ", ".join([*counts, *(f"sum({name}) AS {name}" for name in (*_AMOUNTS, "expected"))])
        query = f"""
            WITH own AS (SELECT * REPLACE ({of} AS value) FROM splits WHERE split = $number)
            SELECT *, clicks - spam AS ham FROM (SELECT {key}, {sums} FROM own GROUP BY 1)
            ORDER BY {order}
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
            "{:.0%} to {:.0%}".format(*some.interval) if some.expected >= 1 else "" for some in each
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
