"""Where pandas needs help from Arrow: exact money, and membership in a large set of ids."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def exact_frame(rows: pa.Table) -> pd.DataFrame:
    """A frame in which money stays decimal, and whole numbers stay whole beside missing ones."""

    def exact(kind: pa.DataType) -> object:
        if pa.types.is_decimal(kind):
            return pd.ArrowDtype(kind)
        if pa.types.is_uint64(kind):
            return pd.UInt64Dtype()
        return pd.Int64Dtype() if pa.types.is_integer(kind) else None

    frame: pd.DataFrame = rows.to_pandas(types_mapper=exact)
    return frame


def among(texts: "pd.Series[str]", others: "pd.Series[str]") -> NDArray[np.bool_]:
    """As `Series.isin`, which for text takes a second for each hundred thousand `others`."""
    values, wanted = (pa.array(each, pa.large_string()) for each in (texts, others))
    return np.asarray(pc.is_in(values, wanted))
