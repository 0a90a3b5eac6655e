"""Score the users of a file of requests as an import would have them scored, and store nothing."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import pyarrow as pa

from botsieve.ingest.load import ImportOptions, read_files
from botsieve.models.cards import Model
from botsieve.models.file_scoring import ScoredFiles, chosen_model, require_rows
from botsieve.models.users.scoring import score_requests
from botsieve.users.measures.visits import Norms
from botsieve.users.weeks import week_period
from botsieve.workspace import Snapshot, Workspace
from botsieve.workspace.overlay import OverlaySnapshot


def score_request_files(
    workspace: Workspace,
    paths: Sequence[str | Path],
    options: ImportOptions | None = None,
    *,
    model_id: str | None = None,
) -> ScoredFiles:
    """`user_id`, `period_start`, `score` and `verdict` for each user and week in the files.

    A week takes in the user's stored requests, and a request that is stored already counts once.
    """
    model = chosen_model(workspace, "users", model_id)
    reading = read_files(workspace, "requests", paths, options or ImportOptions())
    require_rows(reading)
    stored = workspace.read()
    overlay = OverlaySnapshot(stored, "requests", "request_id, time", reading.rows)
    weeks = stored.rows(
        """
        SELECT date_trunc('week', local(time))::DATE AS monday, list(DISTINCT user_id)
        FROM given GROUP BY monday
        """,
        given=reading.rows.select(["user_id", "time"]),
    )
    scores = stored.arrow(
        """
        SELECT user_id, period_start, score::FLOAT AS score, if(flagged, 'spam', 'ham') AS verdict
        FROM scored ORDER BY period_start, user_id
        """,
        scored=pa.concat_tables(_scored_week(overlay, model, *week) for week in weeks),
    )
    return ScoredFiles(model.card, reading, scores)


def _scored_week(snapshot: Snapshot, model: Model, monday: date, user_ids: list[str]) -> pa.Table:
    """Only these users are scored, but against what is usual among all."""
    zone = snapshot.site.time_zone
    week = week_period(monday, zone)
    with snapshot.cursor() as cursor:
        norms = Norms.of(cursor, week)
    requests = snapshot.arrow(
        "FROM requests SEMI JOIN users USING (user_id) WHERE time >= $start AND time < $end",
        users=pa.table({"user_id": user_ids}),
        **week.bounds,
    )
    scores = score_requests(model, requests, zone, {monday: norms})
    return scores.select(["user_id", "period_start", "score", "flagged"])
