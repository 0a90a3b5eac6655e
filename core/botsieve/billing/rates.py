"""The table of dated rates: read it from a file, and list it."""

from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from botsieve.errors import BotsieveError
from botsieve.ingest.fields.column_names import Fields
from botsieve.ingest.fields.tables import read_table
from botsieve.ingest.options import ImportOptions
from botsieve.review.prices import with_amounts
from botsieve.wording import counted
from botsieve.workspace import Snapshot, Workspace
from botsieve.workspace.billing_settings import BillingSettings

_FIELDS = Fields(
    {
        "store_id": "ftgid shop_id merchant_id advertiser_id store shop merchant store_name butik",
        "category_id": "category category_name kategori",
        "valid_from": "first_day from start start_date from_date effective_from effective_date "
        "date",
        "valid_to": "last_day to end end_date to_date valid_until until effective_to",
        "rate": "price cpc price_per_click cost_per_click rate_per_click amount klickpris",
        "currency": "valuta currency_code",
        "note": "notes comment comments description remark",
    },
    required=[("rate",), ("store_id", "category_id", "valid_from")],
)
_SCHEMA = pa.schema(
    {
        "store_id": pa.string(),
        "category_id": pa.string(),
        "valid_from": pa.date32(),
        "valid_to": pa.date32(),
        "rate": pa.decimal128(18, 6),
    }
)
_EARLIEST = date(1990, 1, 1)


def import_rates(
    workspace: Workspace, file: Path, options: ImportOptions | None = None, *, replace: bool = False
) -> str:
    """Add a file's rates, all or none, and say what was done.

    A rate takes the place of one with the same store, category and first day. With `replace`,
    all earlier rates go.
    """
    rows = read_table(
        file,
        _FIELDS,
        options,
        dates=["valid_from", "valid_to"],
        amounts=["rate"],
        currency=workspace.read().settings(BillingSettings).currency,
        every_column=True,  # a store or a day that is not read would make the rate everybody's
    )
    rates = _checked(rows.drop(columns="note"), file.name)
    with workspace.write("import rates") as change:
        dropped = change.value(
            """
            DELETE FROM rates WHERE $replace OR EXISTS (
                FROM given
                WHERE given.store_id IS NOT DISTINCT FROM rates.store_id
                    AND given.category_id IS NOT DISTINCT FROM rates.category_id
                    AND given.valid_from = rates.valid_from
            )
            """,
            given=rates,
            replace=replace,
        )
        change.execute("INSERT INTO rates BY NAME FROM given", given=rates)
        change.summary = f"Imported {counted(len(rates), 'rate')} from {file.name}" + (
            f", in place of {dropped:,}." if dropped else "."
        )
    return " ".join([change.summary, *_strangers(workspace.read())])


def list_rates(snapshot: Snapshot) -> pd.DataFrame:
    """Every rate, in the columns that `import_rates` reads."""
    return snapshot.frame("FROM rates ORDER BY ALL NULLS FIRST")


def unpriced_clicks(snapshot: Snapshot, month: str) -> pd.DataFrame:
    """The month's clicks that have neither price nor rate, counted by store and category."""
    unpriced = "FROM clicks WHERE time >= $start AND time < $end AND price IS NULL"
    return snapshot.frame(
        f"""
        SELECT store_id, max(store_name) AS store_name, category_id, count(*) AS clicks
        FROM ({with_amounts(unpriced)}) WHERE amount IS NULL
        GROUP BY ALL ORDER BY clicks DESC, store_id, category_id
        """,
        **snapshot.period(month).bounds,
    )


def _checked(rows: pd.DataFrame, name: str) -> pa.Table:
    if rows.empty:
        raise BotsieveError(f"{name} holds no rates.")
    rates: dict[tuple[object, ...], tuple[int, dict[str, Any]]] = {}
    for line, cells in zip(rows.index, rows.to_dict("records"), strict=True):
        rate = {str(field): None if cell in ("*", "All") else cell for field, cell in cells.items()}
        rate["valid_from"] = rate["valid_from"] or _EARLIEST
        key = (rate["store_id"], rate["category_id"], rate["valid_from"])
        first_line, first = rates.setdefault(key, (line, rate))
        fault = _fault(rate)
        if first != rate:
            fault = f"line {first_line} has another rate for the same store, category and first day"
        if fault:
            raise BotsieveError(f"{name}, line {line}: {fault}. No rate was changed.")
    return pa.Table.from_pylist([rate for _, rate in rates.values()], _SCHEMA)


def _fault(rate: dict[str, Any]) -> str | None:
    if rate["rate"] is None or rate["rate"] < 0:
        return "the rate must be an amount of zero or more"
    if rate["valid_to"] and rate["valid_to"] < rate["valid_from"]:
        return f"the rate ends on {rate['valid_to']}, before it begins on {rate['valid_from']}"
    return None


def _strangers(snapshot: Snapshot) -> list[str]:
    """Names in place of ids, and ids that have lost their zeros, would price nothing unnoticed."""
    remarks = []
    for target in ("store", "category") if snapshot.count("clicks") else ():
        unknown = snapshot.rows(
            f"""
            SELECT {target}_id FROM rates WHERE {target}_id IS NOT NULL
            EXCEPT SELECT {target}_id FROM clicks ORDER BY ALL
            """
        )
        if unknown:
            some = ", ".join(name for (name,) in unknown[:5]) + " and more" * (len(unknown) > 5)
            remarks.append(f"No click has the {target} id {some}.")
    return remarks
