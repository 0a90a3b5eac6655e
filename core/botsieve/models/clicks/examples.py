"""Labelled clicks with their features, thinned to what fits in memory."""

from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa

from botsieve.behaviour.facts import VISITOR
from botsieve.behaviour.visitors import visitors_of_clicks
from botsieve.clicks.features import features_of, with_context
from botsieve.clicks.log import load_log
from botsieve.models.cards import LabelOrigin
from botsieve.models.examples import Examples, TooFewLabels
from botsieve.progress import Progress, silent
from botsieve.workspace import Period, Snapshot

MOST_OF_A_CLASS = 120_000

_LABELS = {
    # One who names no crawler is not thereby a person. The visit tells, or else the network.
    "declared": f"""
        SELECT click_id, time, ip, CASE
            WHEN crawler IS NOT NULL THEN true
            WHEN visitor IS NOT NULL THEN is_bot
            WHEN hosting IS NOT true THEN false
        END AS label
        FROM clicks LEFT JOIN visitors
            ON visitor = {VISITOR} AND time >= month_start AND time < month_end
        """,
    # A person's decision outranks an imported label. Standing and automatic ones are no labels.
    # In a closed month, a scored click that nothing flagged and nobody removed is ham.
    "stored": """
        WITH billed_unquestioned AS (
            SELECT click_id, false AS label
            FROM closed_clicks SEMI JOIN live_closings USING (closing_id)
            WHERE status = 'billable' AND score IS NOT NULL AND NOT flagged
        )
        SELECT click_id, clicks.time, ip,
            coalesce(verdict = 'spam', clicks.label = 1, billed_unquestioned.label) AS label
        FROM clicks
        LEFT JOIN (FROM click_verdicts WHERE method = 'analyst') USING (click_id)
        LEFT JOIN billed_unquestioned USING (click_id)
        """,
}


def click_examples(
    snapshot: Snapshot,
    period: Period,
    labels: LabelOrigin = "stored",
    *,
    most_of_a_class: int | None = MOST_OF_A_CLASS,
    sees_until: datetime | None = None,
    progress: Progress = silent,
) -> Examples:
    """The period's labelled clicks. Their features see nothing from `sees_until` on.

    A class with more rows than `most_of_a_class` is thinned, and the rows kept are weighted up.
    """
    chosen = _choose(snapshot, period, labels, most_of_a_class)
    if chosen.empty:
        raise TooFewLabels(
            "No click in that period has a label. Import a reviewed month, decide some cases, "
            "or learn from the crawlers that name themselves."
        )
    values, done = np.empty(0, np.float32), 0
    place = pd.Index(chosen["click_id"])
    for month, clicks in chosen.groupby("month"):
        progress(done / len(chosen), f"Describing the clicks of {month}")
        context = with_context(snapshot.period(str(month)))
        log = load_log(snapshot, context, until=sees_until)
        for rows, features in features_of(log, log.rows_of(clicks["click_id"]), fleeting=True):
            if not values.size:
                values = np.empty((len(chosen), features.shape[1]), np.float32)
            values[place.get_indexer(log.click_id.take(rows).to_pandas())] = features.to_numpy()
        done += len(clicks)
    return Examples(pd.DataFrame(values, columns=features.columns, copy=False), chosen)


def labelled_hours(snapshot: Snapshot, period: Period, labels: LabelOrigin) -> list[datetime]:
    """The start of each hour of the period that has a labelled click."""
    hours = snapshot.rows(
        f"""
        SELECT DISTINCT date_trunc('hour', time) FROM ({_LABELS[labels]})
        WHERE time >= $start AND time < $end AND label IS NOT NULL
        """,
        visitors=_plain_visitors(snapshot, period, labels),
        **period.bounds,
    )
    return [hour for (hour,) in hours]


def _choose(
    snapshot: Snapshot, period: Period, labels: LabelOrigin, most: int | None
) -> pd.DataFrame:
    """Busy sources are thinned most: their clicks are much alike."""
    return snapshot.frame(
        f"""
        WITH labelled AS (
            FROM ({_LABELS[labels]}) WHERE time >= $start AND time < $end AND label IS NOT NULL
        ),
        sources AS (SELECT label, ip, count(*) AS clicks FROM labelled GROUP BY ALL),
        chances AS (
            SELECT label, ip, CASE
                WHEN sum(clicks) OVER class > $most
                THEN least(1, $most * clicks ** -0.25 / sum(clicks ** 0.75) OVER class)
                ELSE 1 END AS chance
            FROM sources WINDOW class AS (PARTITION BY label)
        )
        SELECT click_id, time, month_of(time) AS month, ip AS source, label, 1 / chance AS weight
        FROM labelled JOIN chances USING (label, ip)
        WHERE hash(click_id) % 1000003 < chance * 1000003
        ORDER BY time, click_id
        """,
        most=most,
        visitors=_plain_visitors(snapshot, period, labels),
        **period.bounds,
    )


def _plain_visitors(snapshot: Snapshot, period: Period, labels: LabelOrigin) -> pa.Table:
    """For stand-in labels: each month's visitors, and whether their visits show a bot."""
    instant = pa.timestamp("us")
    columns = {"visitor": pa.uint64(), "is_bot": pa.bool_()}
    schema = pa.schema(columns | {"month_start": instant, "month_end": instant})
    tables = [schema.empty_table()]
    for month in map(snapshot.period, snapshot.months("clicks") if labels == "declared" else ()):
        overlaps = month.start < period.end and month.end > period.start
        if overlaps and (known := visitors_of_clicks(snapshot, month, None, period.end)):
            rows = known.labels.rename("is_bot").reindex(known.facts.index).reset_index()
            rows = rows.assign(month_start=month.start, month_end=month.end)
            tables.append(pa.Table.from_pandas(rows, schema))
    return pa.concat_tables(tables)
