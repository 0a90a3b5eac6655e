"""Explain clicks on demand, with the model and the values that gave their scores."""

import numpy as np
import pandas as pd

from botsieve.clicks.features import features_of, with_context
from botsieve.clicks.log import load_log
from botsieve.clicks.sections import worded
from botsieve.clicks.wording import describe, direction, topic_of, within
from botsieve.errors import BotsieveError
from botsieve.models.cards import Model
from botsieve.models.clicks.predicting import unpacked
from botsieve.models.clicks.staleness import ScoringInputs
from botsieve.models.explanation import Explanation, Wording, explain
from botsieve.models.registry import load_model
from botsieve.workspace import Period, Snapshot, Workspace

_MOST_EXPLAINED = 50
_CHOSEN = "time BETWEEN $first AND $last AND click_id IN (SELECT click_id FROM chosen)"


def explain_clicks(workspace: Workspace, clicks: pd.DataFrame) -> Explanation:
    """The mean explanation of scored clicks, given by `click_id` and `time`.

    A long selection is stood for by clicks spread evenly over it, within its last scored month.
    """
    snapshot = workspace.read()
    scored = _among(snapshot, "click_flags", clicks)
    if len(scored) < len(clicks):
        scored = _among(snapshot, "click_scores", clicks)
    if scored.empty:
        raise BotsieveError("These clicks have not been scored yet. Score them on the Models page.")
    scored = scored[scored["month"] == scored["month"].max()]
    spread = np.linspace(0, len(scored) - 1, min(len(scored), _MOST_EXPLAINED))
    scored = scored.iloc[spread.round().astype(int)]
    model = load_model(workspace, scored["model_id"].iloc[0])
    return explain(model, _values(workspace, snapshot, model, scored), _wording(snapshot, model))


def _wording(snapshot: Snapshot, model: Model) -> Wording:
    spans = [span for table in ("clicks", "log_totals") if (span := snapshot.span(table))]
    length = max(span.end for span in spans) - min(span.start for span in spans)
    return Wording(
        lambda feature: worded(snapshot, topic_of(feature)),
        lambda *value: worded(snapshot, within(length, describe(*value))),
        model.card.typical,
        direction,
    )


def _among(snapshot: Snapshot, table: str, clicks: pd.DataFrame) -> pd.DataFrame:
    return snapshot.frame(
        f"""
        SELECT DISTINCT click_id, time, model_id, month_of(time) AS month FROM {table}
        WHERE {_CHOSEN} ORDER BY time, click_id
        """,
        **_bound(clicks),
    )


def _values(
    workspace: Workspace, snapshot: Snapshot, model: Model, scored: pd.DataFrame
) -> pd.DataFrame:
    kept = snapshot.frame(f"SELECT features FROM click_values WHERE {_CHOSEN}", **_bound(scored))
    if len(kept) == len(scored):
        return unpacked(kept["features"], model)
    workspace.require("explain unflagged click")
    inputs = ScoringInputs.stored(snapshot, scored["month"].iloc[0])
    period = with_context(Period(scored["time"].min(), scored["time"].max()))
    log = load_log(snapshot, period, inputs.last_import if inputs else None)
    [(_, features)] = features_of(log, log.rows_of(scored["click_id"]))
    return features


def _bound(clicks: pd.DataFrame) -> dict[str, object]:
    time = clicks["time"]
    return {"chosen": clicks[["click_id"]], "first": time.min(), "last": time.max()}
