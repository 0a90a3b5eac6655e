"""The time and peak memory of a step, which runs in a process of its own."""

import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

# A child's peak starts at its parent's, so a small process stands between the two.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_gb: float

    def __add__(self, later: "Cost") -> "Cost":
        return Cost(self.seconds + later.seconds, max(self.peak_gb, later.peak_gb))

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_gb:.1f} GB"

    def beside(self, baseline: "Cost", name: str) -> str:
        return f"{self}: {self.seconds / baseline.seconds:.2f} times {name} ({baseline})"


def program(*arguments: object, environment: Mapping[str, str] | None = None) -> Cost:
    """Start-up counts, as it does for a user."""
    start = time.perf_counter()
    step = [sys.executable, "-S", "-c", _MEASURE, *map(str, arguments)]
    peak = int(subprocess.check_output(step, env=environment))
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - start, peak * unit / 2**30)


def python(*arguments: object, environment: Mapping[str, str] | None = None) -> Cost:
    return program(sys.executable, *arguments, environment=environment)


def botsieve(workspace: Path, *arguments: object) -> Cost:
    return python("-m", "botsieve", "--workspace", workspace, *arguments)


def bare_load(file: Path) -> Cost:
    """The file read into a DuckDB database, and nothing else. The middle one of three runs."""
    load = "import duckdb, sys; duckdb.connect(sys.argv[1]).read_csv(sys.argv[2]).create('rows')"
    costs, database = [], file.with_suffix(".duckdb")
    for _ in range(3):
        costs.append(python("-c", load, database, file))
        database.unlink()
    return sorted(costs, key=lambda cost: cost.seconds)[1]
