import pytest

from botsieve.workspace import Workspace
from upkeep import shop as steps
from upkeep.traces import copy_of


@pytest.fixture(scope="session")
def built_shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    workspace = Workspace(folder / "workspace", actor="analyst-1")
    steps.import_logs(workspace, folder)
    steps.review(workspace, folder)
    return workspace.path


@pytest.fixture
def shop(built_shop, tmp_path):
    """A copy of the reviewed shop that a test may change."""
    return copy_of(built_shop, tmp_path / "shop")
