"""Why a user's week scored as it did, from the model and the values that gave the score."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import cache

import pandas as pd
import pyarrow as pa

from botsieve.errors import NotFound
from botsieve.models.aanet.views import VIEWS
from botsieve.models.cards import Model
from botsieve.models.explanation import Explanation, Reason, Wording, explain
from botsieve.models.quality.metrics import Floats
from botsieve.models.registry import load_model
from botsieve.models.users.sentences import describe, direction, topic_of
from botsieve.workspace import Workspace

# Most visitors make a request or two, and have no pace or trail to compare with.
FEWEST_REQUESTS_OF_A_PEER = 5
_MOST_PEERS = 5000
_PICKED = "This is the oddest stretch of the week, and a busy person has many in which to look odd"


def explain_user(workspace: Workspace, user_id: str, period_start: date) -> Explanation:
    """The reasons for a scored week, each beside what is typical of that week's other users.

    Where the score is that of their group or of a stretch, so are the reasons.
    """
    snapshot = workspace.read()
    own = snapshot.arrow(
        """
        SELECT model_id, features, allowance FROM user_scores
        WHERE period_start = $week AND user_id = $user
        """,
        week=period_start,
        user=snapshot.as_stored(user_id),
    )
    if not len(own):
        raise NotFound(
            f"The user {user_id!r} has no score for the week of {period_start:%Y-%m-%d}. "
            "Check the id, name the week by its Monday, and see that the users have been scored."
        )
    peers = snapshot.arrow(
        """
        SELECT features FROM user_scores
        WHERE period_start = $week AND NOT flagged AND requests >= $fewest LIMIT $most
        """,
        week=period_start,
        fewest=FEWEST_REQUESTS_OF_A_PEER,
        most=_MOST_PEERS,
    )
    model = load_model(workspace, own["model_id"][0].as_py())
    typical = _medians(_stored_features(peers, model))
    explanation = explain(model, _stored_features(own, model), _wording(typical))
    if not (allowance := own["allowance"][0].as_py()):
        return explanation
    reasons = [*explanation.reasons, Reason("Only a stretch", _PICKED, -allowance)]
    reasons.sort(key=lambda reason: -abs(reason.log_odds))
    return replace(explanation, reasons=tuple(reasons))


def typical_user(unflagged: pd.DataFrame) -> dict[str, float]:
    """Each feature's median among the unflagged users of a week who have it."""
    peers = unflagged[unflagged["requests"] >= FEWEST_REQUESTS_OF_A_PEER].head(_MOST_PEERS)
    return _medians(peers)


def _medians(peers: pd.DataFrame) -> dict[str, float]:
    return {str(feature): float(value) for feature, value in peers.median().dropna().items()}


def top_reasons(
    model: Model, features: pd.DataFrame, typical: Mapping[str, float]
) -> "pd.Series[str]":
    """The first reason for spam that `explain_user` gives, for many rows at once."""
    if features.empty:
        return pd.Series(index=features.index, dtype="str")
    added, _ = model.shap_values(features)
    wording, names = _wording(typical), list(added.columns)

    def first(*rows: Floats) -> str | None:
        reasons = wording.reasons(*(dict(zip(names, row.tolist(), strict=True)) for row in rows))
        return next((each.sentence for each in reasons if each.telling and each.log_odds > 0), None)

    sentences = map(first, added.to_numpy(), model.as_read(features).to_numpy())
    return pd.Series(list(sentences), index=features.index, dtype="str")


def _wording(typical: Mapping[str, float]) -> Wording:
    comparable = {feature: value for feature, value in typical.items() if feature not in VIEWS}
    return Wording(cache(topic_of), describe, comparable, direction)


def _stored_features(scores: pa.Table, model: Model) -> pd.DataFrame:
    return model.stored_inputs(list(scores["features"].to_numpy()))
