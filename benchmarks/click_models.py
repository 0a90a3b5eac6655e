"""Every click model by later month, on the simulator and on a real access log.

    python -m benchmarks.click_models blogs-2016.log.gz

Simulated months are judged by the truth, which the staff's labels only approach. The real log is
judged by declared crawlers, with the user agent taken out of it.
"""

import sys
import tempfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from benchmarks.click_logs import FIRST_LATER_DAY, Log, simulated_log, stand_in_log
from botsieve.clicks.features import MARGIN
from botsieve.models.cards import probability
from botsieve.models.clicks.examples import click_examples
from botsieve.models.clicks.scoring import score_clicks
from botsieve.models.clicks.training import train_clicks
from botsieve.models.quality.evaluation import ALL, METRICS, UNSEEN, slices
from botsieve.models.training import Plan, examples_and_recipe
from botsieve.progress import silent
from botsieve.simulate.world import World
from botsieve.workspace import Period
from botsieve.workspace.period import ALWAYS, midnight

SEEDS = (201, 202, 203)
REAL_UNTIL = date(2016, 3, 15)
BASELINE, DEFAULT, PRODUCT = "XGBoost (the baseline)", "Default", "Default with rules and spikes"
THESIS = {
    "Logistic regression": Plan(subject="clicks", model="logistic"),
    "Bagging": Plan(subject="clicks", model="bagging"),
    "Neural network": Plan(subject="clicks", model="network"),
    "XGBoost, top 65": Plan(subject="clicks", model="xgboost", features="top65"),
    BASELINE: Plan(subject="clicks", model="xgboost"),
}


def verdicts(log: Log, until: date) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each model's scores and flags for all clicks from a gap after `until` on."""
    workspace, snapshot = log.workspace, log.workspace.read()
    cut = midnight(until, snapshot.site.time_zone)
    later = click_examples(snapshot, Period(cut + MARGIN, ALWAYS.end), most_of_a_class=None)
    known = snapshot.frame("SELECT DISTINCT ip FROM clicks WHERE time < $cut", cut=cut)["ip"]
    ids = later.rows["click_id"]
    rows = later.rows.assign(
        label=log.truth["true_spam"][ids].to_numpy(), unseen=~later.rows["source"].isin(known)
    )
    for name, plan in THESIS.items():
        # As `train` fits it, less the first fit, which only fills in the model's card.
        examples, recipe = examples_and_recipe(snapshot, plan, until)
        predictor, _ = recipe.fit(examples, None, silent)
        score = probability(predictor.log_odds(later.only(examples.names).values))
        yield name, rows.assign(score=score, flagged=score >= 0.5)

    card = train_clicks(workspace, until=until, activate=True)
    score_clicks(workspace)
    scored = workspace.read().frame(
        "SELECT click_id, score, click_id IN (SELECT click_id FROM click_flags) AS flagged "
        "FROM click_scores"
    )
    score, flagged = (scored.set_index("click_id")[c][ids].to_numpy() for c in ("score", "flagged"))
    yield DEFAULT, rows.assign(score=score, flagged=score >= card.threshold)
    yield PRODUCT, rows.assign(score=score, flagged=flagged)


def figures(log: Log, until: date, resamples: int) -> pd.DataFrame:
    rows = []
    for name, scored in verdicts(log, until):
        for part in slices(scored, resamples):
            measured = {title: getattr(part.figures, key) for key, title in METRICS.items()}
            low, high = part.intervals.get("auc", (np.nan, np.nan))
            rows.append({"Model": name, "On": part.name, **measured, "AUC from": low, "to": high})
        print(f"Measured {name}: F1 {rows[-1]['F1']:.3f} in {rows[-1]['On']}", file=sys.stderr)
    return pd.DataFrame(rows).dropna(axis="columns", how="all")


def print_simulated(clicks_per_month: int, folder: Path) -> None:
    worlds = (World(seed=seed, months=5, clicks_per_month=clicks_per_month) for seed in SEEDS)
    seeds = pd.concat(
        figures(simulated_log(world, folder / str(world.seed)), FIRST_LATER_DAY, 0).assign(
            Seed=world.seed
        )
        for world in worlds
    )
    mean = seeds.groupby(["Model", "On"], sort=False).mean().drop(columns="Seed")
    print(f"\nSimulated, {clicks_per_month:,} clicks a month, mean of the seeds {SEEDS}")
    print(mean.round(3).to_string())
    f1 = seeds[seeds["On"] == ALL].pivot(index="Seed", columns="Model", values="F1")
    f1["Share of the baseline's error"] = (1 - f1[PRODUCT]) / (1 - f1[BASELINE])
    print("\nF1 on all later days, simulated\n" + f1.T.round(3).to_string())


def print_real(access_log: Path, folder: Path) -> None:
    table = figures(stand_in_log(access_log, folder), REAL_UNTIL, 200)
    print(f"\n{access_log.name} from {REAL_UNTIL}, by stand-in labels")
    print(table[table["On"].isin([ALL, UNSEEN])].round(3).to_string(index=False))


def main(
    access_log: Annotated[Path | None, typer.Argument(exists=True)] = None,
    clicks_per_month: int = 100_000,
    simulated: bool = True,
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        if access_log:
            print_real(access_log, Path(folder))
        if simulated:
            print_simulated(clicks_per_month, Path(folder))


if __name__ == "__main__":
    typer.run(main)
