import pytest

from builders import built_once
from upkeep import shop as steps
from upkeep.traces import copy_of


@pytest.fixture(scope="session")
def built_shop(run_folder):
    return built_once(run_folder / "shop", steps.import_logs, steps.review, actor="analyst-1").path


@pytest.fixture
def shop(built_shop, tmp_path):
    """A copy of the reviewed shop that a test may change."""
    return copy_of(built_shop, tmp_path / "shop")
