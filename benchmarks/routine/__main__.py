"""python -m benchmarks.routine [PART]...

Run it alone. All of it takes about a quarter of an hour.
"""

import os
import shutil
import tempfile
import time
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.routine import inputs
from benchmarks.routine.posting import peak_gb
from benchmarks.scale.cost import Cost, bare_load, botsieve, program, python
from benchmarks.scale.logs import click_months, rewritten
from botsieve import Workspace, decide_clicks, find_clicks
from botsieve.workspace.jobs import recent_jobs

PARTS = ["night", "narrow", "log", "sample", "months", "lists", "rates", "decisions", "posting"]

_MONTH = ("--month", "2025-10")
_FLAGS = "SELECT click_id, cause, finding_id FROM click_flags ORDER BY ALL"
_SAMPLE = "import sys, botsieve.sample as s; s.build_sample(s.Workspace(sys.argv[1]))"


class Run:
    """Each part prints its lines. What several need is made once, by the first that asks."""

    def __init__(self, folder: Path, scale: float) -> None:
        self._folder, self._scale = folder, scale

    def night(self) -> None:
        *earlier, last = inputs.days_of(self._clicks(2_400_000), days := self._folder / "days")
        whole, nightly = self._folder / "whole", self._folder / "nightly"
        for workspace in whole, nightly:
            botsieve(workspace, "nightly", "add-source", "days", "clicks", days)
        month = botsieve(whole, "nightly")
        last = last.rename(self._folder / last.name)
        botsieve(nightly, "nightly")
        last.rename(days / last.name)
        day = botsieve(nightly, "nightly")
        same = Workspace(whole).read().rows(_FLAGS) == Workspace(nightly).read().rows(_FLAGS)
        print(f"A night with day {len(earlier) + 1}:", day.beside(month, "the whole month"))
        print(f"  The flags are {'the same as' if same else 'NOT those'} of a fresh scoring")

    def narrow(self) -> None:
        file = inputs.nine_columns(self._clicks(5_000_000), self._folder / "narrow.csv")
        cost = self._to_scores("narrow", file)
        print("Nine columns, CSV to scores:", cost.beside(bare_load(file), "the bare load"))

    def log(self) -> None:
        lines = round(1_500_000 * self._scale)
        file = inputs.access_log(self._clicks(500_000), lines, self._folder / "access.log")
        cost = self._to_scores("log", file)
        if not shutil.which("goaccess"):
            print(f"{lines:,} lines to scored clicks: {cost}. Install goaccess for the baseline.")
            return
        report = ["--log-format=COMBINED", "--no-progress", "-o", self._folder / "report.html"]
        print(f"{lines:,} lines:", cost.beside(program("goaccess", file, *report), "GoAccess"))

    def sample(self) -> None:
        again = python("-c", _SAMPLE, self._folder / "sample")
        _wait_for_jobs(Workspace(self._folder / "sample"))
        empty = {
            name: str(self._folder / name) for name in ("NUMBA_CACHE_DIR", "PYTHONPYCACHEPREFIX")
        }
        first = python("-c", _SAMPLE, self._folder / "first", environment=os.environ | empty)
        print("The sample, with nothing compiled:", first.beside(again, "with all compiled"))
        _wait_for_jobs(Workspace(self._folder / "first"))

    def months(self) -> None:
        costs = {}
        for count in (6, 60):
            workspace = self._folder / f"months-{count}"
            botsieve(
                workspace,
                "import",
                "clicks",
                inputs.small_months(count, workspace.with_suffix(".csv")),
            )
            costs[count] = botsieve(workspace, "score", "clicks"), self._export(workspace)
        for name, many, few in zip(("scoring", "export stores"), costs[60], costs[6], strict=True):
            print(f"60 months of 50 clicks, {name}:", many.beside(few, "6 months"))

    def lists(self) -> None:
        workspace = self._copy("lists")
        none = botsieve(workspace, "cases", *_MONTH)
        inputs.list_many(Workspace(workspace), 10_000)
        print(
            "cases with 10,000 list entries:",
            botsieve(workspace, "cases", *_MONTH).beside(none, "none"),
        )

    def rates(self) -> None:
        workspace = self._copy("rates")
        none = self._export(workspace, *_MONTH)
        busiest = "SELECT store_id FROM clicks GROUP BY ALL ORDER BY count(*) DESC, store_id"
        stores = [store for (store,) in Workspace(workspace).read().rows(busiest)]
        file = inputs.dated_rates(stores, date(2025, 10, 1), 10_000, self._folder / "rates.csv")
        botsieve(workspace, "rates", file)
        print(
            "An export with 10,000 dated rates:",
            self._export(workspace, *_MONTH).beside(none, "none"),
        )

    def decisions(self) -> None:
        workspace = Workspace(self._copy("decisions"))
        clicks = find_clicks(workspace, limit=round(200_000 * self._scale) + 40)

        def twenty(start: int) -> tuple[float, float]:
            began, before = time.perf_counter(), _bytes_in(workspace.path / "data")
            for number in range(start, start + 20):
                decide_clicks(
                    workspace, clicks[number : number + 1], "spam", "One", method="standing"
                )
            return (time.perf_counter() - began) / 20, (
                _bytes_in(workspace.path / "data") - before
            ) / 20

        first = twenty(0)
        decide_clicks(workspace, clicks[40:], "spam", "Many", method="standing")
        for when, (seconds, written) in (("before", first), ("after", twenty(20))):
            print(f"One click {when} {len(clicks) - 40:,}: {seconds:.2f} s, {written / 1e3:.1f} kB")

    def posting(self) -> None:
        some = f"FROM clicks LIMIT {round(100_000 * self._scale)}"
        file = rewritten(self._clicks(500_000), some, self._folder / "posted.csv")
        one, many = (peak_gb(self._folder / "posted", file, count) for count in (1, 16))
        print(f"16 files posted at once: {many:.1f} GB, {many / one:.2f} times one ({one:.1f} GB)")

    def _clicks(self, count: int) -> Path:
        """A month of 31 days."""
        if not (file := self._folder / f"clicks-{count}" / "clicks-2025-10.csv").exists():
            [_] = click_months(file.parent, 1, round(count * self._scale), date(2025, 10, 1))
        return file

    def _to_scores(self, name: str, file: Path) -> Cost:
        importing = botsieve(self._folder / name, "import", "clicks", file)
        scoring = botsieve(self._folder / name, "score", "clicks")
        print(f"  import {importing}; score {scoring}")
        return importing + scoring

    @cached_property
    def _scored(self) -> Path:
        """Half a million clicks with no prices of their own."""
        unpriced = "SELECT * EXCLUDE (price) FROM clicks"
        file = rewritten(self._clicks(500_000), unpriced, self._folder / "unpriced.csv")
        self._to_scores("scored", file)
        return self._folder / "scored"

    def _copy(self, name: str) -> Path:
        return Path(shutil.copytree(self._scored, self._folder / name))

    def _export(self, workspace: Path, *month: str) -> Cost:
        return botsieve(workspace, "export", "stores", *month, "-o", self._folder / "stores.csv")


def _wait_for_jobs(workspace: Workspace) -> None:
    while any(job.active for job in recent_jobs(workspace)):
        time.sleep(1)


def _bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*.parquet"))


def main(
    parts: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(PARTS)}.")] = None,
    scale: Annotated[float, typer.Option(help="Of the logs' sizes, for a quick run.")] = 1,
    keep: Annotated[Path | None, typer.Option(help="Work in this folder, and leave it.")] = None,
) -> None:
    if unknown := set(parts or ()) - set(PARTS):
        raise typer.BadParameter(f"There is no part {min(unknown)!r}.")
    print("Simulated data")
    with tempfile.TemporaryDirectory() as folder:
        (place := keep or Path(folder)).mkdir(parents=True, exist_ok=True)
        run = Run(place, scale)
        for part in parts or PARTS:
            getattr(run, part)()


typer.run(main)
