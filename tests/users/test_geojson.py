import json
import re
from dataclasses import replace

from botsieve.users.geojson import geojson_name, trail_geojson
from users.trails import requests, stored_trail


def features(workspace, rows):
    by_kind = {}
    text = trail_geojson(stored_trail(workspace, rows), simulated=False)
    for feature in json.loads(text)["features"]:
        by_kind.setdefault(feature["properties"]["kind"], []).append(feature)
    return by_kind


def test_the_path_breaks_at_a_jump_and_every_request_is_there(workspace):
    lines = ["10:00 59 18", "10:15 59.001 18", "10:16 nan nan", "10:17 50 10", "10:30 50.1 10"]
    found = features(workspace, requests(*lines, url="/sök?q=1"))
    assert found["path"][0]["geometry"]["coordinates"] == [
        [[18, 59], [18, 59.001]],
        [[10, 50], [10, 50.1]],
    ]
    assert found["jump"][0]["geometry"]["coordinates"] == [[[18, 59.001], [10, 50]]]
    assert [stop["properties"] for stop in found["stop"]] == [
        {"kind": "stop", "time": "2025-11-03T10:00:00Z", "duration_s": 900}
    ]
    assert [bool(request["geometry"]) for request in found["request"]] == [1, 1, 0, 1, 1]
    assert found["request"][2]["properties"]["url"] == "/sök?q=1"


def test_a_path_across_180_degrees_is_cut_there(workspace):
    [path] = features(workspace, requests("10:00 -16 179", "15:00 -20 -177"))["path"]
    assert path["geometry"]["coordinates"] == [[[179, -16], [180, -17]], [[-180, -17], [-177, -20]]]


def test_a_trail_without_coordinates_is_only_requests(workspace):
    assert list(features(workspace, requests("10:00 nan nan"))) == ["request"]


def test_each_users_file_has_a_safe_name_of_its_own(workspace):
    trail = stored_trail(workspace, requests("10:00 59.3 18.0"))
    users = ["anna", "Anna", "åsa", "äsa", "../a/b", "2001:db8::1", "x" * 300, "x" * 301]
    names = [geojson_name(replace(trail, user_id=user), simulated=False) for user in users]
    assert names[0] == "trail-anna-2025-11-03.geojson"
    assert len(set(names)) == len(users)
    assert all(re.fullmatch(r"[a-z0-9._-]{1,100}", name) for name in names)
