"""A file as a table of named fields, with its own ways of writing dates and amounts."""

from collections.abc import Collection, Iterator, Mapping
from datetime import tzinfo
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.errors import BotsieveError
from botsieve.ingest.fields.column_names import SMALL_UNIT, Fields, name_key, says_utc
from botsieve.ingest.fields.currencies import currency_in_name, is_foreign
from botsieve.ingest.fields.numbers import (
    AMOUNT,
    DecimalMark,
    currencies_beside,
    currencies_in,
    find_decimal_mark,
    parse_amounts,
)
from botsieve.ingest.fields.rows import Rows, read_rows
from botsieve.ingest.fields.times import (
    DayOrder,
    find_day_order,
    needs_day_order,
    parse_times,
    time_zone,
    zone_in_name,
)
from botsieve.ingest.formats.batches import Batch
from botsieve.ingest.formats.detection import open_source
from botsieve.ingest.options import ImportOptions
from botsieve.ingest.vectors import (
    Column,
    map_distinct,
    only,
    whole,
)

TOTALS = ("total", "totalt", "sum", "summa", "grand total")
_NO_END = r"(?i)\b[29]999\b|^no end$"
_UTC = ZoneInfo("UTC")


class TableFile:
    """Whether 03/04 is in March, or 1,234 is near one, is settled once for the whole file."""

    def __init__(
        self,
        path: Path,
        fields: Fields,
        options: ImportOptions,
        zone: str,
        dates: Collection[str] = ("time",),
        currency: str | None = None,
    ) -> None:
        self._dates, self._currency = dates, currency
        self.fields = fields
        self.options = options
        self.zone = time_zone(options.zone or zone)
        mapped = {name_key(column) for column in options.mapping.values()} - {""}
        self.source = open_source(
            path,
            lambda name: fields.recognises(name) or name_key(name) in mapped,
            options.encoding,
            options.log_format,
        )
        self.kept: Mapping[str, str] = {}
        """The columns to keep beside the fields, by the names that they get."""
        self._decimal_marks: dict[str, DecimalMark | None] = {}

    @cached_property
    def first_cells(self) -> pa.Table:
        """The first rows, under the file's own column names."""
        batches = (batch.cells for batch in self.source.batches() if batch.cells.num_columns)
        cells = next(batches, pa.table({}))
        return cells.take(np.arange(min(len(cells), 100)))

    def rows(self, batch: Batch, fields: Fields | None = None) -> Rows:
        """With other `fields`, the same cells as the rows of another kind of table."""
        fields = fields or self.fields
        mapping = {
            field: column
            for field, column in self.options.mapping.items()
            if fields is self.fields or field in fields.aliases
        }
        columns = fields.match(batch.cells.column_names, mapping)
        return read_rows(self.source.path.name, batch, columns, fields.seldom_repeating)

    def check_columns(self, batch: Batch) -> None:
        """Stop, with the way to mend it, unless the batch has the fields that are needed."""
        names = batch.cells.column_names
        matched = self.fields.match(names, self.options.mapping)
        found = f"Its columns are: {', '.join(name[:40] for name in names[:40])}."
        for field, column in self.options.mapping.items():
            if column and field not in matched:
                raise BotsieveError(f"{self.source.path.name} has no column {column}. {found}")
        if missing := self.fields.missing(matched):
            wanted = ", nor for ".join(" or ".join(group[:3]) for group in missing)
            raise BotsieveError(
                f"{self.source.path.name} has no column for {wanted}. {found} "
                f"Rename the column, or map it to the field {missing[0][0]}.",
                option="mapping",
            )

    def times(self, rows: Rows, field: str, zone: tzinfo | None = None) -> Column:
        def day_order() -> DayOrder:
            if order := self.options.day_order or self._day_order:
                return order
            index = pc.index(needs_day_order(rows[field]), True).as_py()
            raise BotsieveError(
                f"In {self.source.path.name}, {rows[field][index]} on line "
                f"{rows.batch.lines[index]:,} can be read in more than one way, and the file's "
                "dates do not settle which. Give the day order: day-first, month-first or "
                "year-first.",
                option="day_order",
            )

        names = " ".join(rows.columns.get(name, "") for name in (field, "date"))
        named = _UTC if says_utc(names) else zone_in_name(names)
        usual = time_zone(self.options.zone or rows.batch.usual_zone or self.zone.key)
        return parse_times(rows[field], zone or named or usual, day_order)

    def amounts(self, rows: Rows, field: str) -> Column:
        """Stops at one in another currency."""
        self._refuse_other_currency(rows, field)
        return self._amounts(rows, field)

    def amounts_at_home(self, rows: Rows, field: str) -> Column:
        """Null for one in another currency, where the row is of use without it."""

        def foreign(*written: str | None) -> bool:
            currency = self._currency
            return any(currency and each and is_foreign(each, currency) for each in written)

        if field not in rows.columns or foreign(currency_in_name(rows.columns[field])):
            return pa.nulls(len(rows), AMOUNT)
        beside = map_distinct(rows.coded(field), lambda t: foreign(*currencies_in(t)), pa.bool_())
        apart = map_distinct(rows.coded("currency"), foreign, pa.bool_()).fill_null(False)
        return only(pc.invert(pc.or_(beside, apart)), self._amounts(rows, field))

    def _amounts(self, rows: Rows, field: str) -> Column:
        def decimal_mark(text: str) -> DecimalMark:
            if self.options.decimal_mark:
                return self.options.decimal_mark
            if field not in self._decimal_marks:
                self._decimal_marks[field] = find_decimal_mark(r[field] for r in self._reread())
            if self._decimal_marks[field] or "," not in text:
                return self._decimal_marks[field] or "point"
            line = rows.batch.lines[pc.index(rows[field], text).as_py()]
            raise BotsieveError(
                f"In {self.source.path.name}, the comma of {text} on line {line:,} may mark "
                "decimals or thousands, and no amount in the file shows which. "
                "Give the decimal mark: comma or point.",
                option="decimal_mark",
            )

        amounts = parse_amounts(rows.coded(field), decimal_mark)
        if unit := SMALL_UNIT.search(rows.columns.get(field, "").lower()):
            worth = Decimal("0.000001" if unit[1] == "micros" else "0.01")
            return pc.round(pc.multiply(amounts, worth), AMOUNT.scale).cast(AMOUNT)
        return amounts

    def _refuse_other_currency(self, rows: Rows, field: str) -> None:
        if not self._currency or field not in rows.columns:
            return
        written = [
            currency_in_name(rows.columns[field]),
            *sorted(currencies_beside(rows.coded(field))),
            *pc.unique(rows["currency"]).to_pylist(),
        ]
        for other in (each for each in written if each and is_foreign(each, self._currency)):
            raise BotsieveError(
                f"{self.source.path.name} has amounts in {other}, and this workspace bills in "
                f"{self._currency}. Convert them, or change the setting billing.currency."
            )

    @cached_property
    def _day_order(self) -> DayOrder | None:
        return find_day_order(
            pa.concat_arrays([rows[field] for field in self._dates]) for rows in self._reread()
        )

    def _reread(self) -> Iterator[Rows]:
        return map(self.rows, self.source.batches())


def read_table(
    path: Path,
    fields: Fields,
    options: ImportOptions | None = None,
    *,
    dates: Collection[str] = (),
    amounts: Collection[str] = (),
    currency: str | None = None,
    every_column: bool = False,
) -> pd.DataFrame:
    """Read a small table whole, in any format that imports take, or stop at its first fault.

    The frame is indexed by line and has every field, with None for an empty cell. Values are
    text, except for `dates` (datetime.date) and `amounts` (Decimal). A row of totals is left out.
    A date that stands for no end, such as 9999-12-31, is None. With `every_column`, a filled
    column that stands for no field is a fault.
    """
    file = TableFile(path, fields, options or ImportOptions(), "UTC", dates, currency)
    records: dict[str, list[object]] = {field: [] for field in fields.aliases}
    lines = []
    for batch in file.source.batches():
        file.check_columns(batch)
        for row in batch.unreadable:
            raise BotsieveError(f"{path.name}, line {row.line:,}: {row.cause}.")
        rows = file.rows(batch)
        if every_column:
            _refuse_unknown_columns(fields, rows)
        is_total = pc.is_in(pc.utf8_lower(whole(batch.cells[0])), pa.array(TOTALS))
        kept = pc.invert(
            pc.or_(is_total, pc.or_(*rows.blanks_and_headers(np.ones(len(rows), bool))))
        )
        lines += batch.lines[np.flatnonzero(kept)].tolist()
        for field in fields.aliases:
            values = texts = rows[field]
            if field in dates:
                texts = only(pc.invert(pc.match_substring_regex(texts, _NO_END)), texts)
                values = file.times(rows, field, _UTC).cast(pa.date32())
            elif field in amounts:
                values = file.amounts(rows, field)
            unread = pc.and_(kept, pc.and_(texts.is_valid(), values.is_null()))
            for index in np.flatnonzero(unread):
                raise BotsieveError(
                    f"{path.name}, line {batch.lines[index]:,}: {rows[field][index]} in the column "
                    f"{rows.columns[field]} is not {'a date' if field in dates else 'an amount'}."
                )
            records[field] += values.filter(kept).to_pylist()
    return pd.DataFrame(records, index=pd.Index(lines, name="line"), dtype=object)


def _refuse_unknown_columns(fields: Fields, rows: Rows) -> None:
    cells = rows.batch.cells
    for name in cells.column_names:
        known = name in rows.columns.values() or fields.recognises(name)
        if not known and pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells[name]), "")).as_py():
            raise BotsieveError(
                f"{rows.file_name} has a column that Botsieve does not know: {name}. Remove it, or "
                f"say which of these it is: {', '.join(fields.aliases)}.",
                option="mapping",
            )
