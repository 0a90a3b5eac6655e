"""The thesis's 312 features as DuckDB window SQL: the baseline that the sweep is timed against."""

import numpy as np
from numpy.typing import NDArray

from botsieve.clicks.features import ORIGINS, SPANS_S, TARGETS
from botsieve.workspace import Snapshot


def window_features_in_sql(snapshot: Snapshot) -> NDArray[np.float32]:
    """One query for each origin, on the same integer keys that the sweep gets."""
    tables = [snapshot.arrow(_query(origin)) for origin in ORIGINS]
    return np.array([column.to_numpy() for table in tables for column in table.columns]).T


def _query(origin: str) -> str:
    columns = []
    for span_s in SPANS_S.values():
        half = f"INTERVAL {span_s // 2} SECONDS"
        frame = f"ORDER BY time RANGE BETWEEN {half} PRECEDING AND {half} FOLLOWING"
        window = f"OVER (PARTITION BY origin {frame})"
        columns.append(f"count(*) {window}")
        for target in TARGETS:
            count = f"count(*) OVER (PARTITION BY origin, {target} {frame})"
            same = f"CASE WHEN {target} IS NOT NULL THEN {count} END"
            columns += [same, f"{same} / count(*) {window}", f"count(DISTINCT {target}) {window}"]
    keys = ", ".join(
        f"CASE WHEN {column} IS NOT NULL THEN hash({column}) END AS {name}"
        for name, column in {"origin": origin, **{t: f"{t}_id" for t in TARGETS}}.items()
    )
    known = ", ".join(f"CASE WHEN origin IS NOT NULL THEN {c} END::FLOAT" for c in columns)
    return (
        f"SELECT {known} FROM (SELECT click_id, time, {keys} FROM clicks) ORDER BY time, click_id"
    )
