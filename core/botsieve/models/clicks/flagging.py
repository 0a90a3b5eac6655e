"""Run the causes over a month, and make its rows of `click_flags`."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pyarrow as pa

from botsieve.causes import model
from botsieve.causes.cause import NO_FLAGS, Cause, Traffic
from botsieve.causes.registry import CAUSES
from botsieve.models.cards import ModelCard
from botsieve.workspace import Period, Snapshot


def traffic_of(
    snapshot: Snapshot, month: str, card: ModelCard, scores: pa.Table | None = None
) -> Traffic:
    """The month as the causes see it while this model is in use."""
    return Traffic(snapshot, month, card.labels != "declared", card.threshold, scores)


def found_before_scoring(traffic: Traffic) -> pd.DataFrame:
    """What rules and spikes find in the month, whatever the model's scores."""
    causes = [cause for cause in CAUSES.values() if not cause.after_scoring]
    with ThreadPoolExecutor(1) as thread:
        by_rules = thread.submit(_found, traffic, [each for each in causes if each.is_rule])
        by_others = _found(traffic, [each for each in causes if not each.is_rule])
    return pd.concat([by_rules.result(), by_others])


def found_after_scoring(
    snapshot: Snapshot, month: str, card: ModelCard, scores: pa.Table
) -> pd.DataFrame:
    causes = [cause for cause in CAUSES.values() if cause.after_scoring]
    return _found(traffic_of(snapshot, month, card, scores), causes)


def _found(traffic: Traffic, causes: Iterable[Cause]) -> pd.DataFrame:
    return pa.concat_tables([NO_FLAGS, *(cause.flags(traffic) for cause in causes)]).to_pandas()


def flags_of(
    snapshot: Snapshot, month: Period, scores: pa.Table, found: pd.DataFrame, threshold: float
) -> pa.Table:
    copied = sorted(snapshot.columns("click_flags").keys() & snapshot.columns("clicks"))
    return snapshot.arrow(
        f"""
        WITH causes AS MATERIALIZED (
            SELECT click_id, $model AS cause FROM scores WHERE score >= $threshold
            UNION ALL BY NAME
            FROM found
        ),
        scored AS MATERIALIZED (FROM scores SEMI JOIN causes USING (click_id)),
        suspects AS MATERIALIZED (
            SELECT {", ".join(copied)} FROM clicks SEMI JOIN causes USING (click_id)
            WHERE time >= $start AND time < $end
        )
        FROM causes JOIN scored USING (click_id) JOIN suspects USING (click_id, time)
        ORDER BY time, click_id, cause
        """,
        scores=scores,
        found=found.astype("string"),
        model=model.CAUSE.name,
        threshold=threshold,
        **month.bounds,
    )
