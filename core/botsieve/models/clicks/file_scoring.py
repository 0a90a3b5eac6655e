"""Score a file's clicks as an import would have them scored, and store nothing."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa

from botsieve.clicks.features import features_of, with_context
from botsieve.clicks.log import load_log
from botsieve.ingest.load import ImportOptions, read_files
from botsieve.models.cards import Model
from botsieve.models.file_scoring import ScoredFiles, chosen_model, require_rows
from botsieve.workspace import Period, Snapshot, Workspace
from botsieve.workspace.overlay import OverlaySnapshot


def score_click_files(
    workspace: Workspace,
    paths: Sequence[str | Path],
    options: ImportOptions | None = None,
    *,
    model_id: str | None = None,
) -> ScoredFiles:
    """Each click's `click_id`, `time`, `ip`, `score` and `verdict`, in order of time.

    The windows take in the stored clicks and requests. A row that is stored already counts once.
    """
    model = chosen_model(workspace, "clicks", model_id)
    reading = read_files(workspace, "clicks", paths, options or ImportOptions())
    require_rows(reading)
    stored, given = workspace.read(), reading.rows.select(["click_id", "time", "ip"])
    overlay = OverlaySnapshot(stored, "clicks", "click_id, time", reading.rows)
    if reading.evidence is not None:
        overlay = OverlaySnapshot(overlay, "requests", "request_id, time", reading.evidence)
    scores = stored.arrow(
        """
        SELECT *, if(score >= $threshold, 'spam', 'ham') AS verdict
        FROM given JOIN scored USING (click_id, time) ORDER BY time, click_id
        """,
        given=given,
        scored=pa.concat_tables(_scored_blocks(overlay, model, given)),
        threshold=model.card.threshold,
    )
    return ScoredFiles(model.card, reading, scores)


def _scored_blocks(snapshot: Snapshot, model: Model, clicks: pa.Table) -> Iterator[pa.Table]:
    """A month at a time, so that a stray old click does not bring the years between into memory."""
    months = snapshot.rows(
        "SELECT min(time), max(time) FROM given GROUP BY month_of(time)", given=clicks
    )
    for first, last in months:
        period = Period(first, last + timedelta(microseconds=1))
        log = load_log(snapshot, with_context(period))
        rows = np.intersect1d(log.rows_in(period), log.rows_of(clicks["click_id"].to_pandas()))
        for block, features in features_of(log, rows, needed=model.card.features):
            score = model.score(features).astype(np.float32)
            yield log.clicks(block).append_column("score", [score])
