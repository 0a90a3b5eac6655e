"""What an import of clicks keeps of a server's log."""

from datetime import datetime

import pytest

from botsieve.errors import BotsieveError
from botsieve.ingest.history import take_back
from botsieve.insight.status import status_of
from botsieve.scoring import score_month
from botsieve.settings import change_settings
from botsieve.upkeep.erasure import apply_retention, erase
from botsieve.users.finding import find_trail
from botsieve.workspace.overlay import OverlaySnapshot
from ingest.logs import cells, combined, csv
from upkeep.traces import traces

HTTP = ("referrer", "method", "status", "protocol")
VISIT = "".join(
    [
        combined(second=1, request="GET /robots.txt HTTP/1.1"),
        combined(second=2, request="HEAD /store/7 HTTP/1.1"),
        combined(second=2, request="GET /store/7 HTTP/1.1", referrer="/list"),
        combined(second=3, request="GET /logo.png HTTP/1.1"),
        combined(second=4, request="GET /.env HTTP/1.1", status=404),
        combined(ip="192.0.2.8", second=5, request="GET /store/8 HTTP/1.1"),
    ]
)
# The clicks that the first release made of that visit, by their ids.
FIRST_RELEASE = {
    "e2a1f8bbc0521963f734": "09:00:01Z,192.0.2.7,/robots.txt",
    "39963e3ca70c2758acfd": "09:00:02Z,192.0.2.7,/store/7",
    "39963e3ca70c2758acfd-2": "09:00:02Z,192.0.2.7,/store/7",
    "72acaabfa166eb26966d": "09:00:04Z,192.0.2.7,/.env",
    "26db51386d88dde96c11": "09:00:05Z,192.0.2.8,/store/8",
}
AS_FIRST_RELEASED = csv(
    "click_id,time,ip,url,store",
    *(f"{key},2025-11-03T{row},7" for key, row in FIRST_RELEASE.items()),
)


def counts(workspace):
    return workspace.read().count("clicks"), workspace.read().count("requests")


def requests_of(workspace):
    but_for_imports = "SELECT * EXCLUDE (import_id, click_import_id) FROM requests ORDER BY ALL"
    return workspace.read().rows(but_for_imports)


def test_a_click_keeps_its_referrer_method_status_and_protocol(read):
    line = '192.0.2.7 - - [03/Nov/2025:10:00:01 +0100] "GET /store/7 HTTP/1.0" 302 5 "/list" "-"\n'
    assert cells(read(line), *HTTP) == [("/list", "GET", 302, "HTTP/1.0")]
    assert cells(read(line, "requests"), *HTTP) == [("/list", "GET", 302, "HTTP/1.0")]


@pytest.mark.parametrize("target", ["store", "url"])
def test_a_method_or_status_that_is_not_http_changes_nothing(read, target):
    table = csv(
        f"time,ip,{target},referrer,method,status,protocol",
        "2025-11-03 10:00:01,192.0.2.1,/a,/list,card,approved,https",
        "2025-11-03 10:00:02,192.0.2.1,/a,/list,CPC,1,",
        "2025-11-03 10:00:03,192.0.2.1,/a,/list,,900,",
    )
    assert cells(read(table), *HTTP) == [("/list", None, None, None)] * 3


@pytest.mark.slow
def test_one_import_keeps_every_line_and_its_take_back_removes_both(workspace, load):
    report = load(VISIT)
    assert (report.loaded, report.skipped, report.evidence.loaded) == (2, 4, 6)
    assert "Kept as evidence, in requests: 6 lines." in report.notes
    assert str(status_of(workspace)).splitlines()[1].startswith("2 clicks, 6 requests")
    trail = find_trail(workspace.read(), None, "192.0.2.7", datetime(2025, 11, 3, 9))
    assert trail.user_id == "192.0.2.7"
    assert "Clicks removed: 2. Requests removed: 6." in take_back(workspace, 1)
    assert counts(workspace) == (0, 0)


@pytest.mark.slow
def test_neither_order_nor_repetition_doubles_anything(workspace, load):
    load(VISIT)
    clicks_first = requests_of(workspace)
    assert load(VISIT, table="requests").duplicates == 6
    assert load(VISIT).evidence.duplicates == 6
    assert requests_of(workspace) == clicks_first
    for import_id in (3, 2, 1):
        take_back(workspace, import_id)

    load(VISIT, table="requests")
    assert load(VISIT).loaded == 2
    assert requests_of(workspace) == clicks_first


def test_a_line_that_is_no_click_still_takes_its_number(read):
    reading, released = read(VISIT), list(FIRST_RELEASE)
    assert cells(reading, "click_id") == [released[2], released[4]]
    assert reading.evidence["click_id"].to_pylist()[:3] == released[:3]


def test_a_log_imported_again_after_the_upgrade_adds_evidence_and_no_click(workspace, load):
    load(AS_FIRST_RELEASED)
    report = load(VISIT)
    assert (report.loaded, report.duplicates, report.former_clicks) == (0, 2, 3)
    assert counts(workspace) == (5, 6)
    statuses = "SELECT method, status FROM clicks ORDER BY time, click_id"
    assert workspace.read().rows(statuses)[1:4] == [("HEAD", 200), ("GET", 200), ("GET", 404)]


@pytest.mark.parametrize("column", ["store", "click_id", "price"])
def test_a_table_of_clicks_loses_no_row_and_adds_no_requests(read, column):
    header = f"time,ip,url,method,status,{column}"
    reading = read(csv(header, "2025-11-03 10:00:01,192.0.2.1,/ping,HEAD,404,7"))
    assert (len(reading.rows), reading.evidence) == (1, None)


@pytest.mark.slow
@pytest.mark.parametrize("table", ["clicks", "requests"])
def test_a_log_of_few_clicks_is_not_read_again_in_another_zone(load, table):
    urls = ("/a", "/a.png", "/b.png")
    log = csv("time,ip,url", *(f"2025-11-03 10:00:01,192.0.2.1,{url}" for url in urls))
    load(log)
    with pytest.raises(BotsieveError, match="Import 1 already holds"):
        load(log, table=table, zone="Asia/Tokyo")


def test_a_dry_run_gives_both_tables_to_overlay(workspace, read):
    reading = read(VISIT)
    clicks = OverlaySnapshot(workspace.read(), "clicks", "click_id", reading.rows)
    both = OverlaySnapshot(clicks, "requests", "request_id", reading.evidence)
    assert both.value("SELECT count(*) FROM clicks JOIN requests USING (click_id)") == 2


def test_evidence_alone_starts_no_scoring_of_users(workspace, load):
    load(combined(request="GET /logo.png HTTP/1.1"))
    assert score_month(workspace) == "There is nothing to score yet."


@pytest.mark.slow
def test_erased_evidence_does_not_come_back_with_the_log(workspace, load):
    old = VISIT.replace("/2025:", "/2015:")
    load(old)
    erase(workspace, ips=["192.0.2.7"])
    load(old)
    assert counts(workspace) == (2, 1)

    change_settings(workspace, "privacy", {"keep_months": 12})
    apply_retention(workspace)
    assert load(old).evidence.skips == {"lines that retention has erased": 6}
    assert counts(workspace) == (2, 0)
    assert traces(workspace.path, "192.0.2.7", "192.0.2.8", "/list") == []
