"""The starter model, which has seen only simulated logs.

Remake it with `python -m botsieve.models.users.starter`.
"""

import duckdb
import numpy as np
import pandas as pd

from botsieve.models.cards import Model, ModelCard, probability
from botsieve.models.examples import Examples
from botsieve.models.learners.fitting import calibrate
from botsieve.models.learners.trees import fit_trees
from botsieve.models.quality.metrics import measure
from botsieve.models.registry import STARTERS, write_model
from botsieve.models.users.tree_recipe import MONOTONE
from botsieve.simulate.requests.logs import MONDAY, simulate_log
from botsieve.users.features import week_features
from botsieve.users.weeks import WEEK
from botsieve.workspace import Period

LOGS = 200
USERS_PER_LOG = 150
BUSY_REQUESTS = 20
FALSE_ALARMS = 0.005
"""The threshold flags this share of the busy people in held-out simulated logs."""

_TREES = 600
_PARAMETERS = {
    "max_depth": 6,
    "learning_rate": 0.1,
    "subsample": 0.8,
    # Few features a tree, so that the verdict rests on many kinds of evidence and not on the one
    # that happens to give the simulator away.
    "colsample_bytree": 0.3,
    "max_bin": 64,
}


def simulated_examples(seeds: range) -> Examples:
    """The users of one simulated log for each seed. The rows also hold each user's `kind`."""
    features, rows = [], []
    for seed in seeds:
        requests, truth = simulate_log(seed, USERS_PER_LOG)
        with duckdb.connect() as database:
            database.register("requests", requests)
            features.append(week_features(database, Period(MONDAY, MONDAY + WEEK)))
        rows.append(truth.loc[features[-1].index].assign(time=MONDAY, source=seed, weight=1.0))
    return Examples(pd.concat(features, ignore_index=True), pd.concat(rows, ignore_index=True))


def fit_starter(examples: Examples) -> Model:
    """Learn from four logs in five, and set the threshold on the fifth."""
    is_held_out = (examples.rows["source"] % 5 == 0).to_numpy()
    seen, held_out = examples.where(~is_held_out), examples.where(is_held_out)
    trees, curve = fit_trees(
        seen, held_out, trees=_TREES, parameters=_PARAMETERS, monotone=MONOTONE
    )
    log_odds = trees.log_odds(held_out.values)
    slope, _ = calibrate(log_odds, held_out)
    busy_people = ~held_out.label & (held_out.features["requests"] >= BUSY_REQUESTS).to_numpy()
    # Crawlers are far rarer in life than here, so the score is shifted to be 0.5 at the threshold.
    intercept = -slope * float(np.quantile(log_odds[busy_people], 1 - FALSE_ALARMS))
    score = probability(slope * log_odds + intercept)
    typical = seen.features[~seen.label].median()
    card = ModelCard(
        subject="users",
        algorithm="xgboost",
        labels="simulated",
        starter=True,
        first_time=MONDAY,
        last_time=MONDAY + WEEK,
        rows=len(seen),
        positives=int(seen.label.sum()),
        features=list(seen.features.columns),
        typical={str(name): None if pd.isna(value) else value for name, value in typical.items()},
        slope=slope,
        intercept=intercept,
        held_out=measure(held_out.label, score, score >= 0.5),
        learning_curve=[round(loss, 5) for loss in curve],
    )
    return Model(card.model_copy(update={"model_id": f"starter-users-{card.model_id}"}), trees)


if __name__ == "__main__":
    starter = fit_starter(simulated_examples(range(LOGS)))
    write_model(starter, STARTERS / "users")
    print(starter.card)
