"""A stretch of a log's visitors, each with its facts and the weight of what it shows."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, Self

import pandas as pd

from botsieve.behaviour.crowds import with_crowds
from botsieve.behaviour.facts import LINE_COLUMNS, Tables, visitor_facts
from botsieve.behaviour.signals import FEATURES
from botsieve.behaviour.weighing import plain_bots, signals_shown, weights
from botsieve.workspace import Period

MARGIN = timedelta(hours=1)
"""How far past a month's ends the log is read, so that no page is cut off from its images."""

_DOUBTFUL = 2.5

_IN_REACH = "time >= $start AND time < $end AND coalesce(import_id <= $last_import, true)"
_TELLING = "(method IS NOT NULL OR protocol IS NOT NULL OR referrer IS NOT NULL)"
ANY_TELLING_CLICK = f"""
    SELECT 1 FROM clicks WHERE time >= $start AND time < $end AND {_TELLING} LIMIT 1
"""
_TELLING_IMPORTS = f"""
    SELECT DISTINCT coalesce(import_id, 0) AS import_id FROM clicks
    WHERE {_IN_REACH} AND {_TELLING}
"""
_CLICKS_AND_REQUESTS = f"""
    WITH logged AS (SELECT {LINE_COLUMNS} FROM requests WHERE {_IN_REACH} AND url IS NOT NULL),
    clicked AS (
        SELECT *, 'page' AS request_type FROM clicks
        WHERE {_IN_REACH} AND coalesce(import_id, 0) IN ({_TELLING_IMPORTS})
    )
    FROM logged
    UNION ALL
    SELECT {LINE_COLUMNS} FROM clicked ANTI JOIN logged USING (time, ip, url)
"""


@dataclass(frozen=True)
class Visitors:
    """Both frames have a row for each `VISITOR`."""

    facts: pd.DataFrame
    weights: pd.DataFrame
    """A column for each signal, with what it adds to the visitor's log-odds."""
    labels: "pd.Series[bool]"
    """True for a plain bot and False where little speaks against a person. The rest are absent."""

    @classmethod
    def of(cls, tables: Tables, lines: str, **arguments: Any) -> Self:
        """`lines` is a query for the `LINE_COLUMNS` of at least one request."""
        facts = with_crowds(visitor_facts(tables, lines, **arguments))
        shown = signals_shown(facts)
        weighed = weights(facts, shown)[FEATURES]
        bots = pd.Series(plain_bots(facts, shown), facts.index)
        return cls(facts, weighed, bots[bots | (weighed.sum(axis="columns") < _DOUBTFUL)])


def telling_imports(tables: Tables, period: Period, last_import: int | None = None) -> list[int]:
    """The imports whose clicks say how they were asked for. Of other clicks nothing is judged."""
    found = tables.arrow(_TELLING_IMPORTS, last_import=last_import, **period.bounds)
    return found["import_id"].to_pylist()


@lru_cache(maxsize=2)
def visitors_of_clicks(
    tables: Tables, month: Period, last_import: int | None = None, until: datetime | None = None
) -> Visitors | None:
    """Those behind a month's clicks, by all that they asked for before `until`."""
    reach = month.widened(MARGIN, MARGIN)
    reach = Period(reach.start, min(reach.end, until or reach.end))
    if not telling_imports(tables, Period(month.start, min(month.end, reach.end)), last_import):
        return None
    return Visitors.of(tables, _CLICKS_AND_REQUESTS, last_import=last_import, **reach.bounds)
