"""Score every user's week, and keep the scores with the values that gave them."""

from collections.abc import Callable, Iterator, Mapping
from datetime import date

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection

from botsieve.errors import BotsieveError
from botsieve.models.cards import Model
from botsieve.models.registry import active_card, load_model
from botsieve.models.users.explaining import top_reasons, typical_user
from botsieve.models.users.judging import Groups, Judged, judge
from botsieve.models.users.staleness import scoring_inputs
from botsieve.progress import Progress, silent
from botsieve.users.batches import user_batches
from botsieve.users.measures.visits import Norms
from botsieve.users.patterns import named_patterns
from botsieve.users.weeks import mondays_in, mondays_of, week_period, weeks_with_requests
from botsieve.workspace import Period, Snapshot, Workspace
from botsieve.workspace.jobs import job

MOST_REASONS = 1000
"""A reason takes a millisecond, so only a batch's highest scores get theirs before it is asked."""

_SCORES = pa.schema(
    {
        "user_id": pa.string(),
        "period_start": pa.date32(),
        "score": pa.float32(),
        "flagged": pa.bool_(),
        "pattern": pa.string(),
        "top_reason": pa.string(),
        "model_id": pa.string(),
        "requests": pa.int32(),
        "ip": pa.string(),
        "country": pa.string(),
        "lat": pa.float64(),
        "lon": pa.float64(),
        "own_score": pa.float32(),
        "group_id": pa.string(),
        "stretch": pa.list_(pa.timestamp("us")),
        "allowance": pa.float32(),
    }
)


WeekScorer = Callable[[Snapshot, Model, date], Iterator[pa.Table]]
"""Gives `score_week`'s batches for a Monday of the snapshot's requests."""


def score_stored_week(snapshot: Snapshot, model: Model, monday: date) -> Iterator[pa.Table]:
    with snapshot.cursor() as cursor:
        yield from score_week(cursor, model, monday, snapshot.site.time_zone)


@job("score users")
def score_users(
    workspace: Workspace,
    month: str | None = None,
    *,
    scorer: WeekScorer = score_stored_week,
    progress: Progress = silent,
) -> int:
    """Score the weeks that touch a month, and return how many user weeks that was.

    Without a month, score the weeks whose requests, model or threshold have changed since they
    were last scored. The starter model is active until one has been trained.
    """
    workspace.require("score users")
    with workspace.turn("score-users"):
        model = load_model(workspace, active_card(workspace, "users").model_id)
        snapshot = workspace.read()
        first, last = mondays_of(month) if month else (date.min, date.max)

        def in_scope(monday: date) -> bool:
            return first <= monday <= last

        mondays = filter(in_scope, weeks_with_requests(snapshot))
        inputs = {scoring_inputs(snapshot, monday, model.card): monday for monday in mondays}
        if month and not inputs:
            raise BotsieveError(f"There are no requests in {month}. Import them first.")
        stored = snapshot.parts("user_scores")
        current = set() if month else {part.tag for part in stored} & set(inputs)
        outdated = [
            part
            for part in stored
            if part.tag not in current and (not part.first_time or in_scope(part.first_time.date()))
        ]
        stale = {tag: monday for tag, monday in inputs.items() if tag not in current}
        parts = []
        for done, (tag, monday) in enumerate(stale.items()):
            progress(done / len(stale), f"Scoring the week of {monday}")
            for rows in scorer(snapshot, model, monday):
                parts.append(workspace.stage("user_scores", f"{monday:%Y-%m}", rows, tag))
        scored = sum(part.rows for part in parts)
        if parts or outdated:
            with workspace.write("score users") as change:
                change.list_parts(parts, replacing=outdated)
                change.summary = f"Scored {scored:,} user weeks with {model.card.model_id}"
        return scored


def week_scores(snapshot: Snapshot, model: Model, week: Period) -> "pd.Series[float]":
    """Any model's score for each user of the week. Stores nothing."""
    with snapshot.cursor() as cursor:
        norms = Norms.of(cursor, week)
        groups = Groups.of_week(cursor, week, model, norms)
        judged = (judge(model, batch, week, norms, groups) for batch in user_batches(cursor, week))
        scores = [each.verdicts["score"].rename(None) for each in judged]
    return pd.concat(scores).sort_index()


def score_requests(
    model: Model,
    requests: pa.Table | pd.DataFrame,
    zone: str = "UTC",
    norms: Mapping[date, Norms] | None = None,
) -> pa.Table:
    """Rows as in `user_scores`, for a table with `user_id`, UTC `time` and other stored columns.

    It touches no workspace. Where the table holds only some of a log's users, give the whole
    log's `norms` for each Monday, and they score exactly as they would among the rest.
    Groups, though, are sought only among the table's users.
    """
    with duckdb.connect() as database:
        database.execute("SET TimeZone = 'UTC'")
        database.register("requests", requests)
        mondays = mondays_in(database, zone)
        if not mondays:
            raise BotsieveError("There are no requests to score.")
        return pa.concat_tables(
            rows
            for monday in mondays
            for rows in score_week(database, model, monday, zone, (norms or {}).get(monday))
        )


def score_week(
    cursor: DuckDBPyConnection,
    model: Model,
    monday: date,
    zone: str,
    norms: Norms | None = None,
    batches: int | None = None,
    groups: Groups | None = None,
) -> Iterator[pa.Table]:
    """Rows as in `user_scores` for one week of the cursor's `requests`, batch by batch."""
    week = week_period(monday, zone)
    norms = norms or Norms.of(cursor, week)
    groups = groups or Groups.of_week(cursor, week, model, norms)
    for batch in user_batches(cursor, week, batches):
        judged = judge(model, batch, week, norms, groups)
        yield _scored(model, judged, _whereabouts(batch).assign(period_start=monday))


def _scored(model: Model, judged: Judged, users: pd.DataFrame) -> pa.Table:
    card, features, verdicts = model.card, judged.features, judged.verdicts
    flagged = verdicts["score"] >= card.threshold
    # A group's members share one reason, which is worked out for the first of them.
    speaker = verdicts["group_id"].reset_index().groupby("group_id")["user_id"].transform("first")
    speaker = speaker.fillna(verdicts.index.to_series(index=speaker.index)).set_axis(verdicts.index)
    worded = verdicts["score"][flagged & (speaker == speaker.index)].nlargest(MOST_REASONS).index
    reasons = top_reasons(model, features.loc[worded], typical_user(features[~flagged]))
    scores = users.join(verdicts).assign(
        flagged=flagged,
        pattern=named_patterns(features[flagged]),
        top_reason=speaker.map(reasons),
        model_id=card.model_id,
    )
    values = model.inputs(features).to_numpy(np.float32).ravel()
    stored = pa.FixedSizeListArray.from_arrays(values, len(card.features))
    rows = pa.Table.from_pandas(scores.reset_index(), _SCORES)
    return rows.replace_schema_metadata().append_column("features", stored)


def _whereabouts(batch: pa.Table) -> pd.DataFrame:
    """Each user's usual address, and a point of the trail that lies in its middle.

    Ties are settled by value, so that the order of the rows does not matter.
    """
    whereabouts = """
        WITH addresses AS (
            SELECT user_id, ip, country, count(*) AS requests FROM batch GROUP BY ALL
        ), users AS (
            SELECT user_id, sum(requests)::BIGINT AS requests,
                arg_max(ip, (requests, ip)) AS ip,
                arg_max(country, (requests, ip, country)) AS country
            FROM addresses GROUP BY user_id
        ), points AS (
            SELECT user_id, coalesce(lat, place_lat) AS lat, coalesce(lon, place_lon) AS lon
            FROM batch
        ), medians AS (
            SELECT user_id, median(lat) AS middle_lat, median(lon) AS middle_lon
            FROM points GROUP BY user_id
        ), middles AS (
            SELECT user_id,
                min({off: abs(lat - middle_lat) + abs(lon - middle_lon), lat: lat, lon: lon})
                    AS middle
            FROM points JOIN medians USING (user_id) GROUP BY user_id
        )
        SELECT user_id, requests, ip, country, middle.lat AS lat, middle.lon AS lon
        FROM users JOIN middles USING (user_id) ORDER BY user_id
    """
    with duckdb.connect() as database:
        return database.register("batch", batch).execute(whereabouts).df().set_index("user_id")
