"""python -m benchmarks.scale [PART]...

Run it alone. All of it takes most of an hour, and 25 GB of disk.
"""

import shutil
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from benchmarks import features
from benchmarks.scale.console import step_seconds
from benchmarks.scale.cost import Cost, bare_load, botsieve, python
from benchmarks.scale.explore import press_seconds
from benchmarks.scale.logs import AWKWARD, click_months, request_month, rewritten
from benchmarks.scale.training import beside_the_thesis
from botsieve.models.users.scoring import score_users
from botsieve.sample import build_sample
from botsieve.simulate.files import write_world
from botsieve.simulate.world import World
from botsieve.workspace import Workspace

PARTS = ["features", "month", "training", "months", "console", "explore", "awkward", "requests"]

_CASES = """
import sys
from botsieve.review.cases import cases
from botsieve.simulate.files import write_world
from botsieve.simulate.world import World
from botsieve.workspace import Workspace
workspace = Workspace(sys.argv[1])
cases(workspace, workspace.read().months("clicks")[-1])
"""


class Run:
    """Each part prints its lines. What several need is made once, by the first that asks."""

    def __init__(self, folder: Path, logs: Path, months: int, clicks: int) -> None:
        self._folder, self._logs, self._months, self._clicks = folder, logs, months, clicks

    def features(self) -> None:
        features.main(self._clicks // 10)

    def month(self) -> None:
        print(
            "A month, CSV to cases:", self._one.beside(bare_load(self._files[0]), "the bare load")
        )

    def training(self) -> None:
        model, cost = self._trained
        both = Path(shutil.copytree(model, self._folder / "two"))
        botsieve(both, "import", "clicks", *self._files[:2])
        print(f"Training on a month: {cost}, {beside_the_thesis(both)}")

    def months(self) -> None:
        print(f"{self._months} months, CSV to cases:", self._all.beside(self._one, "one month"))

    def console(self) -> None:
        print(
            f"In the browser, with {self._months} months stored ({self._all.seconds:.0f} s to fill)"
        )
        build_sample(sample := Workspace(self._folder / "sample"))
        score_users(sample)
        places = {"large": self._folder / "all", "sample": sample.path}
        seconds = pd.concat({name: step_seconds(path) for name, path in places.items()}, axis=1)
        print(seconds.round(2).to_string())

    def explore(self) -> None:
        world = World(seed=302, months=1, clicks_per_month=self._clicks, partners=True)
        workspace = self._folder / "explored"
        for file in write_world(world, self._folder / "partners"):
            botsieve(workspace, "import", file.name.partition("-")[0], file)
        botsieve(workspace, "score", "clicks")
        print(press_seconds(Workspace(workspace)).round(2).to_string())

    def awkward(self) -> None:
        for number, (title, change) in enumerate(AWKWARD.items()):
            query = f"SELECT * REPLACE ({change}) FROM clicks"
            file = rewritten(self._files[0], query, self._folder / "awkward.csv")
            print(f"{title}:", self._to_cases(f"awkward-{number}", file).beside(self._one, "usual"))

    def requests(self) -> None:
        file, workspace = request_month(self._folder, 2 * self._clicks), self._folder / "requests"
        steps = (
            botsieve(workspace, "import", "requests", file),
            botsieve(workspace, "score", "users"),
        )
        print(f"  import {steps[0]}; score {steps[1]}")
        count, cost = Workspace(workspace).read().count("requests"), steps[0] + steps[1]
        print(
            f"{count:,} requests, CSV to scored users:",
            cost.beside(bare_load(file), "the bare load"),
        )

    @cached_property
    def _files(self) -> list[Path]:
        kept = sorted(self._logs.glob("clicks-*.csv"))[: self._months]
        if len(kept) == self._months:
            return kept
        return list(click_months(self._logs, self._months, self._clicks))

    @cached_property
    def _trained(self) -> tuple[Path, Cost]:
        """A workspace with a model of the first month, and no clicks."""
        workspace = self._folder / "trained"
        botsieve(workspace, "import", "clicks", self._files[0])
        cost = botsieve(workspace, "train", "clicks")
        botsieve(workspace, "import", "take-back", 1)
        return workspace, cost

    @cached_property
    def _one(self) -> Cost:
        return self._to_cases("one", self._files[0])

    @cached_property
    def _all(self) -> Cost:
        return self._to_cases("all", *self._files)

    def _to_cases(self, name: str, *files: Path) -> Cost:
        workspace = self._folder / name
        if not workspace.exists():
            shutil.copytree(self._trained[0], workspace, ignore=shutil.ignore_patterns("*.parquet"))
        importing = botsieve(workspace, "import", "clicks", *files)
        scoring, grouping = botsieve(workspace, "score", "clicks"), python("-c", _CASES, workspace)
        print(f"  import {importing}; score {scoring}; cases {grouping}")
        return importing + scoring + grouping


def main(
    parts: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(PARTS)}.")] = None,
    months: Annotated[int, typer.Option(min=2)] = 10,
    clicks_per_month: int = 5_000_000,
    logs: Annotated[
        Path | None, typer.Option(help="Keep the logs here, for later runs of that size.")
    ] = None,
) -> None:
    if unknown := set(parts or ()) - set(PARTS):
        raise typer.BadParameter(f"There is no part {min(unknown)!r}.")
    print(f"Simulated data, {clicks_per_month:,} clicks a month")
    with tempfile.TemporaryDirectory() as folder:
        run = Run(Path(folder), logs or Path(folder, "logs"), months, clicks_per_month)
        for part in parts or PARTS:
            getattr(run, part)()


typer.run(main)
