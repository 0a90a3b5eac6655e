import numpy as np
import pandas as pd
import pytest

from botsieve.errors import BotsieveError
from botsieve.review.challenges.rounds import list_rounds
from builders import store
from users.trails import track


def test_the_loop_goes_round_with_the_starter_model(workspace, botsieve, tmp_path):
    north, east = np.divmod(np.arange(400), 20)
    people = [track([59.3, 59.3], [18, 18], f"person-{number}") for number in range(30)]
    store(
        workspace, "requests", pd.concat([track(59 + north / 100, 18 + east / 50, "grid"), *people])
    )
    file = tmp_path / "round.csv"
    options = ["--week", "2025-11-05", "--random", 20, "--output", file]
    assert "Round 1, week of 2025-11-03: 1 hit" in botsieve(
        workspace, "challenges", "draw", *options
    )
    listed = pd.read_csv(file)
    listed["result"] = np.where(listed["user_id"] == "grid", "failed", "passed")
    listed.to_csv(file, index=False)
    assert "20 passed, 1 failed" in botsieve(workspace, "challenges", "import", file)
    assert "no hit: 0.0% (0.0% to 16.8%)" in botsieve(workspace, "challenges", "report")
    botsieve(workspace, "challenges", "export", "--round", 1, "--output", tmp_path / "all.parquet")
    assert pd.read_parquet(tmp_path / "all.parquet")["result"].tolist() == listed["result"].tolist()


def test_no_round_is_drawn_for_a_file_that_cannot_be_written(workspace, botsieve, tmp_path):
    with pytest.raises(BotsieveError, match=r"ends in \.csv"):
        botsieve(workspace, "challenges", "draw", "--output", tmp_path / "round.txt")
    assert list_rounds(workspace.read()) == []
