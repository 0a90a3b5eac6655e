import os
import shutil
import sys
from functools import partialmethod
from unittest.mock import Mock

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from botsieve.workspace import Workspace

# Tests run side by side, each worker on one core.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

WORKER = os.environ.get("PYTEST_XDIST_WORKER")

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
def run_folder(tmp_path_factory):
    """One folder for all the workers of a run."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if WORKER else own


@pytest.fixture(scope="session")
def built_small(run_folder):
    """A small simulated site, trained and scored once. November waits for review. Only read it."""
    from small_site import build

    return build(run_folder / "small-site", users_first=WORKER == "gw1")


@pytest.fixture(scope="session", autouse=bool(WORKER))
def compiled(built_small):
    """Workers share out Numba's compiling before their first test, or each would do all of it."""


@pytest.fixture
def small(built_small, tmp_path):
    """A copy of the small site that a test may change."""
    return Workspace(shutil.copytree(built_small.path, tmp_path / "small"), actor="analyst-1")


@pytest.fixture(scope="session")
def built_disguised(run_folder):
    from builders import built_once
    from users.disguised import build

    (run_folder / "disguised").mkdir(exist_ok=True)
    return built_once(run_folder / "disguised", build)


@pytest.fixture
def disguised(built_disguised, tmp_path):
    """A scored week with one group of ids and one crawl inside a person's week."""
    copy = shutil.copytree(built_disguised.path, tmp_path / "disguised")
    return Workspace(copy, actor="analyst-1")


@pytest.fixture(scope="session")
def built_sample(run_folder):
    """The whole sample, for slow tests. BOTSIEVE_TEST_SAMPLE names a folder to keep it in."""
    from botsieve.models.users.scoring import score_users
    from botsieve.sample import build_sample

    folder = os.environ.get("BOTSIEVE_TEST_SAMPLE") or run_folder / "built-sample"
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


@pytest.fixture
def open_page(monkeypatch):
    """`open_page(workspace, "review", month="2025-11")` draws the console without a browser.

    The keywords are the link's parameters. It gives Streamlit's AppTest, which has run once.
    """
    from streamlit.components.v2.component_manager import BidiComponentManager
    from streamlit.runtime.scriptrunner import ScriptRunner
    from streamlit.testing.v1 import AppTest

    import app
    from pages.menu import script_of

    # AppTest knows only scripts, so its runner is handed what `st.App` hands the server's.
    as_served = {"script_entrypoint": app.console, "on_script_error": app._as_message}
    monkeypatch.setattr(ScriptRunner, "__init__", partialmethod(ScriptRunner.__init__, **as_served))
    # A run replaces it, and a process that is spawned later would start from the console.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    # The search of every installed package for components takes longer than most pages.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", Mock())

    def run(workspace, name, **link):
        monkeypatch.setenv("BOTSIEVE_WORKSPACE", str(workspace.path))
        page = AppTest.from_file(app.__file__, default_timeout=600)
        page.session_state["analyst"] = workspace.actor
        page.query_params.update(link)
        page.switch_page(script_of(name)).run()
        assert not page.exception, "\n".join(page.exception[0].stack_trace)
        return page

    return run


@pytest.fixture(scope="session")
def postgresql():
    """The URL of a server of the tests' own."""
    import servers

    with servers.postgresql() as url:
        yield url
