import shutil
from datetime import date

import pytest

from botsieve.models.clicks.training import train_clicks
from botsieve.workspace import Workspace
from builders import built_once, store
from models.market import market


@pytest.fixture(scope="session")
def trained_market(run_folder):
    def train(workspace, _):
        store(workspace, "clicks", market())
        train_clicks(workspace, until=date(2025, 10, 5))

    return built_once(run_folder / "market", train)


@pytest.fixture
def trained(trained_market, tmp_path):
    """The market from 20 September to 19 October, with a model of the days before 5 October."""
    return Workspace(shutil.copytree(trained_market.path, tmp_path / "market"), actor="analyst-1")
