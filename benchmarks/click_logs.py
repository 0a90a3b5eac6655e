"""The workspaces that the click models are measured in, each with the truth of its clicks."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pandas as pd

from botsieve.ingest.load import import_clicks
from botsieve.simulate.files import write_world
from botsieve.simulate.world import World
from botsieve.workspace import Workspace

NEW_KINDS = ["swarm", "rival"]
"""Attackers that first appear in the simulator's third month."""
FIRST_LATER_DAY = date(2025, 11, 1)


@dataclass(frozen=True)
class Log:
    workspace: Workspace
    truth: pd.DataFrame
    """By `click_id`: `true_spam` and `true_kind`."""


def simulated_log(world: World, folder: Path) -> Log:
    """Imported with the staff's imperfect labels. The truth stays outside the workspace."""
    files = write_world(world, folder / "files", truth=True)
    workspace = Workspace(folder / "workspace")
    import_clicks(workspace, [file for file in files if file.name.startswith("clicks")])
    truth = pd.concat(pd.read_parquet(file) for file in files if file.name.startswith("truth"))
    return Log(workspace, truth.astype({"click_id": "str"}).set_index("click_id"))


def stand_in_log(access_log: Path, folder: Path) -> Log:
    """Declared crawlers as labels. The user agent is left out, so that nothing can read it."""
    first = Workspace(folder / "with-user-agents")
    import_clicks(first, [access_log])
    clicks = first.read().frame(
        """
        SELECT click_id, time AS utc_time, ip, url, store_id, product_id, category_id,
            top_category_id, (crawler IS NOT NULL)::INT AS label
        FROM clicks
        """
    )
    clicks.to_parquet(folder / "clicks.parquet")
    workspace = Workspace(folder / "workspace")
    import_clicks(workspace, [folder / "clicks.parquet"])
    truth = clicks.set_index("click_id")["label"].astype(bool).rename("true_spam").to_frame()
    return Log(workspace, truth.assign(true_kind="unknown"))
