"""How rows are written as CSV, Parquet or an Excel workbook."""

import codecs
import io
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from botsieve.errors import BotsieveError
from botsieve.exports.contents import Table

SHEET_ROWS = 1_048_575  # below the header
_EXCEL_CSV = ".excel.csv"
_CELL_CHARACTERS = 32_767
_WORKBOOK_CELLS = 100_000_000
_UTC = pa.timestamp("us", "UTC")
# Where lists are parted by semicolons, a spreadsheet begins a new cell after one.
_FORMULA = r"(^|;)(\s*[=+\-@\x{FF1D}\x{FF0B}\x{FF0D}\x{FF20}])"
_NUMBER = r"^-[0-9]+(\.[0-9]+)?$"


@dataclass(frozen=True)
class Caption:
    """What a file says about itself, where its format has room for that."""

    name: str
    about: str
    simulated: bool


def ending_of(file: Path) -> str:
    """The end of a file's name that sets its format."""
    return _EXCEL_CSV if file.name.lower().endswith(_EXCEL_CSV) else file.suffix.lower()


def _write_csv(table: Table, file: Path, caption: Caption, start: bytes = b"") -> None:
    if not table.exact:
        table = table.headed(_no_formulas(pa.array(table.schema.names)).to_pylist())
    schema = _with_zone(table.schema)
    plain = all(name.isidentifier() for name in schema.names)
    options = pyarrow.csv.WriteOptions(quoting_header="none" if plain else "needed")
    with file.open("wb") as sink:
        sink.write(start)
        with pyarrow.csv.CSVWriter(sink, schema, write_options=options) as writer:
            for batch in table.batches:
                columns = batch.cast(schema).columns
                safe = columns if table.exact else [_no_formulas(column) for column in columns]
                writer.write(pa.record_batch(safe, schema=schema))


def _write_csv_for_excel(table: Table, file: Path, caption: Caption) -> None:
    """Without the byte-order mark, Excel reads UTF-8 as the computer's own code page."""
    _write_csv(replace(table, exact=False), file, caption, codecs.BOM_UTF8)


def _no_formulas(column: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would run."""
    if column.type not in (pa.string(), pa.large_string()):
        return column
    if not pc.any(pc.match_substring_regex(column, _FORMULA)).as_py():
        return column
    marked = pc.replace_substring_regex(column, _FORMULA, r"\1'\2")
    return pc.if_else(pc.match_substring_regex(column, _NUMBER), column, marked)


def _write_parquet(table: Table, file: Path, caption: Caption) -> None:
    schema = _with_zone(table.schema).with_metadata({"botsieve": caption.about})
    with (
        file.open("wb") as sink,
        pyarrow.parquet.ParquetWriter(sink, schema, compression="zstd") as writer,
    ):
        for batch in table.batches:
            writer.write(batch.cast(schema))


def _with_zone(schema: pa.Schema) -> pa.Schema:
    return pa.schema(
        field.with_type(_UTC) if pa.types.is_timestamp(field.type) else field for field in schema
    )


def _write_workbook(table: Table, file: Path, caption: Caption) -> None:
    """A list that is too long for one sheet goes on in the next."""
    if table.rows * len(table.schema) > _WORKBOOK_CELLS:
        raise BotsieveError(
            f"{table.rows:,} rows of {len(table.schema)} columns are too many for a workbook. "
            "Export them as .csv or .parquet."
        )
    with _workbook(file) as book:
        book.set_properties({"title": caption.name, "comments": caption.about})
        styles = {
            datetime: book.add_format({"num_format": 'yyyy-mm-dd hh:mm:ss "UTC"'}),
            date: book.add_format({"num_format": "yyyy-mm-dd"}),
            Decimal: book.add_format({"num_format": "#,##0.00####"}),
            str: book.add_format({"num_format": "@"}),
        }
        sheet = _add_sheet(book, table, caption)
        line = 0
        for batch in table.batches:
            # Python objects are large, so only a few rows are turned into them at a time.
            for start in range(0, len(batch), 2_000):
                for row in zip(*map(_values, batch.slice(start, 2_000).columns), strict=True):
                    if line == SHEET_ROWS:
                        sheet, line = _add_sheet(book, table, caption), 0
                    line += 1
                    for place, value in enumerate(row):
                        _write_cell(sheet, line, place, value, styles.get(type(value)))


@contextmanager
def _workbook(file: Path) -> Iterator[Any]:
    """One that fails with the system's own error, and leaves nothing open to complain later."""
    options = {"constant_memory": True, "use_zip64": True, "tmpdir": file.parent}
    book = xlsxwriter.Workbook(packed := io.BytesIO(), options)
    try:
        yield book
        book.close()
    except FileCreateError as error:
        raise OSError(*error.args[0].args) from error
    finally:
        for sheet in book.worksheets():
            with suppress(OSError):
                sheet.row_data_fh.close()
    file.write_bytes(packed.getbuffer())


def _add_sheet(book: Any, table: Table, caption: Caption) -> Any:
    earlier = len(book.worksheets())
    number = f" {earlier + 1}" if table.rows > SHEET_ROWS else ""
    sheet = book.add_worksheet(caption.name + number + " (simulated)" * caption.simulated)
    heading = book.add_format({"bold": True, "bottom": 1})
    sheet.freeze_panes(1, 0)
    sheet.autofilter(
        0, 0, min(table.rows - earlier * SHEET_ROWS, SHEET_ROWS), len(table.schema) - 1
    )
    for place, field in enumerate(table.schema):
        sheet.write_string(0, place, field.name, heading)
        wide = pa.types.is_timestamp(field.type) or field.type == pa.string()
        sheet.set_column(place, place, max(len(field.name) + 4, 24 if wide else 12))
    return sheet


def _values(column: pa.Array) -> list[Any]:
    if column.type == pa.float32():  # by way of text, so that 0.1 does not become 0.100000001
        column = column.cast(pa.string()).cast(pa.float64())
    return list(column.to_pylist())


def _write_cell(sheet: Any, line: int, place: int, value: Any, style: Any) -> None:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return
    if not isinstance(value, str):
        sheet.write(line, place, value, style)
    elif len(value) > _CELL_CHARACTERS:
        raise BotsieveError(
            f"A text of {len(value):,} characters is too long for an Excel cell. "
            "Export the list as .csv or .parquet."
        )
    elif value.startswith("<r>") and value.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and copy it into the sheet unescaped.
        sheet.write_rich_string(line, place, value[0], value[1], value[2:], style)
    else:
        sheet.write_string(line, place, value, style)


WRITERS: dict[str, Callable[[Table, Path, Caption], None]] = {
    ".csv": _write_csv,
    ".xlsx": _write_workbook,
    ".parquet": _write_parquet,
    _EXCEL_CSV: _write_csv_for_excel,
}
