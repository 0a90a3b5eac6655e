"""A model's scores for a stretch of clicks. This machine and a cluster's workers run the same."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Protocol, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from botsieve.causes.rotating_subnet import DOUBTFUL_SCORE
from botsieve.clicks.features import features_of, with_context
from botsieve.clicks.log import ClickSource, Rows, load_log
from botsieve.models.cards import Model
from botsieve.progress import Progress, silent
from botsieve.workspace import Period

Suspects = Callable[[], "pd.Series[str]"]
"""Gives the ids of the clicks that are flagged whatever their score. It may have to wait."""

_MOST_KEPT_OF_A_BLOCK = 10_000


@dataclass(frozen=True)
class Prediction:
    scores: pa.Table
    """`click_id`, `time` and `score` of every click, in order of time."""
    values: pa.Table
    """`click_id`, `time` and `features` of clicks that may be flagged, to explain them at once."""

    @classmethod
    def joined(cls, parts: "list[Prediction]") -> Self:
        clicks = {"click_id": pa.string(), "time": pa.timestamp("us")}
        scores = pa.schema(clicks | {"score": pa.float32()}).empty_table()
        values = pa.schema(clicks | {"features": pa.binary()}).empty_table()
        return cls(
            pa.concat_tables([scores, *(part.scores.cast(scores.schema) for part in parts)]),
            pa.concat_tables([values, *(part.values.cast(values.schema) for part in parts)]),
        )


class Predict(Protocol):
    def __call__(
        self,
        source: ClickSource,
        model: Model,
        period: Period,
        suspects: Suspects,
        progress: Progress,
    ) -> Prediction: ...


def predict(
    source: ClickSource,
    model: Model,
    period: Period,
    suspects: Suspects,
    progress: Progress = silent,
    *,
    all_values: bool = False,
) -> Prediction:
    """Of very many flagged clicks only some keep their values. So do the doubtful ones, which a
    rotating subnet may yet flag. With `all_values`, exactly the flagged ones keep them.
    """
    log = load_log(source, with_context(period))
    rows, suspect_rows = log.rows_in(period), cache(lambda: log.rows_of(suspects()))
    parts = []
    for block, features in features_of(log, rows, fleeting=True, needed=model.card.features):
        score = model.score(features).astype(np.float32)
        flagged = (score >= model.card.threshold) | np.isin(block, suspect_rows())
        doubtful = (score >= model.card.threshold * DOUBTFUL_SCORE) & ~flagged
        kept = (
            np.flatnonzero(flagged) if all_values else np.union1d(*map(_few, (flagged, doubtful)))
        )
        values = model.inputs(features.iloc[kept]).to_numpy("<f4")
        packed = pa.array([line.tobytes() for line in values], pa.binary())
        parts.append(
            Prediction(
                log.clicks(block).append_column("score", [score]),
                log.clicks(block[kept]).append_column("features", [packed]),
            )
        )
        progress((block[-1] - rows[0]) / len(rows), "Scoring clicks")
    return Prediction.joined(parts)


def _few(chosen: NDArray[np.bool_]) -> Rows:
    places = np.flatnonzero(chosen)
    return places[:: len(places) // _MOST_KEPT_OF_A_BLOCK + 1]


def unpacked(features: "pd.Series[bytes]", model: Model) -> pd.DataFrame:
    return model.stored_inputs([np.frombuffer(packed, "<f4") for packed in features])
