import json

import pytest

from botsieve.settings import change_settings
from ingest.logs import cells, combined, csv

PAGE = "https://example.com/list"
METHODS = "HEAD, OPTIONS and other methods that fetch no page"
ERRORS, BACKGROUND = "errors (status 400 to 599)", "background calls"
LINES = [
    # request, status, referrer, request_type, why it is no click
    ("GET /store/7", 200, PAGE, "page", None),
    ("GET /feed/", 304, "-", "page", None),
    ("POST /xmlrpc.php", 200, "-", "page", None),
    ("POST /wp-comments-post.php", 302, PAGE, "page", None),
    ("GET /c/123", 302, PAGE, "page", None),
    ("GET /go/123", 301, PAGE, "page", None),
    ("GET /away?store=7", 301, PAGE, "page", None),
    ("POST /api/click?store=7", 204, PAGE, "api", None),
    ("GET /api/products/7", 200, "-", "api", None),
    ("GET /brand/ping", 200, PAGE, "page", None),
    ("GET /product/picture-frame", 200, PAGE, "page", None),
    ("GET /site/contact", 200, PAGE, "page", None),
    ("GET /docs/api/intro.html", 200, PAGE, "api", None),
    ("GET /about", 301, PAGE, "page", None),
    ("HEAD /store/7", 200, "-", "page", METHODS),
    ("OPTIONS *", 200, "-", "page", METHODS),
    ("DEBUG /store/7", 200, "-", "page", METHODS),
    ("GET /store/7", 403, "-", "page", ERRORS),
    ("GET /store/7", 503, "-", "page", ERRORS),
    ("GET /robots.txt", 200, "-", "file", "robots.txt"),
    ("GET /a.css", 404, PAGE, "style", "images, scripts and other assets"),
    ("-", 408, "-", "broken", "broken request lines"),
    ("\\x16\\x03\\x01", 400, "-", "broken", "broken request lines"),
    ("GET /settings/logo", 200, PAGE, "background", BACKGROUND),
    ("GET /amp-helper-frame.html?url=a", 200, PAGE, "background", BACKGROUND),
    ("GET /site/ping", 200, "-", "background", BACKGROUND),
    ("GET /site/searchAutoComplete?q=tv", 200, PAGE, "background", BACKGROUND),
    ("POST /wp-admin/admin-ajax.php", 200, PAGE, "background", BACKGROUND),
    ("POST /wp-cron.php?doing_wp_cron=1", 200, "-", "background", BACKGROUND),
    ("GET /site.webmanifest", 200, "-", "background", BACKGROUND),
    ("GET /api/products/7", 200, PAGE, "background", BACKGROUND),
    ("POST /m/pick?__amp_source_origin=https%3A%2F%2Fa.se", 200, PAGE, "background", BACKGROUND),
    ("POST /seen", 204, PAGE, "background", BACKGROUND),
]


def test_each_line_is_a_click_or_is_counted_by_its_cause(read):
    log = [
        combined(second=n, request=r, status=s, referrer=f) for n, (r, s, f, *_) in enumerate(LINES)
    ]
    reading = read("".join(log))
    clicked = set(cells(reading, "click_id"))
    lines = reading.evidence.to_pylist()
    assert [(line["request_type"], line["click_id"] in clicked) for line in lines] == [
        (kind, cause is None) for *_, kind, cause in LINES
    ]
    causes = [cause for *_, cause in LINES if cause]
    assert reading.report.skips == {cause: causes.count(cause) for cause in causes}


def test_a_file_of_only_broken_lines_has_no_clicks(read):
    assert read(combined(request="-", status=408)).report.skips == {"broken request lines": 1}


@pytest.mark.parametrize(
    "log",
    [
        combined(agent="Mozilla/4.0 (compatible;)"),
        csv("time,ip,url,http_x_moz", "2025-11-03 10:00:01,192.0.2.1,/a,prefetch"),
        json.dumps(
            {
                "ts": 1762160407.5,
                "request": {
                    "client_ip": "192.0.2.7",
                    "uri": "/a",
                    "headers": {"Sec-Purpose": ["prefetch;prerender"]},
                },
            }
        ),
    ],
)
def test_a_prefetch_is_no_click(read, log):
    reading = read(log)
    assert reading.report.skips == {"prefetches": 1}
    assert reading.evidence["request_type"].to_pylist() == ["prefetch"]


def test_a_pattern_makes_a_click_of_a_background_call_but_not_of_an_error(read, workspace):
    change_settings(workspace, "import", {"url_patterns": [r"^/api/lead/(?P<store>\d+)"]})
    log = [combined(request=f"GET /api/lead/{n}", status=n, referrer=PAGE) for n in (200, 301, 500)]
    assert cells(read("".join(log), workspace=workspace), "store_id") == ["200", "301"]
