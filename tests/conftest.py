import os
import shutil

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from botsieve.workspace import Workspace

# Tests run side by side, each worker on one core.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def empty_folder(tmp_path_factory):
    """Copying a new workspace is much quicker than making one."""
    return Workspace(tmp_path_factory.mktemp("empty") / "workspace").path


@pytest.fixture
def workspace(empty_folder, tmp_path):
    return Workspace(shutil.copytree(empty_folder, tmp_path / "workspace"), actor="analyst-1")


@pytest.fixture(scope="session")
def built_sample(tmp_path_factory):
    """The sample, trained and scored once. BOTSIEVE_TEST_SAMPLE names a folder to keep it in."""
    from botsieve.models.users.scoring import score_users
    from botsieve.sample import build_sample

    run = tmp_path_factory.getbasetemp()
    shared = run.parent if "PYTEST_XDIST_WORKER" in os.environ else run
    folder = os.environ.get("BOTSIEVE_TEST_SAMPLE") or shared / "built-sample"
    sample = Workspace(folder, actor="set-up")
    build_sample(sample)
    score_users(sample)  # waits for the sample's own job
    return sample


@pytest.fixture
def sample(built_sample, tmp_path):
    """A copy of the sample that a test may change."""
    return Workspace(shutil.copytree(built_sample.path, tmp_path / "sample"), actor="analyst-1")


@pytest.fixture
def botsieve():
    """Run a command in this process and give its output. A BotsieveError is raised as it is."""
    from botsieve.cli import app

    def run(workspace, *arguments):
        options = ["--workspace", workspace.path, "--actor", workspace.actor, *arguments]
        result = CliRunner().invoke(app, list(map(str, options)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run
