import pytest

from botsieve.settings import change_settings
from ingest.logs import cells, combined, csv, rejections


def gateway(*urls):
    rows = (f'2025-11-03 10:00:{n:02},u1,"{url}"' for n, url in enumerate(urls))
    return csv("time,user_id,url", *rows)


def test_an_action_is_the_path_with_its_ids_folded(read):
    urls = ["/api/v2/shops/1738/menu?a=1", "https://example.com/u/9f8e7d6c/#top", "/img/a.png"]
    assert cells(
        read(gateway(*urls), "requests"), "action", "topic", "request_type", "place_id"
    ) == [
        ("/api/v2/shops/{id}/menu", "shops", "api", "1738"),
        ("/u/{id}", "u", "page", None),
        ("/img/*.png", "img", "image", None),
    ]


def test_the_users_own_names_for_actions_and_coordinates(read, workspace):
    names = {"action_names": {r"^/s\b": "Search"}, "lat_parameters": ["y"], "lon_parameters": ["x"]}
    change_settings(workspace, "import", names)
    reading = read(gateway("/s?y=59.3&x=18.1", "/shop/5?lat=1&lon=2"), "requests", workspace)
    assert cells(reading, "action", "lat", "lon") == [
        ("Search", 59.3, 18.1),
        ("/shop/{id}", None, None),
    ]


def test_every_parameter_is_kept_decoded_and_in_order(read):
    [params] = cells(read(gateway("/s?q=r%C3%B6d+hatt&flag&q=a%3Db=c&&"), "requests"), "params")
    assert [tuple(pair.values()) for pair in params] == [
        ("q", "röd hatt"),
        ("flag", ""),
        ("q", "a=b=c"),
    ]


def test_coordinates_come_from_the_url(read):
    urls = [
        "/a?Latitude=59.3&lng=18.1&poi_lat=-33.9&poi_lon=151.2",
        "/a?geohash=u4pruydqqvj",
        "/a?ll=59.3%2C18.1&place_geohash=ezs42",
    ]
    points = cells(read(gateway(*urls), "requests"), "lat", "lon", "place_lat", "place_lon")
    assert points[0] == (59.3, 18.1, -33.9, 151.2)
    assert points[1][:2] == pytest.approx((57.64911, 10.40744), abs=1e-5)
    assert points[2] == pytest.approx((59.3, 18.1, 42.605, -5.603), abs=1e-3)


def test_a_bad_point_is_left_off_and_its_request_stays(read):
    points = ["59,3;18,1", "-17;-179.9", ";", "NaN;NaN", "0;0", "91;18", "59;181", "59;", "inf;x"]
    rows = (f"2025-11-03 10:00:0{n};u1;{point}" for n, point in enumerate(points))
    reading = read(csv("time;user_id;lat;lon", *rows), "requests")
    assert cells(reading, "lat", "lon") == [(59.3, 18.1), (-17, -179.9), *[(None, None)] * 7]
    assert "without their coordinates, which could not be used: 5." in str(reading.report)


def test_a_user_is_the_user_id_or_else_the_address(read):
    rows = ["007,192.0.2.7", ",192.0.2.7", "u2,", ","]
    lines = (f"2025-11-03 10:00:0{n},/a,{row}" for n, row in enumerate(rows))
    reading = read(csv("time,url,user_id,ip", *lines), "requests")
    assert cells(reading, "user_id") == ["007", "192.0.2.7", "u2"]
    assert rejections(reading) == [(5, "There is neither a user nor an address")]


def test_a_session_in_the_path_is_hashed_and_the_query_stays(read):
    [(url, lat)] = cells(read(gateway("/a;jsessionid=F00?lat=1&lon=2"), "requests"), "url", "lat")
    assert "F00" not in url
    assert lat == 1


@pytest.mark.slow
def test_secret_parameters_are_hashed_wherever_they_stand(load, workspace):
    change_settings(workspace, "import", {"secret_parameters": ["access_token"]})
    urls = [
        "/a?accessToken=hunter2&page=1",
        "/a?page=2&access-token=hunter2",
        "/a?access_token=hunter3",
        "/a?next=%2Fb%3Faccess_token%3Dhunter4",
        "/a?no_access_token=plain",
    ]
    log = "".join(combined(second=n, request=f"GET {url} HTTP/1.1") for n, url in enumerate(urls))
    log = log.replace('"-"', '"https://example.com/?access_token=hunter5"')
    log += (
        combined("?", request="GET /?access_token=hunter6 HTTP/1.1")
        + "GET /?access_token=hunter7\n"
    )
    for table in ("requests", "clicks"):
        assert load(log, table=table).rejected == 2

    snapshot = workspace.read()
    for table in ("requests", "clicks", "rejected_rows"):
        assert "hunter" not in str(snapshot.rows(f"FROM {table}"))
    first, second, third, _, plain = (
        {pair["key"]: pair["value"] for pair in params}
        for (params,) in snapshot.rows("SELECT params FROM requests ORDER BY time")
    )
    assert first["accessToken"] == second["access-token"] != third["access_token"]
    assert (first["page"], plain) == ("1", {"no_access_token": "plain"})
    assert load(log, table="requests").duplicates == 5
