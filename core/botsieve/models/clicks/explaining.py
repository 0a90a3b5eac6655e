"""Explain clicks on demand, with the model and the values that gave their scores."""

import numpy as np
import pandas as pd

from botsieve.clicks.features import features_of, with_context
from botsieve.clicks.log import load_log
from botsieve.clicks.wording import describe, topic_of
from botsieve.errors import BotsieveError
from botsieve.models.clicks.scoring import last_import_scored
from botsieve.models.explanation import Explanation, explain
from botsieve.models.registry import load_model
from botsieve.workspace import Period, Workspace

_MOST_EXPLAINED = 50


def explain_clicks(workspace: Workspace, clicks: pd.DataFrame) -> Explanation:
    """The mean explanation of scored clicks, given by `click_id` and `time`.

    A long selection is stood for by clicks spread evenly over it, within its last scored month.
    """
    snapshot = workspace.read()
    scored = snapshot.frame(
        """
        SELECT click_id, time, model_id, month_of(time) AS month FROM click_scores
        WHERE time BETWEEN $first AND $last AND click_id IN (SELECT click_id FROM chosen)
        QUALIFY month = max(month) OVER ()
        ORDER BY time, click_id
        """,
        chosen=clicks[["click_id"]],
        first=clicks["time"].min(),
        last=clicks["time"].max(),
    )
    if scored.empty:
        raise BotsieveError("These clicks have not been scored yet. Score them on the Models page.")
    spread = np.linspace(0, len(scored) - 1, min(len(scored), _MOST_EXPLAINED))
    scored = scored.iloc[spread.round().astype(int)]
    first, last = scored.iloc[0], scored.iloc[-1]
    log = load_log(
        snapshot,
        with_context(Period(first["time"], last["time"])),
        last_import_scored(snapshot, first["month"]),
    )
    [(_, features)] = features_of(log, log.rows_of(scored["click_id"]))
    return explain(load_model(workspace, first["model_id"]), features, topic_of, describe)
