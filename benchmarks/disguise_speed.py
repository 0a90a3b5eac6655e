"""What groups and stretches add to the time from a CSV of requests to scored users.

    python -m benchmarks.disguise_speed [--requests 10000000]

The baseline is the same scoring in the same process, with both searches taken out.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pandas as pd

from benchmarks.scale.logs import request_month
from botsieve.ingest.load import import_requests
from botsieve.models.users import judging
from botsieve.models.users.scoring import score_users
from botsieve.workspace import Workspace

MONTH = "2025-11"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000_000)
    with TemporaryDirectory() as name:
        folder = Path(name)
        file, workspace = (
            request_month(folder, parser.parse_args().requests),
            Workspace(folder / "w"),
        )
        imported = _cpu_s("Import", lambda: import_requests(workspace, [file]))
        nobody = pd.DataFrame(columns=["user_id", "group_id"], dtype="str")
        with (
            patch.object(judging, "week_groups", lambda *_: nobody),
            patch.object(judging, "batch_stretches", lambda *_: []),
        ):
            weeks = _cpu_s("Scoring weeks alone", lambda: score_users(workspace, MONTH))
        everything = _cpu_s("With groups and stretches", lambda: score_users(workspace, MONTH))
        print(
            f"{workspace.read().count('requests'):,} simulated requests: scoring takes "
            f"{everything / weeks:.2f} times as long, and "
            f"{(imported + everything) / (imported + weeks):.2f} times with the import"
        )


def _cpu_s(step: str, work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    print(f"{step}: {(spent := time.process_time() - started):.1f} CPU seconds", flush=True)
    return spent


if __name__ == "__main__":
    main()
