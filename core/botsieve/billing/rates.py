"""The table of dated rates: read it from a file, change it, and list it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from botsieve.billing.audit_details import enter_details
from botsieve.billing.previews.effect import Effect, trial
from botsieve.billing.previews.repricing import repriced
from botsieve.errors import BotsieveError
from botsieve.ingest.fields.column_names import Fields
from botsieve.ingest.fields.tables import read_table
from botsieve.ingest.options import ImportOptions
from botsieve.review.prices import with_amounts
from botsieve.wording import counted
from botsieve.workspace import Snapshot, Transaction, Workspace
from botsieve.workspace.billing_settings import BillingSettings
from botsieve.workspace.queries import Queries

RATE_FIELDS = Fields(
    {
        "store_id": "ftgid shop_id merchant_id advertiser_id store shop merchant store_name butik",
        "category_id": "category category_name kategori",
        "valid_from": "first_day from start start_date from_date effective_from effective_date "
        "date",
        "valid_to": "last_day to end end_date to_date valid_until until effective_to",
        "rate": "price cpc price_per_click cost_per_click rate_per_click amount klickpris",
        "currency": "valuta currency_code",
        "note": "notes comment comments description remark remarks",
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
_IN_ORDER = "FROM rates ORDER BY ALL NULLS FIRST"


@dataclass(frozen=True)
class Rate:
    store_id: str | None
    category_id: str | None
    valid_from: date
    valid_to: date | None
    rate: Decimal

    def text(self, currency: str) -> str:
        store = f"store {self.store_id}" if self.store_id else "all stores"
        category = f"category {self.category_id}" if self.category_id else "all categories"
        days = f"from {self.valid_from}" + f" to {self.valid_to}" * bool(self.valid_to)
        places = max(2, -int(self.rate.normalize().as_tuple().exponent))
        return f"{self.rate:.{places}f} {currency} for {store} and {category}, {days}"


@dataclass(frozen=True)
class RateChange:
    """Rates to put in the table and to take out of it. Hand it to `preview_rates`, then save it."""

    added: tuple[Rate, ...] = ()
    """Each takes the place of one with the same store, category and first day."""
    deleted: tuple[Rate, ...] = ()
    replace: bool = False
    """Whether all earlier rates go."""
    file_name: str = ""


def import_rates(
    workspace: Workspace, file: Path, options: ImportOptions | None = None, *, replace: bool = False
) -> str:
    """Add a file's rates, all or none, and say what was done."""
    return save_rates(workspace, read_rates(workspace, file, options, replace=replace))


def read_rates(
    workspace: Workspace, file: Path, options: ImportOptions | None = None, *, replace: bool = False
) -> RateChange:
    rows = read_table(
        file,
        RATE_FIELDS,
        options,
        dates=["valid_from", "valid_to"],
        amounts=["rate"],
        currency=_currency(workspace.read()),
        every_column=True,  # a store or a day that is not read would make the rate everybody's
    )
    return RateChange(
        _checked(rows.drop(columns=["note", "currency"]), file.name), (), replace, file.name
    )


def preview_rates(workspace: Workspace, rates: RateChange) -> Effect:
    """What saving would do to the bills. Changes nothing."""
    before, after, change = trial(workspace)
    details = _change_table(change, rates)
    remarks = [*_strangers(after)]
    if after.value("SELECT count(*) FROM live_closings"):
        remarks.append("Closed months keep the amounts that they were closed with.")
    return Effect(_currency(after), tuple(repriced(before, after)), tuple(remarks), tuple(details))


def save_rates(workspace: Workspace, rates: RateChange) -> str:
    """Say what was done. The audit trail also gets each rate that came or went."""
    workspace.require("import rates")
    effect = preview_rates(workspace, rates)
    with workspace.write("import rates") as change:
        details = _change_table(change, rates)
        done = " ".join([change.summary, *effect.sentences])
        enter_details(change, "import rates", done, details)
    return " ".join([done, *effect.remarks])


def stored_rates(store: Queries) -> list[Rate]:
    return [Rate(*row) for row in store.rows(_IN_ORDER)]


def list_rates(snapshot: Snapshot) -> pd.DataFrame:
    """Every rate, in the order of `stored_rates` and the columns that `import_rates` reads."""
    return snapshot.frame(_IN_ORDER)


def unpriced_clicks(snapshot: Snapshot, month: str) -> pd.DataFrame:
    """The month's clicks that have neither price nor rate, counted by store and category."""
    unpriced = "FROM clicks WHERE time >= $start AND time < $end AND price IS NULL"
    return snapshot.frame(
        f"""
        SELECT store_id, max(store_name) AS store_name, category_id, count(*) AS clicks
        FROM ({with_amounts(snapshot, unpriced)}) WHERE amount IS NULL
        GROUP BY ALL ORDER BY clicks DESC, store_id, category_id
        """,
        **snapshot.period(month).bounds,
    )


def _change_table(change: Transaction, rates: RateChange) -> list[str]:
    """Gives a sentence for each rate that came or went."""
    before, currency = stored_rates(change), _currency(change)
    if not set(rates.deleted) <= set(before):
        raise BotsieveError("That rate has been changed or deleted meanwhile. Look again.")
    dropped = change.value(
        """
        DELETE FROM rates WHERE $replace OR EXISTS (
            FROM given
            WHERE given.store_id IS NOT DISTINCT FROM rates.store_id
                AND given.category_id IS NOT DISTINCT FROM rates.category_id
                AND given.valid_from = rates.valid_from
        )
        """,
        given=_table((*rates.added, *rates.deleted)),
        replace=rates.replace,
    )
    change.execute("INSERT INTO rates BY NAME FROM given", given=_table(rates.added))
    change.summary = (
        f"Imported {counted(len(rates.added), 'rate')} from {rates.file_name}"
        + (f", in place of {dropped:,}." if dropped else ".")
        if rates.added
        else f"Deleted {counted(dropped, 'rate')}."
    )
    after = stored_rates(change)
    kept = set(before) & set(after)
    return [
        *(f"Out: {rate.text(currency)}." for rate in before if rate not in kept),
        *(f"In: {rate.text(currency)}." for rate in after if rate not in kept),
    ]


def _table(rates: Iterable[Rate]) -> pa.Table:
    return pa.Table.from_pylist([vars(rate) for rate in rates], _SCHEMA)


def _currency(store: Queries) -> str:
    return store.settings(BillingSettings).currency


def _checked(rows: pd.DataFrame, name: str) -> tuple[Rate, ...]:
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
    return tuple(Rate(**rate) for _, rate in rates.values())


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
