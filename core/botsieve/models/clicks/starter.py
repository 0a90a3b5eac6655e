"""Remake the starter model for clicks: `python -m botsieve.models.clicks.starter`.

It has to work on sites that it has never seen, so it reads only what an address does, and
whether it is a data centre's. The site's size, home country and time zone play no part.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from botsieve.clicks.features import MARGIN
from botsieve.ingest.load import import_clicks
from botsieve.models.cards import Model
from botsieve.models.clicks.examples import click_examples
from botsieve.models.examples import Examples
from botsieve.models.learners.fitting import Recipe, fit_model
from botsieve.models.learners.recipes import DEFAULT_PARAMETERS, fit_default
from botsieve.models.registry import STARTERS, write_model
from botsieve.simulate.clicks import simulate_clicks
from botsieve.simulate.world import World
from botsieve.workspace import Workspace
from botsieve.workspace.period import ALWAYS

# Swarms and rivals are left to the search for spikes: their addresses look like anyone's.
_WORLDS = [
    World(seed=900 + number, months=2, clicks_per_month=size, spam_share=share)
    for number, (size, share) in enumerate(
        [(20_000, 0.1), (40_000, 0.03), (60_000, 0.2), (100_000, 0.05), (300_000, 0.016)]
    )
]
_PORTABLE = "^(?!.*night)(ip_|hosting$)"
_SUSPICIOUS = "ip_(clicks|same|active|clock|distinct)|hosting"
_FEWEST_CLICKS_OF_A_BOT = 10
# What a log may lack. Each part of the examples is shown without one of them.
_ABSENCES = [
    "^$",
    "^$",
    "hosting",
    "category",
    "category|product|variety",
    "store|category|product|variety",
]


def make_starter() -> Model:
    parts = [_examples_of(world) for world in _WORLDS]
    features = pd.concat(
        [part.features.filter(regex=_PORTABLE) for part in parts], ignore_index=True
    )
    absence = np.random.default_rng(0).choice(_ABSENCES, len(features))
    for pattern in set(_ABSENCES):
        for name in features.columns[features.columns.str.contains(pattern)]:
            # With no target known, the sweep counts none: every other feature of it is missing.
            features.loc[absence == pattern, name] = 0 if "_distinct" in name else np.nan
    examples = Examples(features, pd.concat([part.rows for part in parts], ignore_index=True))
    # On another site, a few clicks are no ground for suspicion, and more are never a relief.
    examples = examples.where(
        ~examples.label | (features["ip_clicks_14d"] >= _FEWEST_CLICKS_OF_A_BOT)
    )
    rising = tuple(features.columns.str.match(_SUSPICIOUS).astype(int).tolist())
    fit = partial(fit_default, parameters=DEFAULT_PARAMETERS | {"monotone_constraints": rising})
    model = fit_model(
        examples, Recipe("default", fit), subject="clicks", labels="simulated", gap=MARGIN
    )
    # It knows nothing of the site, so it flags only what it is nearly sure of.
    marks = {"model_id": "starter-clicks-1", "starter": True, "threshold": 0.9, "held_out": None}
    return Model(model.card.model_copy(update=marks), model.predictor)


def _examples_of(world: World) -> Examples:
    clicks = pd.concat(simulate_clicks(world))
    clicks["spam_removed_id"] = clicks.pop("true_spam").astype(int)
    with tempfile.TemporaryDirectory() as folder:
        clicks.to_parquet(Path(folder) / "clicks.parquet")
        workspace = Workspace(Path(folder) / "workspace")
        import_clicks(workspace, [Path(folder) / "clicks.parquet"])
        return click_examples(workspace.read(), ALWAYS, most_of_a_class=30_000)


if __name__ == "__main__":
    write_model(make_starter(), STARTERS / "clicks")
