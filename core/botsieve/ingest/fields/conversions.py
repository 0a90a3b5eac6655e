"""What a click table itself says of the orders that its clicks led to."""

import pyarrow as pa
import pyarrow.compute as pc

from botsieve.columns import values
from botsieve.ingest.fields.rows import Rows
from botsieve.ingest.fields.tables import TableFile
from botsieve.ingest.vectors import Column, map_distinct, only

LOSSES = {
    "converted": "conversion, neither yes nor no",
    "converted_at": "order's time",
    "order_value": "order value, in another currency or no amount",
}
"""As `StoredColumn.loss`."""


def read_conversions(file: TableFile, rows: Rows) -> dict[str, Column]:
    """Where no column says yes or no, an order's time or a value above zero is a yes."""
    said = map_distinct(rows.coded("converted"), values.flag, pa.bool_())
    time = pa.nulls(len(rows), pa.timestamp("us"))
    if "converted_at" in rows.columns:
        time = file.times(rows, "converted_at").cast(time.type)
    value = file.amounts_at_home(rows, "order_value")
    above_zero = map_distinct(rows.coded("order_value"), _above_zero, pa.bool_()).fill_null(False)
    implied = only(pc.invert(rows.is_filled("converted")), pc.or_(time.is_valid(), above_zero))
    return {"converted": pc.coalesce(said, implied), "converted_at": time, "order_value": value}


def _above_zero(amount: str) -> bool:
    """In whatever currency and spelling."""
    return amount[0] not in "-−" and any(digit in amount for digit in "123456789")
