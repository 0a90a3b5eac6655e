"""The thesis's 312 features by the sweep, by DuckDB window SQL and by Polars' rolling windows.

python -m benchmarks.features
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
import typer

from benchmarks.click_logs import simulated_log
from benchmarks.window_sql import window_features_in_sql
from botsieve.clicks.features import ORIGINS, SPANS_S, TARGETS, WINDOW_FEATURES, window_features
from botsieve.clicks.log import load_log
from botsieve.models.cards import Matrix
from botsieve.simulate.world import World
from botsieve.workspace import Snapshot
from botsieve.workspace.period import ALWAYS

# Polars has no sliding distinct count: it would count each window afresh, in quadratic time.
COUNTS_AND_SHARES = [name for name in WINDOW_FEATURES if "_distinct_" not in name]


def by_sweep(snapshot: Snapshot) -> Matrix:
    log = load_log(snapshot, ALWAYS)
    values = np.empty((len(log.time_us), len(WINDOW_FEATURES)), np.float32)
    window_features(log, np.arange(len(values)), values)
    return values


def by_polars(snapshot: Snapshot) -> Matrix:
    keys = ", ".join([*ORIGINS, *(f"{target}_id AS {target}" for target in TARGETS)])
    clicks = pl.DataFrame(
        snapshot.arrow(f"SELECT time, {keys} FROM clicks ORDER BY time, click_id")
    )

    def near(span_s: int, *shared: str) -> pl.Expr:
        window = {"period": f"{span_s}s", "offset": f"-{span_s // 2}s"}
        count = pl.len().rolling("time", closed="both", **window).over(shared)
        return pl.when(pl.all_horizontal(pl.col(shared).is_not_null())).then(count)

    columns = {}
    for origin in ORIGINS:
        for span, span_s in SPANS_S.items():
            columns[f"{origin}_clicks_{span}"] = near(span_s, origin)
            for target in TARGETS:
                columns[f"{origin}_same_{target}_{span}"] = near(span_s, origin, target)
    counts = clicks.select(**columns)
    shares = {
        name.replace("_same_", "_share_"): pl.col(name)
        / pl.col(f"{name.split('_')[0]}_clicks_{name.split('_')[-1]}")
        for name in columns
        if "_same_" in name
    }
    return counts.with_columns(**shares).select(COUNTS_AND_SHARES).cast(pl.Float32).to_numpy()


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
        for title, way, names in [
            ("DuckDB window SQL", window_features_in_sql, WINDOW_FEATURES),
            ("Polars rolling windows", by_polars, COUNTS_AND_SHARES),
        ]:
            values, taken_s = _timed(way, snapshot)
            for column, name in enumerate(names):
                ours = swept[:, WINDOW_FEATURES.index(name)]
                np.testing.assert_allclose(values[:, column], ours, rtol=1e-6, err_msg=name)
            print(
                f"{title}, {len(names)} features, equal values: {taken_s:.1f} s, "
                f"{taken_s / sweep_s:.0f} times as long"
            )


if __name__ == "__main__":
    typer.run(main)
