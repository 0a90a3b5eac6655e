"""A week of users on a map, and two models whose scores a test can read off the ids."""

from datetime import date, datetime

import numpy as np
import pandas as pd

from botsieve.models.cards import ModelCard
from builders import store

WEEK = date(2025, 11, 3)
SQUARES = 40


def settle(workspace):
    """Ten users in each square of the map: `07-0` is the first of square 7."""
    square, rank = np.divmod(np.arange(SQUARES * 10), 10)
    rows = pd.DataFrame({"user_id": [f"{s:02}-{r}" for s, r in zip(square, rank, strict=True)]})
    place = {"lat": 59.001 + 0.01 * square + 0.0005 * rank, "lon": 18.005}
    store(workspace, "requests", rows.assign(time=datetime(2025, 11, 4), **place))
    with workspace.write("test") as change:
        for model_id, threshold in ("old", 0.75), ("new", 0.55):
            card = ModelCard(
                model_id=model_id,
                subject="users",
                algorithm="default",
                labels="stored",
                first_time=WEEK,
                last_time=WEEK,
                rows=0,
                positives=0,
                features=[],
                typical={},
                threshold=threshold,
                libraries={},
            )
            change.insert("models", model_id=model_id, subject="users", card=card.model_dump_json())
        change.insert("activations", activation_id=1, subject="users", model_id="old")


def scores_by_rank(snapshot, model, week):
    """The last digit of the id, in tenths. So `old` hits ranks 8 and 9, and `new` 6 to 9."""
    users = snapshot.frame("SELECT DISTINCT user_id FROM requests ORDER BY ALL")["user_id"]
    return pd.Series(users.str[-1].astype(int).to_numpy() / 10, index=users)


def challenged(workspace, round_id=1):
    return workspace.read().frame(
        """
        SELECT user_id, challenge_id, chosen_as, model_id, failed
        FROM challenge_outcomes JOIN challenge_cells USING (round_id, cell)
        WHERE round_id = $round ORDER BY user_id
        """,
        round=round_id,
    )
