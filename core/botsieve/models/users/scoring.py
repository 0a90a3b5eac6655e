"""Score every user's week, and keep the scores with the values that gave them."""

import hashlib
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa

from botsieve.errors import BotsieveError
from botsieve.models.cards import Model
from botsieve.models.registry import active_card, load_model
from botsieve.models.users.explaining import top_reasons, typical_user
from botsieve.progress import Progress, silent
from botsieve.users.features import week_features
from botsieve.users.patterns import named_patterns
from botsieve.users.visits import Vocabulary
from botsieve.users.weeks import week_period, weeks_with_requests
from botsieve.workspace import Period, Snapshot, Workspace


def score_users(
    workspace: Workspace, month: str | None = None, *, progress: Progress = silent
) -> int:
    """Score the weeks that touch a month, and return how many user weeks that was.

    Without a month, score the weeks whose requests or active model have changed since they were
    last scored. The starter model is active until one has been trained.
    """
    with workspace.turn("score-users"):
        model = load_model(workspace, active_card(workspace, "users").model_id)
        snapshot = workspace.read()
        scope, zone = snapshot.period(month), snapshot.site.time_zone

        def in_scope(monday: date) -> bool:
            week = week_period(monday, zone)
            return week.start < scope.end and week.end > scope.start

        mondays = filter(in_scope, weeks_with_requests(snapshot))
        inputs = {_fingerprint(snapshot, monday, model): monday for monday in mondays}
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
            rows = _scored_week(snapshot, monday, model)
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
        features = week_features(cursor, week, Vocabulary.of_features(model.card.features))
    return pd.Series(model.score(features), index=features.index)


def _fingerprint(snapshot: Snapshot, monday: date, model: Model) -> str:
    """Names all that a week's scores are made from. Files of requests never change."""
    week = week_period(monday, snapshot.site.time_zone)
    files = [part.path for part in snapshot.parts("requests", week)]
    return hashlib.sha256(repr((model.card.model_id, week, files)).encode()).hexdigest()[:16]


def _scored_week(snapshot: Snapshot, monday: date, model: Model) -> pa.Table:
    week, card = week_period(monday, snapshot.site.time_zone), model.card
    with snapshot.cursor() as cursor:
        features = week_features(cursor, week, Vocabulary.of_features(card.features))
    score = model.score(features)
    flagged = score >= card.threshold
    suspects = features[flagged]
    scores = _whereabouts(snapshot, week).assign(
        period_start=monday,
        score=score,
        flagged=flagged,
        pattern=named_patterns(suspects),
        top_reason=top_reasons(model, suspects, typical_user(features[~flagged])),
        model_id=card.model_id,
    )
    values = features[card.features].to_numpy(np.float32).ravel()
    stored = pa.FixedSizeListArray.from_arrays(values, len(card.features))
    return pa.Table.from_pandas(scores).append_column("features", stored)


def _whereabouts(snapshot: Snapshot, week: Period) -> pd.DataFrame:
    """Each user's usual address, and a point of the trail that lies in its middle."""
    return snapshot.frame(
        """
        WITH week AS (
            SELECT user_id, ip, country,
                coalesce(lat, place_lat) AS lat, coalesce(lon, place_lon) AS lon
            FROM requests WHERE time >= $start AND time < $end
        ), users AS (
            SELECT user_id, count(*) AS requests, mode(ip) AS ip, mode(country) AS country,
                median(lat) AS middle_lat, median(lon) AS middle_lon
            FROM week GROUP BY user_id
        ), middles AS (
            SELECT user_id, arg_min({lat: lat, lon: lon},
                abs(lat - middle_lat) + abs(lon - middle_lon)) AS middle
            FROM week JOIN users USING (user_id) GROUP BY user_id
        )
        SELECT user_id, requests, ip, country, middle.lat AS lat, middle.lon AS lon
        FROM users JOIN middles USING (user_id) ORDER BY user_id
        """,
        **week.bounds,
    ).set_index("user_id")
