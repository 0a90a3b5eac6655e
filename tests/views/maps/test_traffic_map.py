import json

import pandas as pd

from botsieve.users.traffic import Traffic
from botsieve.views.maps import traffic_map as views
from botsieve.views.maps.basemap import Look
from builders import store
from users.trails import WEEK, requests


def traffic_of(workspace, rows):
    store(workspace, "requests", rows)
    return Traffic(workspace.read(), "2025-11", pd.DataFrame({"user_id": ["anna"], "week": [WEEK]}))


def tips(cells, view):
    layers = json.loads(views.traffic_map(cells, view, Look()).to_json())["layers"]
    return [row["tip"] for layer in layers if layer["id"] == "flagged" for row in layer["data"]]


def test_areas_are_named_and_a_closer_look_parts_their_cells(workspace):
    rows = requests("10:00 55.61 13.01", "10:01 55.63 13.05", "10:02 30 -40", "10:03 55.61 13.01")
    traffic = traffic_of(workspace, rows)
    spots = views.hot_spots(views.area_cells(traffic))
    assert views.busiest_areas(spots) == ["Malmö", "Near 30°, -40°"]
    view, cells = views.closer_look(traffic, spots[spots["area"] == "Malmö"], 600, 400)
    assert tips(cells, view) == [
        "2 flagged and 0 other requests\nBusiest suspect: anna",
        "1 flagged and 0 other requests\nBusiest suspect: anna",
    ]


def test_requests_without_coordinates_are_mapped_by_country(workspace):
    traffic = traffic_of(workspace, requests(*["10:00 nan nan"] * 3, country=["NO", "ZZ", None]))
    assert views.area_cells(traffic).empty
    cells = views.country_cells(traffic.by_country())
    view = views.fit_traffic(cells, 600, 400)
    assert (round(view.lat), round(view.lon)) == (60, 11)
    assert tips(cells, view) == ["1 flagged and 0 other requests\nNorway"]
