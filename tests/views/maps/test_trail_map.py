import json
import re
from datetime import datetime, timedelta
from urllib.parse import unquote

import numpy as np
import pytest
from plotly.colors import hex_to_rgb

from botsieve.errors import BotsieveError
from botsieve.review.user_groups import load_group
from botsieve.settings import change_settings
from botsieve.users.geometry import distance_km
from botsieve.users.thinning import thinned
from botsieve.users.trail import load_group_trail, load_trail
from botsieve.views.maps.basemap import Look
from botsieve.views.maps.trail_map import fit_trail, trail_map
from botsieve.views.rhythm import daily_rhythm, timeline
from botsieve.views.theme import NEUTRAL
from users.disguised import GROUP
from users.trails import WEEK, requests, stored_trail, track


def spec(trail, look=None, shown=None, **options):
    points = thinned(trail, trail.requests if shown is None else shown)
    view = fit_trail(trail.requests, 600, 400)
    return trail_map(trail, points, view, look or Look(), **options).to_json()


def layers(trail, **options):
    return {layer["id"]: layer["data"] for layer in json.loads(spec(trail, **options))["layers"]}


@pytest.fixture
def trail(workspace):
    lines = [
        "10:00 59.33 18",
        "10:20 59.33 18.001",
        "10:21 nan nan",
        "10:22 55.6 13",
        "11:00 55.7 13",
    ]
    places = {"place_lat": [59.34, *[None] * 4], "place_lon": [18.02, *[None] * 4]}
    return stored_trail(workspace, requests(*lines, url="@@=<b>x</b>", status=200, **places))


def test_the_map_shows_the_path_stops_places_and_jumps(trail):
    drawn = layers(trail, marked=trail.requests[2:4])
    assert [row["number"] for row in drawn["requests-0"]] == [0, 1, 3, 4]
    assert len({tuple(row["colour"]) for row in drawn["requests-0"]}) == 4
    assert [row["path"] for row in drawn["path"]] == [
        [[18, 59.33], [18.001, 59.33]],
        [[13, 55.6], [13, 55.7]],
    ]
    assert [row["tip"] for row in drawn["jumps-0"]] == ["Impossible jump: 511 km in 2 min"]
    assert [row["tip"] for row in drawn["stops-0"]] == ["Stop of 20 min from Mon 03 Nov 11:00"]
    assert drawn["sight-lines"] == [{"path": [[18, 59.33], [18.02, 59.34]]}]
    assert drawn["marked"] == [{"at": [13, 55.6]}]
    assert "Gävle" in [row["text"] for row in drawn["cities"]]
    assert drawn["land"] and drawn["borders"]


def test_a_tooltip_never_begins_with_the_users_text(trail):
    assert layers(trail)["requests-0"][0]["tip"] == "Mon 03 Nov 11:00:00 · status 200\n@@=<b>x</b>"


def test_only_street_tiles_name_anything_to_fetch(trail):
    assert "http" not in spec(trail)
    assert json.loads(spec(trail))["mapStyle"] == "__MAP_STYLE__"  # None would fetch CARTO's
    tiled = json.loads(spec(trail, Look(dark=True, street_tiles=True)))
    assert "cartocdn.com/gl/dark-matter" in tiled["mapStyle"]
    assert "land" not in [layer["id"] for layer in tiled["layers"]]


def test_the_scale_bar_and_the_rings_are_as_long_as_they_say(trail):
    drawn, view = layers(trail), fit_trail(trail.requests, 600, 400)
    _, (west, lat), (east, _), _ = drawn["scale"][0]["path"]
    assert drawn["scale-label"][0]["text"] == "200 km"
    assert distance_km(lat, west, lat, east) == pytest.approx(200, rel=0.001)
    lons, lats = np.array(drawn["rings"][0]["path"]).T
    assert drawn["ring-labels"][0]["text"] == "20 km"
    assert distance_km(view.lat, view.lon, lats, lons) == pytest.approx(20, rel=0.001)


def test_an_empty_stretch_of_time_draws_only_the_ground(trail):
    drawn = layers(trail, shown=trail.requests[:0])
    assert drawn["land"] and not drawn["requests-0"] + drawn["path"] + drawn["jumps-0"]


def test_a_stray_fix_is_drawn_but_neither_joined_nor_fitted(workspace):
    trail = stored_trail(workspace, requests("10:00 59 18", "10:01 10 10", "10:02 59.01 18"))
    drawn = layers(trail)
    assert drawn["requests-0"][1]["tip"].endswith("stray fix")
    assert [row["path"] for row in drawn["path"]] == [[[18, 59], [18, 59.01]]]
    assert fit_trail(trail.requests, 600, 400).lat == pytest.approx(59.005)


def test_a_log_with_only_viewed_places_maps_those(workspace):
    trail = stored_trail(workspace, requests("10:00 nan nan", place_lat=59.0, place_lon=18.0))
    assert [row["at"] for row in layers(trail)["requests-0"]] == [[18, 59]]


@pytest.mark.slow
def test_100000_points_make_a_small_map(workspace):
    steps = np.random.default_rng(1).normal(0, 0.001, (2, 100_000)).cumsum(axis=1)
    rows = track(59 + steps[0], 18 + steps[1]).assign(url="/search?q=" + "x" * 500)
    assert len(spec(stored_trail(workspace, rows))) < 700_000


def test_the_timeline_and_the_rhythm_count_every_request_in_local_time(trail):
    assert sum(timeline(trail, dark=False, height=200).data[0].y) == 5
    assert list(daily_rhythm(trail, "#000000").data[0].customdata[0][10:13]) == [0, 4, 1]


def test_a_teams_own_server_is_all_that_its_map_names(trail):
    tiles = "http://tiles.test/{z}/{x}/{y}.png"
    style = json.loads(spec(trail, Look(street_tiles=True, tile_server=tiles)))["mapStyle"]
    assert json.loads(unquote(style.partition(",")[2]))["sources"]["own"]["tiles"] == [tiles]
    styled = spec(trail, Look(street_tiles=True, tile_server="http://tiles.test/style.json"))
    assert re.findall(r'http[^"]*', styled) == ["http://tiles.test/style.json"]


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("tiles.test/{z}/{x}/{y}.png", "must begin with http"),
        ("https://tiles.test/streets", "must hold"),
        ("https://me:pw@tiles.test/{z}/{x}/{y}.png", "password"),
        ("https://{s}.tiles.test/{z}/{x}/{y}.png", "server's names"),
        ("https://tiles.test/{z}/{x}/{y}.pbf", "style.json"),
    ],
)
def test_an_address_that_can_show_no_streets_is_refused(workspace, address, cause):
    with pytest.raises(BotsieveError, match=cause):
        change_settings(workspace, "map", {"tile_server": address})


def test_a_groups_path_is_coloured_by_id_and_grey_where_one_is_left_out(disguised):
    ids = load_group(disguised.read(), GROUP).user_ids
    trail = load_group_trail(disguised.read(), GROUP, WEEK, ids).leaving_out(["bot-01"])
    colours = [tuple(point["colour"]) for point in layers(trail)["requests-0"]]
    assert len(set(colours)) == 20 and colours == colours[:20] * 5
    assert colours[1] == hex_to_rgb(NEUTRAL)
    assert [tuple(leg["colour"]) for leg in layers(trail)["path"]] == colours[1:]


def test_a_stretch_is_marked_on_the_map_and_the_timeline_among_several_weeks(disguised):
    trail = load_trail(disguised.read(), "anna", WEEK, also=[WEEK - timedelta(days=7)])
    assert len(trail.requests) == 150 + 144 + 40 and len(layers(trail)["stretch"]) == 144
    [band] = timeline(trail, False, 50).layout.shapes
    assert band.x0 <= datetime(2025, 11, 5, 2) < datetime(2025, 11, 5, 3, 12) <= band.x1
    assert band.x1 - band.x0 <= timedelta(hours=6)
