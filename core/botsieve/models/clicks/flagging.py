"""What puts a click in the queue: its score, a rule or a spike."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pyarrow as pa

from botsieve.causes.rules import rule_flags
from botsieve.causes.spikes import spike_flags
from botsieve.models.cards import ModelCard
from botsieve.workspace import Period, Snapshot


def suspicions(snapshot: Snapshot, month: str, card: ModelCard) -> pd.DataFrame:
    """What rules and spikes find in the month, whatever the model's scores."""
    agents = card.labels != "declared"
    with ThreadPoolExecutor(1) as thread:
        rules = thread.submit(rule_flags, snapshot, month, agents=agents)
        spikes = spike_flags(snapshot, month, agents=agents)
    return pd.concat([rules.result(), spikes])


def flags_of(
    snapshot: Snapshot, month: Period, scores: pa.Table, found: pd.DataFrame, threshold: float
) -> pa.Table:
    copied = sorted(snapshot.columns("click_flags").keys() & snapshot.columns("clicks"))
    return snapshot.arrow(
        f"""
        WITH causes AS MATERIALIZED (
            SELECT click_id, 'model' AS cause FROM scores WHERE score >= $threshold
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
        found=found[["click_id", "cause", "finding_id", "evidence"]].astype("string"),
        threshold=threshold,
        **month.bounds,
    )
