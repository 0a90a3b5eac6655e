"""Simulated months from import to queue: are new attacks flagged, and mailings left alone?

    python -m benchmarks.month [--seeds 102 103 104] [--clicks 300000] [--keep FOLDER]

The models learn from September and October, which have mailings but no swarm or rival. November
holds Black Friday, and December is an ordinary month. Neither has labels.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from botsieve.clicks.features import feature_blocks
from botsieve.ingest.load import import_clicks
from botsieve.models.clicks.scoring import score_clicks
from botsieve.models.clicks.training import train_clicks
from botsieve.models.registry import active_card
from botsieve.models.training import Plan, examples_and_recipe
from botsieve.progress import silent
from botsieve.review.cases import cases
from botsieve.review.queue import queued_clicks
from botsieve.simulate.files import write_world
from botsieve.simulate.world import World
from botsieve.workspace import Period, Workspace

SEEDS = (102, 103, 104)
MONTHS = ("2025-11", "2025-12")
WORLD = World(months=4, clicks_per_month=300_000, unreviewed_months=2, mailing_share=0.025)
DECISIONS = 100
_UNTIL = date.fromisoformat(f"{MONTHS[0]}-01")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    parser.add_argument("--clicks", type=int, default=WORLD.clicks_per_month, help="a month")
    parser.add_argument("--keep", type=Path, help="keep the worlds and models here, and reuse them")
    options = parser.parse_args()
    print_months(options.seeds, options.clicks, options.keep)


def print_months(
    seeds: Sequence[int] = SEEDS, clicks: int = WORLD.clicks_per_month, keep: Path | None = None
) -> None:
    figures = month_figures(seeds, clicks, keep)
    print(f"\nSimulated months of {clicks:,} clicks. Shares are in per cent.")
    print(figures.to_string(float_format="%.4g"))


def month_figures(seeds: Sequence[int], clicks: int, keep: Path | None = None) -> pd.DataFrame:
    """A row for each seed and month, and a last one, `("all", "")`, for all their clicks together.

    Shares are in per cent. An error is 1 - F1, and the recipe is the thesis's XGBoost.
    """
    months: dict[tuple[int | str, str], pd.DataFrame] = {}
    for seed in seeds:
        with TemporaryDirectory() as scratch:
            world = replace(WORLD, seed=seed, clicks_per_month=clicks)
            judged = judged_months(world, (keep or Path(scratch)) / f"{seed}-{clicks}")
            months |= {(seed, month): rows for month, rows in judged.items()}
    figures = {name: _flagging(rows) | _reviewing(rows) for name, rows in months.items()}
    figures["all", ""] = _flagging(pd.concat(months.values()))
    return pd.DataFrame(figures).T.rename_axis(["seed", "month"])


def judged_months(world: World, folder: Path) -> dict[str, pd.DataFrame]:
    """Each click's truth, its case's `place` in the queue if it is flagged, and `by_recipe`."""
    workspace = Workspace(folder / "workspace")
    if not workspace.read().count("clicks"):
        write_world(world, folder, truth=True)
        import_clicks(workspace, sorted(folder.glob("clicks-*")))
    if active_card(workspace, "clicks").starter:
        train_clicks(workspace, until=_UNTIL, activate=True)
    if not (recipe_file := folder / "recipe.parquet").exists():
        _recipe_flags(workspace).to_parquet(recipe_file)
    judged = {}
    for month in MONTHS:
        score_clicks(workspace, month)
        places = cases(workspace, month)[["case_id"]].assign(place=lambda rows: range(len(rows)))
        queued = queued_clicks(workspace, month).merge(places, on="case_id")[["click_id", "place"]]
        truth = pd.read_parquet(folder / f"truth-{month}.parquet").astype({"click_id": "str"})
        judged[month] = truth.merge(queued, how="left").merge(pd.read_parquet(recipe_file))
    return judged


def _recipe_flags(workspace: Workspace) -> pd.DataFrame:
    """As `train --model xgboost` fits it, less the first fit, which only fills in the card."""
    snapshot = workspace.read()
    examples, recipe = examples_and_recipe(
        snapshot, Plan(subject="clicks", model="xgboost"), _UNTIL
    )
    predictor, _ = recipe.fit(examples, None, silent)
    later = Period(snapshot.period(MONTHS[0]).start, snapshot.period(MONTHS[-1]).end)
    return pd.concat(
        clicks[["click_id"]].assign(
            by_recipe=predictor.log_odds(features[list(examples.names)].to_numpy()) >= 0
        )
        for clicks, features in feature_blocks(snapshot, later)
    )


def _flagging(clicks: pd.DataFrame) -> dict[str, float]:
    flagged, spam, kind = clicks["place"].notna(), clicks["true_spam"], clicks["true_kind"]

    def error(flags: "pd.Series[bool]") -> float:
        return float((flags != spam).sum() / (flags.sum() + spam.sum()))

    return {
        "people flagged": 100 * flagged[~spam].mean(),
        "mailings flagged": 100 * flagged[kind == "mailing"].mean(),
        "swarms flagged": 100 * flagged[kind == "swarm"].mean(),
        "rivals flagged": 100 * flagged[kind == "rival"].mean(),
        "F1": 1 - error(flagged),
        "recipe's F1": 1 - error(clicks["by_recipe"]),
        "share of the recipe's error": 100 * error(flagged) / error(clicks["by_recipe"]),
    }


def _reviewing(clicks: pd.DataFrame) -> dict[str, float]:
    """Cases are taken in the queue's order, and each is confirmed if most of it is spam."""
    queue = clicks.groupby("place")["true_spam"].agg(["sum", "size"])
    confirmed = queue.head(DECISIONS).query("sum > size / 2").sum()
    return {
        "cases": len(queue),
        f"spam in {DECISIONS} decisions": 100 * confirmed["sum"] / clicks["true_spam"].sum(),
        "their precision": 100 * confirmed["sum"] / confirmed["size"],
    }


if __name__ == "__main__":
    main()
