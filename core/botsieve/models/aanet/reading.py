"""How AANet reads one user's week: its score, each view's part, and each request's weight."""

from dataclasses import dataclass
from datetime import date

import duckdb
import numpy as np
import pandas as pd

from botsieve.errors import BotsieveError
from botsieve.models.aanet import ALGORITHMS
from botsieve.models.aanet.sequences import WITHIN_AN_INSTANT, read_sequences
from botsieve.models.aanet.stored import SequenceModel
from botsieve.models.aanet.views import VIEWS, describe_view
from botsieve.models.cards import ModelCard
from botsieve.models.explanation import Explanation, Reason
from botsieve.models.registry import active_card, load_model, model_cards
from botsieve.users.batches import user_batches
from botsieve.users.weeks import week_period
from botsieve.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Reading:
    explanation: Explanation
    """A reason for each view. Of a blend, it is the network's own opinion, before blending."""
    weights: "pd.Series[float]"
    """The log-odds that each request added, by its number in the trail.

    Requests past a day's last token are not read, and have none.
    """
    practice: str

    def weightiest(self, limit: int = 10) -> "pd.Series[float]":
        """The requests that spoke most for a crawler."""
        return self.weights[self.weights > 0].nlargest(limit)


def sequence_card(workspace: Workspace) -> ModelCard | None:
    """The active model if it holds an AANet, else the newest that does."""
    cards = [active_card(workspace, "users"), *model_cards(workspace, "users")]
    return next((card for card in cards if card.algorithm in ALGORITHMS), None)


def read_user(workspace: Workspace, model_id: str, user_id: str, monday: date) -> Reading:
    model, snapshot = load_model(workspace, model_id), workspace.read()
    if not isinstance(model.predictor, SequenceModel):
        raise BotsieveError(f"The model {model_id} is not an AANet.")
    network, about = model.predictor.network, model.predictor.description
    from botsieve.models.aanet.attribution import position_weights, shapley_values
    from botsieve.models.aanet.batches import padded

    week = week_period(monday, snapshot.site.time_zone)
    requests = snapshot.arrow(
        f"""
        SELECT *, row_number() OVER (ORDER BY time, request_id) - 1 AS number FROM requests
        WHERE user_id = $user AND time >= $start AND time < $end
        ORDER BY time, {WITHIN_AN_INSTANT}, number
        """,
        user=user_id,
        **week.bounds,
    )
    if not len(requests):
        raise BotsieveError(f"The user {user_id!r} made no requests in the week of {monday}.")
    with duckdb.connect() as database:
        [batch] = user_batches(database.register("requests", requests), week)
    [found] = read_sequences(batch, about.vocabulary, about.shape.day_tokens)
    user = padded(found, np.arange(1))
    slope, intercept = (1, 0) if about.blend else (model.card.slope, model.card.intercept)
    [added] = slope * shapley_values(network, network.embed(user))
    reasons = [
        Reason(heading, describe_view(feature, value), float(value))
        for (feature, heading), value in zip(VIEWS.items(), added, strict=True)
    ]
    reasons.sort(key=lambda reason: -abs(reason.log_odds))
    is_request = found.steps["request"] >= 0
    weights = pd.Series(
        slope * position_weights(network, user)[is_request],
        index=requests["number"].to_numpy()[found.steps["request"][is_request]],
    )
    explanation = Explanation(model_id, slope * about.base + intercept, tuple(reasons))
    return Reading(explanation, weights.sort_index(), about.practice)
