"""A simulated month from import to queue: are new attacks flagged, and in how few cases?

    python -m benchmarks.month [--seeds 102 103 104] [--clicks 1000000] [--keep FOLDER]

The model learns from September and October, which have no swarm or rival. November holds Black
Friday, and December is an ordinary month. Neither has labels.
"""

import argparse
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from botsieve.ingest.load import import_clicks
from botsieve.models.clicks.scoring import score_clicks
from botsieve.models.clicks.training import train_clicks
from botsieve.models.registry import active_card
from botsieve.review.cases import cases
from botsieve.review.queue import queued_clicks
from botsieve.simulate.files import write_world
from botsieve.simulate.world import World
from botsieve.workspace import Workspace

MONTHS = ("2025-11", "2025-12")
DECISIONS = 100
COVERAGE = 0.95


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[102, 103, 104])
    parser.add_argument("--clicks", type=int, default=1_000_000, help="in an ordinary month")
    parser.add_argument("--keep", type=Path, help="keep the worlds and models here, and reuse them")
    options = parser.parse_args()
    rows = {}
    for seed in options.seeds:
        with TemporaryDirectory() as scratch:
            folder = (options.keep or Path(scratch)) / f"{seed}-{options.clicks}"
            workspace = imported_world(folder, seed, options.clicks)
            if active_card(workspace, "clicks").starter:
                train_clicks(workspace, until=date.fromisoformat(f"{MONTHS[0]}-01"))
            for month in MONTHS:
                score_clicks(workspace, month)
                truth = pd.read_parquet(folder / f"truth-{month}.parquet")
                rows[seed, month] = month_figures(workspace, month, truth)
    print(f"Simulated months of {options.clicks:,} clicks. Shares are in per cent.")
    print(pd.DataFrame(rows).T.rename_axis(["seed", "month"]).to_string(float_format="%.4g"))


def imported_world(folder: Path, seed: int, clicks: int) -> Workspace:
    workspace = Workspace(folder / "workspace")
    if not workspace.read().count("clicks"):
        world = World(seed=seed, months=4, clicks_per_month=clicks, unreviewed_months=len(MONTHS))
        write_world(world, folder, truth=True)
        import_clicks(workspace, sorted(folder.glob("clicks-*")))
    return workspace


def month_figures(workspace: Workspace, month: str, truth: pd.DataFrame) -> dict[str, float]:
    """Cases are taken in the queue's order, and each is confirmed if most of it is spam."""
    queued = queued_clicks(workspace, month)[["click_id", "case_id"]]
    clicks = truth.astype({"click_id": "str"}).merge(queued, how="left")
    flagged, spam = clicks["case_id"].notna(), clicks["true_spam"]
    queue = clicks.groupby("case_id")["true_spam"].agg(["sum", "size"])
    queue = queue.loc[cases(workspace, month)["case_id"]]
    confirmed = queue.mul(queue["sum"] > queue["size"] / 2, axis="index").cumsum()
    covered = confirmed["sum"] / spam.sum()
    last = confirmed.head(DECISIONS).iloc[-1]
    return {
        "swarms flagged": 100 * flagged[clicks["true_kind"] == "swarm"].mean(),
        "rivals flagged": 100 * flagged[clicks["true_kind"] == "rival"].mean(),
        "people flagged": 100 * flagged[~spam].mean(),
        "spam flagged": 100 * flagged[spam].mean(),
        "cases": len(queue),
        f"spam in {DECISIONS} decisions": 100 * last["sum"] / spam.sum(),
        "their precision": 100 * last["sum"] / last["size"],
        f"decisions for {COVERAGE:.0%}": (
            (covered < COVERAGE).sum() + 1 if covered.iloc[-1] >= COVERAGE else float("nan")
        ),
    }


if __name__ == "__main__":
    main()
