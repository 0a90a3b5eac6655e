"""What each part of the default click model is worth, and what was tried and left out.

    python -m benchmarks.click_variants blogs-2016.log.gz

The folds are ordered in time, and share no seed and no test day with `benchmarks.click_models`.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.click_logs import FIRST_LATER_DAY, NEW_KINDS, Log, simulated_log, stand_in_log
from botsieve.clicks.features import MARGIN, PAPER_FEATURES
from botsieve.models.clicks.examples import click_examples
from botsieve.models.examples import Examples
from botsieve.models.learners.recipes import DEFAULT_PARAMETERS, RECIPES, fit_default
from botsieve.models.quality.metrics import Floats, measure
from botsieve.progress import silent
from botsieve.simulate.world import World
from botsieve.workspace import Period, Snapshot
from botsieve.workspace.period import ALWAYS, midnight

SEEDS = (0, 1)
REAL_FOLDS = ((date(2016, 2, 29), date(2016, 3, 9)), (date(2016, 3, 5), date(2016, 3, 15)))


@dataclass(frozen=True)
class Fold:
    snapshot: Snapshot
    earlier: Examples
    later: Examples
    judged: np.ndarray
    """Which of the later rows count."""
    truth: np.ndarray


def default(fold: Fold, without: str = "^$", **changes: Any) -> Floats:
    kept = list(fold.earlier.features.columns[~fold.earlier.features.columns.str.contains(without)])
    parameters = DEFAULT_PARAMETERS | changes
    trees, _ = fit_default(fold.earlier.only(kept), parameters=parameters)
    return trees.log_odds(fold.later.only(kept).values)


def thesis(fold: Fold) -> Floats:
    trees, _ = RECIPES["xgboost"].fit(fold.earlier.only(PAPER_FEATURES), None, silent)
    return trees.log_odds(fold.later.only(PAPER_FEATURES).values)


def monotone(fold: Fold) -> Floats:
    """More clicks from an address may only raise the score."""
    rising = fold.earlier.features.columns.str.match("ip_(clicks|same|active)")
    return default(fold, monotone_constraints=tuple(rising.astype(int).tolist()))


def gaps(fold: Fold) -> Floats:
    """The gaps to the address's previous and next click, and how even those around it are."""
    paces = fold.snapshot.frame(
        """
        WITH gaps AS (
            SELECT click_id, ip, time, epoch(time - lag(time) OVER address) AS before,
                epoch(lead(time) OVER address - time) AS after
            FROM clicks WINDOW address AS (PARTITION BY ip ORDER BY time, click_id)
        )
        SELECT click_id, before, after, avg(ln(1 + before)) OVER near AS usual,
            avg(abs(after - before) / greatest(after + before, 1)) OVER near AS unevenness
        FROM gaps WINDOW near AS (
            PARTITION BY ip ORDER BY time, click_id ROWS BETWEEN 7 PRECEDING AND 7 FOLLOWING
        )
        """
    ).set_index("click_id")

    def paced(part: Examples) -> Examples:
        own = paces.loc[part.rows["click_id"]].reset_index(drop=True)
        return replace(part, features=part.features.join(own))

    return default(replace(fold, earlier=paced(fold.earlier), later=paced(fold.later)))


def damped(fold: Fold) -> Floats:
    """Each source's weight is divided by the root of its size."""
    size = fold.earlier.rows.groupby(["source", "label"])["weight"].transform("sum").to_numpy()
    return default(replace(fold, earlier=fold.earlier.weighted(fold.earlier.weight / size**0.5)))


def confirmed_before(fold: Fold) -> Floats:
    """Whether the address had a click removed in an earlier month."""
    rows = pd.concat([fold.earlier.rows, fold.later.rows])
    first_removal = rows[rows["label"]].groupby("source")["month"].min()

    def marked(part: Examples) -> Examples:
        since = part.rows["source"].map(first_removal).fillna("never")
        known = (since < part.rows["month"]).to_numpy(np.float32)
        return replace(part, features=part.features.assign(confirmed_before=known))

    return default(replace(fold, earlier=marked(fold.earlier), later=marked(fold.later)))


def agreement(fold: Fold) -> Floats:
    """Half the click's own log-odds, and half the mean of its address on that day."""
    own, rows = pd.Series(default(fold), fold.later.rows.index), fold.later.rows
    mean = own.groupby([rows["source"], rows["time"].dt.floor("D")]).transform("mean")
    return ((own + mean) / 2).to_numpy()


VARIANTS: dict[str, Callable[[Fold], Floats]] = {
    "The thesis's XGBoost": thesis,
    "Default": default,
    "Without the networks' records": lambda fold: default(fold, "_key"),
    "Without the fortnight's hours and days": lambda fold: default(fold, "^ip_.*14d"),
    "Without network type and site shares": lambda fold: default(
        fold, "hosting|addresses_80h|per_address|night_share_80h|site_share"
    ),
    "Without store-side surprise": lambda fold: default(fold, "^store_"),
    "Depth 8, 15% of the features a tree": lambda fold: default(
        fold, max_depth=8, colsample_bytree=0.15
    ),
    "Learning rate 0.3": lambda fold: default(fold, eta=0.3),
    "With gaps and their regularity": gaps,
    "With large sources damped": damped,
    "With monotone constraints": monotone,
    "With “address confirmed before”": confirmed_before,
    "With agreement within an address": agreement,
}


def _fold(log: Log, until: date, end: date | None) -> Fold:
    snapshot = log.workspace.read()
    cut = midnight(until, snapshot.site.time_zone)
    stop = midnight(end, snapshot.site.time_zone) if end else ALWAYS.end
    earlier = click_examples(snapshot, Period(ALWAYS.start, cut), sees_until=cut)
    later = click_examples(
        snapshot, Period(cut + MARGIN, stop), most_of_a_class=None, sees_until=stop
    )
    truth = log.truth.loc[later.rows["click_id"]]
    left_out = (
        truth["true_kind"].isin(NEW_KINDS)
        if snapshot.simulated
        else later.rows["source"].isin(earlier.rows["source"])
    )
    return Fold(snapshot, earlier, later, ~left_out.to_numpy(), truth["true_spam"].to_numpy())


def _folds(access_log: Path, folder: Path) -> Iterator[tuple[str, str, Fold]]:
    for seed in SEEDS:
        world = World(seed=seed, months=4, clicks_per_month=100_000)
        fold = _fold(simulated_log(world, folder / str(seed)), FIRST_LATER_DAY, None)
        yield f"Simulated {seed}, known kinds: AP", "average_precision", fold
    real = stand_in_log(access_log, folder / "real")
    for until, end in REAL_FOLDS:
        yield f"Real from {until}, unseen: AUC", "auc", _fold(real, until, end)


def main(access_log: Path) -> None:
    table = pd.DataFrame(index=list(VARIANTS))
    with tempfile.TemporaryDirectory() as folder:
        for title, metric, fold in _folds(access_log, Path(folder)):
            scores = [variant(fold)[fold.judged] for variant in VARIANTS.values()]
            table[title] = [
                getattr(measure(fold.truth[fold.judged], s, s > 0), metric) for s in scores
            ]
            print(table[title].round(4).to_string(), end="\n\n", file=sys.stderr)
    print(table.round(4).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
