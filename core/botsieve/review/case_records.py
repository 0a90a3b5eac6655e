"""A case as the command line's JSON and the API give it."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated

import pandas as pd
import pyarrow as pa
from pydantic import AfterValidator, BaseModel

Instant = Annotated[datetime, AfterValidator(lambda time: time.replace(tzinfo=UTC))]


class CaseRecord(BaseModel):
    case_id: str
    title: str
    kind: str
    status: str
    causes: list[str]
    clicks: int
    amount: Decimal
    unpriced: int
    open_clicks: int
    open_amount: Decimal
    addresses: int
    stores: int
    model_score: float | None
    first_time: Instant
    last_time: Instant


def records_of(cases: pd.DataFrame) -> list[CaseRecord]:
    return [CaseRecord(**case) for case in pa.Table.from_pandas(cases).to_pylist()]
