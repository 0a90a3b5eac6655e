"""AANet and the blend on split and hidden crawlers, beside the starter.

    python -m benchmarks.aanet_disguises --trails FILE [--preset paper --steps 40 30 100]

Both learn from a simulated log of whole weeks. They are kept in the folder, and so trained once.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd
import torch

from benchmarks.aanet_studies.hard_log import hard_log
from benchmarks.crawlers import FRESH_SEED, show
from benchmarks.disguises import PLAIN_SHAPES, people_report, scored
from benchmarks.planting import Planter, read_people
from botsieve.ingest.load import import_requests
from botsieve.models.aanet import ALGORITHMS
from botsieve.models.aanet.curriculum import fit_aanet
from botsieve.models.aanet.presets import PRESETS, Preset
from botsieve.models.cards import Model
from botsieve.models.registry import STARTERS, read_model, write_model
from botsieve.progress import silent
from botsieve.workspace import Workspace


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trails", type=Path, nargs="*", default=[])
    parser.add_argument("--preset", choices=list(PRESETS), default="compact")
    parser.add_argument("--steps", type=int, nargs=3, help="of each stage, if not the preset's")
    parser.add_argument("--each", type=int, default=3, help="split crawlers of a shape")
    parser.add_argument("--folder", type=Path, default=Path("build/aanet-disguises"))
    options = parser.parse_args()
    torch.set_num_threads(1)
    preset = shortened(PRESETS[options.preset], options.steps)
    name = "-".join(map(str, [options.preset, *(options.steps or [])]))
    models = {"starter": read_model(STARTERS / "users")}
    models |= {kind: trained(options.folder, f"{kind}-{name}", preset) for kind in ALGORITHMS}
    for file in options.trails:
        planter = Planter.among(read_people(file), FRESH_SEED)
        split = pd.concat(planter.split(PLAIN_SHAPES, options.each, ["in turn"]))
        hidden = pd.concat(planter.hidden(PLAIN_SHAPES, 2 * options.each))
        rows = {
            kind: _found(model, planter.people, split, hidden) for kind, model in models.items()
        }
        show(f"{file.name}, {name}", pd.DataFrame(rows).T)


def shortened(preset: Preset, steps: list[int] | None) -> Preset:
    stages = zip(("masked", "auxiliary", "main"), steps or (), strict=False)
    return Preset(**vars(preset) | {s: replace(getattr(preset, s), steps=n) for s, n in stages})


def trained(folder: Path, name: str, preset: Preset) -> Model:
    workspace = Workspace(folder / "workspace", actor="benchmark")
    if not workspace.read().count("requests"):
        _training_log().to_parquet(folder / "requests.parquet")
        import_requests(workspace, [folder / "requests.parquet"])
    if not (folder / name).exists():
        started = time.process_time()
        model = fit_aanet(workspace, None, "stored", preset, name.startswith("blend"), silent)
        write_model(model, folder / name)
        print(f"{name}: trained in {time.process_time() - started:.0f} CPU seconds")
    model = read_model(folder / name)
    print(model.card, flush=True)
    return model


def _training_log() -> pd.DataFrame:
    """Half of its users, people and crawlers alike, have only coordinates, as the trails do."""
    log = hard_log()
    at = log["url"].str.extract(r"lat=(?P<lat>[^&]*)&lon=(?P<lon>[^&]*)").astype(float)
    bare = log["user_id"].str[-1].astype(int) % 2 == 0
    known = log[["url", "place_lat", "place_lon", "status"]].mask(bare, axis="index")
    return log.assign(**at, **known).astype({"status": "Int16"})


def _found(
    model: Model, people: pd.DataFrame, split: pd.DataFrame, hidden: pd.DataFrame
) -> dict[str, float]:
    weeks = scored(model, people, [split, hidden])
    ids, hosts = (weeks[weeks["plant"].isin(each["plant"])] for each in (split, hidden))
    busy = people_report(weeks[weeks["plant"].isna()]).iloc[-1]
    return {
        "split ids": len(ids),
        "found alone": ids["whole"].mean(),
        "found in groups": ids["flagged"].mean(),
        "hidden crawls": len(hosts),
        "found as weeks": hosts["whole"].mean(),
        "found with stretches": hosts["flagged"].mean(),
        "busy people": busy["people"],
        "flagged as weeks": busy["whole"],
        "flagged at all": busy["flagged"],
    }


if __name__ == "__main__":
    main()
