"""Local time in SQL, by the rules that Python has.

DuckDB brings a time-zone database of its own. Where the two differ in age, a click near midnight
would be in one month for a query and in another for its bill.
"""

from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_MINUTE_US = 60_000_000
_DAY_US = 1440 * _MINUTE_US
_END_US = 131 * 365 * _DAY_US  # from 1970 into 2100. Imports take no time outside that


@lru_cache
def wall_clock_sql(zone: str) -> str:
    """An expression for the zone's wall-clock time at the UTC timestamp `t`.

    Time is cut into equal slots with at most one change of offset each, so no row needs a search.
    """
    changes = _changes(zone)
    width = int(np.diff(changes).min(initial=_END_US))
    edges = np.arange(0, _END_US + 2 * width, width)
    next_change = np.append(changes, np.iinfo(np.int64).max)[changes.searchsorted(edges, "right")]
    slot = f"least(greatest(epoch_us(t), 0), {_END_US}) // {width} + 1"
    past_its_change = f"epoch_us(t) >= {_list(next_change)}[{slot}]"
    offset = f"{_list(_offsets(edges, zone))}[{slot} + ({past_its_change})::INTEGER]"
    return f"make_timestamp(epoch_us(t) + {offset})"


def _changes(zone: str) -> NDArray[np.int64]:
    """The instants at which the offset changes: first the days are found, and then the minutes."""
    days = np.arange(0, _END_US, _DAY_US)
    changing = days[:-1][np.diff(_offsets(days, zone)) != 0]
    minutes = np.add.outer(changing, np.arange(0, _DAY_US + 1, _MINUTE_US))
    return np.asarray(minutes[:, 1:][np.diff(_offsets(minutes, zone)) != 0])


def _offsets(instants: NDArray[np.int64], zone: str) -> NDArray[np.int64]:
    utc = pd.DatetimeIndex(instants.ravel().astype("datetime64[us]"), tz="UTC")
    wall = utc.tz_convert(zone).tz_localize(None).to_numpy().astype(np.int64)
    return wall.reshape(instants.shape) - instants


def _list(numbers: NDArray[np.int64]) -> str:
    """As one text, which DuckDB binds much faster than a list of as many constants."""
    return f"('{numbers.tolist()}'::BIGINT[])"
