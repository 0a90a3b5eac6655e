"""The thesis's 312 features by the sweep, and by DuckDB window SQL.

python -m benchmarks.features
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import typer

from benchmarks.click_logs import simulated_log
from benchmarks.window_sql import window_features_in_sql
from botsieve.clicks.features import WINDOW_FEATURES, window_features
from botsieve.clicks.log import load_log
from botsieve.models.cards import Matrix
from botsieve.simulate.world import World
from botsieve.workspace import Snapshot
from botsieve.workspace.period import ALWAYS


def by_sweep(snapshot: Snapshot) -> Matrix:
    log = load_log(snapshot, ALWAYS)
    values = np.empty((len(log.time_us), len(WINDOW_FEATURES)), np.float32)
    window_features(log, np.arange(len(values)), values)
    return values


def _timed(way: Callable[[Snapshot], Matrix], snapshot: Snapshot) -> tuple[Matrix, float]:
    start = time.perf_counter()
    return way(snapshot), time.perf_counter() - start


def main(clicks: int = 500_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        world = World(seed=301, months=1, clicks_per_month=clicks)
        snapshot = simulated_log(world, Path(folder)).workspace.read()
        swept = by_sweep(snapshot)  # compiles the sweep, on its first use after an installation
        sweep_s = median(_timed(by_sweep, snapshot)[1] for _ in range(3))
        print(f"{len(swept):,} simulated clicks. The sweep, 312 features: {sweep_s:.2f} s")
        in_sql, sql_s = _timed(window_features_in_sql, snapshot)
        for column, name in enumerate(WINDOW_FEATURES):
            np.testing.assert_allclose(in_sql[:, column], swept[:, column], rtol=1e-6, err_msg=name)
        print(f"Window SQL, equal values: {sql_s:.1f} s, {sql_s / sweep_s:.0f} times as long")


if __name__ == "__main__":
    typer.run(main)
