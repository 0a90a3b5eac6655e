"""Lists come a page at a time, and their times say that they are UTC."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

import pandas as pd
import pyarrow as pa
from fastapi import Depends, Query
from pydantic import BaseModel

from botsieve.review.case_records import Instant as Instant

Item = TypeVar("Item")


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    total: int
    next_offset: int | None


@dataclass(frozen=True)
class _Window:
    offset: Annotated[int, Query(ge=0, le=10**12)] = 0
    limit: Annotated[int, Query(ge=1, le=10_000)] = 100

    def of(self, everything: Sequence[Any] | pd.DataFrame) -> Page[Any]:
        return self.holding(everything[self.offset : self.offset + self.limit], len(everything))

    def holding(self, items: Sequence[Any] | pd.DataFrame, total: int) -> Page[Any]:
        """Where only the window's own items were fetched."""
        if isinstance(items, pd.DataFrame):
            items = pa.Table.from_pandas(items).to_pylist()  # every missing value becomes None
        end = self.offset + self.limit
        return Page(items=list(items), total=total, next_offset=end if end < total else None)


Window = Annotated[_Window, Depends()]
