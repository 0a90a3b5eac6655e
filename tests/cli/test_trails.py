import json

import pytest

from botsieve.errors import BotsieveError
from builders import store
from users.trails import requests


def test_a_trail_is_written_for_any_day_of_its_week(workspace, botsieve, tmp_path):
    store(workspace, "requests", requests("10:00 59 18", "10:05 59.01 18", user="åsa"))
    file = tmp_path / "trail.geojson"
    said = botsieve(workspace, "trail", "--user", "åsa", "--week", "2025-11-09", "--output", file)
    assert "2 requests from the week of 2025-11-03" in said
    written = json.loads(file.read_bytes())
    assert (written["user_id"], len(written["features"])) == ("åsa", 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [(["bo"], "no requests from"), (["anna", "--week", "2025-11-10"], "begin on 2025-11-03")],
)
def test_a_missing_trail_is_explained(workspace, botsieve, tmp_path, options, message):
    store(workspace, "requests", requests("10:00 59 18"))
    with pytest.raises(BotsieveError, match=message):
        botsieve(workspace, "trail", "--output", tmp_path / "trail.geojson", "--user", *options)
