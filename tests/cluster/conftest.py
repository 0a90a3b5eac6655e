import shutil
from pathlib import Path

import pandas as pd
import pytest

from botsieve.ingest.load import import_files
from botsieve.scoring import score_month
from botsieve.users import batches
from botsieve.users.measures import visits
from botsieve.workspace import Workspace
from cluster.processes import Processes
from users.disguised import split
from users.trails import lattice

SAMPLE = Path(__file__).parents[2] / "sample_data"


@pytest.fixture(scope="package")
def processes(tmp_path_factory):
    started = Processes(tmp_path_factory.mktemp("dask"))
    yield started
    started.stop()


@pytest.fixture
def scheduler(processes):
    return processes.fill_up()


@pytest.fixture(scope="package", autouse=True)
def small_batches():
    """So that a tiny week has several batches, and takes its norms from only some users."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "BATCH_REQUESTS", 2000)
        patch.setattr(visits, "NORM_REQUESTS", 4000)
        yield


@pytest.fixture(scope="package")
def logs(tmp_path_factory):
    """A simulated week across a month's end: clicks in files by time, and requests shuffled.

    Twenty of its users are one group.
    """
    folder = tmp_path_factory.mktemp("logs")
    for table, clock in {"clicks": "tidpunkt", "requests": "time"}.items():
        rows = pd.concat(pd.read_parquet(SAMPLE / f"{table}-2025-{m}.parquet") for m in (10, 11))
        rows = rows[rows[clock].between("2025-10-27", "2025-11-03", inclusive="left")]
        if table == "requests":
            crawl = split(lattice(10), hour=-100)[["user_id", "time", "lat", "lon"]]
            crawl["time"] = crawl["time"].dt.tz_localize("UTC").astype(rows["time"].dtype)
            crawl["url"] = [f"/nearby?lat={y}&lon={x}" for y, x in crawl[["lat", "lon"]].to_numpy()]
            rows = pd.concat([rows, crawl.drop(columns=["lat", "lon"]).assign(simulated=True)])
            rows = rows.drop_duplicates().sample(frac=1, random_state=0)
        else:  # with referrers, one machine also judges visits and gathers fleets
            rows = rows.drop(columns="referrer")
        (folder / table).mkdir()
        third = len(rows) // 3 + 1
        for n in range(3):
            rows[n * third : (n + 1) * third].to_parquet(
                folder / table / f"{n}.parquet", index=False
            )
    return folder


@pytest.fixture(scope="package")
def imported(logs, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("imported"), actor="set-up")
    for table in "clicks", "requests":
        import_files(workspace, table, [logs / table])
    return workspace


@pytest.fixture
def unscored(imported, tmp_path):
    return Workspace(shutil.copytree(imported.path, tmp_path / "unscored"), actor="analyst-1")


@pytest.fixture(scope="package")
def alone(imported, small_batches, tmp_path_factory):
    """The logs, scored on this machine."""
    folder = shutil.copytree(imported.path, tmp_path_factory.mktemp("alone") / "workspace")
    score_month(workspace := Workspace(folder, actor="set-up"))
    return workspace
