import json
import subprocess
import sys

import pytest

from builders import store
from models.market import market


@pytest.mark.slow
def test_train_score_compare_and_roll_back(botsieve, workspace):
    store(workspace, "clicks", market())
    assert "780 labelled rows" in botsieve(workspace, "train", "clicks", "--until", "2025-10-05")
    assert "2025-10: 988 clicks scored, 228 flagged" in botsieve(workspace, "score", "clicks")
    assert "up to date" in botsieve(workspace, "score", "clicks")

    status = json.loads(botsieve(workspace, "status", "--json"))
    model_id = status["click_model"]
    assert (status["clicks"], status["requests"]) == (1560, 0)
    assert json.loads(botsieve(workspace, "models", "card", model_id))["positives"] == 180
    assert "Unseen sources" in botsieve(workspace, "models", "compare", model_id)
    botsieve(workspace, "models", "activate", "starter-clicks-1")
    assert "* starter-clicks-1" in botsieve(workspace, "models", "list")


def run(workspace, *arguments, options=()):
    command = [sys.executable, *options, "-m", "botsieve", "--workspace", workspace.path]
    return subprocess.run([*command, *arguments], capture_output=True, text=True)


@pytest.mark.slow
def test_an_error_goes_to_standard_error_with_no_traceback(workspace):
    ended = run(workspace, "settings", "set", "site.time_zone", "Mars")
    assert (ended.returncode, ended.stdout) == (1, "")
    assert ended.stderr.startswith("Error: site.time_zone: 'Mars' is not a time zone")


@pytest.mark.slow
@pytest.mark.parametrize("command", ["--help", "status"])
def test_help_and_status_load_no_model_library(workspace, command):
    ended = run(workspace, command, options=["-X", "importtime"])
    loaded = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert ended.returncode == 0 and "typer" in loaded
    assert not loaded & {"xgboost", "shap", "sklearn", "numba", "torch", "streamlit"}
