"""AANet against its baselines, and its ablations: `python -m benchmarks.aanet [--log FILE]`.

Each run is appended to a file in the folder, so the command goes on where it was stopped.
"""

import json
import sys
import time
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
import torch
import typer

from benchmarks.aanet_studies.arms import Arm, Bench
from benchmarks.aanet_studies.data import Data, load
from botsieve.models.aanet.presets import PRESETS, Preset, Schedule, Shape

STUDY = Preset(
    Shape(
        layers=2,
        width=32,
        heads=2,
        inception_depth=2,
        inception_filters=8,
        kernels=(3, 9),
        context_hidden=32,
        context_width=16,
        tower_hidden=32,
        day_tokens=20,
        most_tokens=200,
        most_keys=40,
    ),
    masked=Schedule(600, 16, 3e-3),
    auxiliary=Schedule(120, 16, 3e-3),
    main=Schedule(200, 16, 3e-3),
)

_MODULES = {"actions": "ATS", "movement": "TSA", "context": "CA"}
_SUBSETS = {
    "+".join(_MODULES[view] for view in views): views
    for size in (1, 2, 3)
    for views in combinations(_MODULES, size)
}
STUDIES = {
    "Models": {
        "GBDT on visit statistics": Arm("gbdt"),
        "LSTM": Arm("lstm", "AM"),
        "InceptionTime": Arm("inception", "AM"),
        "ASE": Arm("ase"),
        "AANet": Arm(),
        "Botsieve's trees": Arm("trees"),
        "The same features, no starter": Arm("plain trees"),
        "Blend": Arm("blend"),
    },
    "Modules, auxiliary task": {name: Arm(stages="PA", views=v) for name, v in _SUBSETS.items()},
    "Modules, main task": {name: Arm(views=views) for name, views in _SUBSETS.items()},
    "Stages": {
        f"{name}, {'+'.join(stages)}": Arm(model, stages)
        for name, model in (("AANet", Arm().model), ("ASE", Arm("ase").model))
        for stages in ("M", "AM", "PM", "PAM")
    },
    "Masked-token accuracy": {
        f"{'+'.join(stages)}, {share:.0%} of stage 1": Arm(stages=stages, pretraining=share)
        for stages in ("PM", "PAM")
        for share in (0.01, 0.15, 1.0)
    },
    "Number of labels": {
        f"{name}, {labels:,}": Arm(arm.model, arm.stages, labels=labels)
        for name, arm in {"M": Arm(stages="M"), "P+A+M": Arm(), "Trees": Arm("trees")}.items()
        for labels in (100, 400, 1600)
    },
    "Future work": {
        "AANet": Arm(),
        "With a second auxiliary task": Arm(idea="second task"),
        "With consistency training": Arm(idea="consistency"),
    },
}


def main(
    log: Annotated[
        Path | None,
        typer.Option(exists=True, help="An access log, labelled by its declared crawlers."),
    ] = None,
    folder: Annotated[Path, typer.Option(help="For checkpoints and results.")] = Path(
        "build/aanet"
    ),
    preset: Literal["study", "compact", "paper"] = "study",
    seeds: Annotated[int, typer.Option(min=1)] = 3,
    threads: Annotated[int, typer.Option(min=1)] = 1,
) -> None:
    """Run every study on the simulated log, or on LOG, and print the tables."""
    torch.set_num_threads(threads)
    sizes = PRESETS.get(preset, STUDY)
    home = folder / (log.name if log else "simulated")
    data = load(home, log, sizes.shape)
    file = home / f"{preset}.jsonl"
    file.touch()
    runs = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    arms = dict.fromkeys(arm for study in STUDIES.values() for arm in study.values())
    for seed in range(seeds):
        bench = Bench(data, sizes, seed, home / preset)
        done = {run["arm"] for run in runs if run["seed"] == seed}
        for arm in (arm for arm in arms if repr(arm) not in done):
            started = time.process_time()
            runs.append({"arm": repr(arm), "seed": seed, **bench.measure(arm)})
            with file.open("a", encoding="utf-8") as results:
                print(json.dumps(runs[-1]), file=results)
            print(f"Seed {seed}, {time.process_time() - started:.1f} s: {arm}", file=sys.stderr)
    print(_sizes(data, f"{log.name}, stand-in labels" if log else "Simulated log"))
    for title, study in STUDIES.items():
        print(f"\n## {title}\n\n{_table(study, [run for run in runs if run['seed'] < seeds])}")


def _sizes(data: Data, name: str) -> str:
    crawler = data.crawler
    return (
        f"{name}: {len(data.unlabelled):,} user weeks before the test weeks, and "
        f"{len(crawler.test):,} in them, with {crawler.truth[crawler.test].sum():,} crawlers. "
        f"Auxiliary task: who {data.next_week_target} next week."
    )


def _table(study: dict[str, Arm], runs: list[dict[str, Any]]) -> str:
    """Markdown: the mean over the seeds, and their standard deviation."""
    by_arm = pd.DataFrame(runs).drop(columns="seed").set_index("arm").astype(float).groupby("arm")
    shown = [repr(arm) for arm in study.values()]
    mean, spread = by_arm.mean().loc[shown], by_arm.std().loc[shown]
    cells = (mean.map("{:.3f}".format) + " ± " + spread.fillna(0).map("{:.3f}".format)).where(
        mean.notna(), ""
    )
    rows = [["", *cells], ["---"] * (1 + cells.shape[1])]
    rows += [[name, *values] for name, values in zip(study, cells.to_numpy(), strict=True)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    typer.run(main)
