"""Servers' logs. Each fixture is laid out as its format's documentation describes."""

import json

import pytest

from botsieve.settings import change_settings
from ingest.logs import BROWSER, cells, combined, csv, rejections

AGENT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
URL = "/find?q=red%20hat"
REQUEST = f'[03/Nov/2025:10:00:07 +0100] "GET {URL} HTTP/1.1" 404 512'
BALANCED = f'0.001 0.002 0.000 404 404 80 512 "GET https://example.com:443{URL} HTTP/2.0" "{AGENT}"'
LOGS = {
    "combined": f'192.0.2.7 - - {REQUEST} "-" "{AGENT}"',
    "virtual host": f'example.com:443 192.0.2.7 - - {REQUEST} "-" "{AGENT}"',
    "Traefik's text": f'192.0.2.7 - - {REQUEST} "-" "{AGENT}" 9 "web@docker" "http://app:80" 3ms',
    "emptied while open": "\0" * 500 + f'192.0.2.7 - - {REQUEST} "-" "{AGENT}"',
    "Application Load Balancer": "h2 2025-11-03T09:00:07.000000Z app/web/1f 192.0.2.7:2817 - "
    f'{BALANCED} TLS_AES_128_GCM_SHA256 TLSv1.3 arn:aws:x "Root=1-2" "example.com" "-" 0',
    "Classic Load Balancer": f"2025-11-03T09:00:07.000000Z web 192.0.2.7:2817 10.0.0.1:80 "
    f"{BALANCED} - -",
    "IIS": "#Software: Microsoft Internet Information Services 10.0\r\n"
    "#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) sc-status\r\n"
    f"2025-11-03 09:00:07 10.0.0.1 GET /find q=red%20hat 192.0.2.7 {AGENT.replace(' ', '+')} 404\r",
    "CloudFront": "#Version: 1.0\n#Fields: date time x-edge-location c-ip cs-method cs-uri-stem "
    "sc-status cs(User-Agent) cs-uri-query x-forwarded-for\n2025-11-03\t09:00:07\tARN1\t192.0.2.7\t"
    f"GET\t/find\t404\t{AGENT.replace(' ', '%2520')}\tq=red%2520hat\t-",
    "nginx JSON": json.dumps(
        {
            "time_local": "03/Nov/2025:10:00:07 +0100",
            "remote_addr": "192.0.2.7",
            "remote_user": "",
            "host": "example.com",
            "request": f"GET {URL} HTTP/1.1",
            "status": "404",
            "request_time": "0.003",
            "http_user_agent": AGENT,
        }
    ),
    "nginx JSON with a rewritten uri": json.dumps(
        {
            "msec": "1762160407.000",
            "remote_addr": "192.0.2.7",
            "request_method": "GET",
            "uri": "/index.php",
            "request_uri": URL,
            "status": 404,
            "http_user_agent": AGENT,
        }
    ),
    "Caddy": json.dumps(
        {
            "level": "info",
            "ts": 1762160407.0,
            "request": {
                "remote_ip": "10.0.0.1",
                "client_ip": "192.0.2.7",
                "method": "GET",
                "host": "example.com",
                "uri": URL,
                "headers": {"User-Agent": [AGENT], **{f"X-{n}": ["1"] for n in range(1500)}},
            },
            "user_id": "",
            "status": 404,
            "resp_headers": {"Date": ["Mon, 03 Nov 2025 09:00:09 GMT"]},
        }
    ),
    "Traefik": json.dumps(
        {
            "ClientAddr": "10.0.0.1:5245",
            "ClientHost": "192.0.2.7",
            "ClientUsername": "-",
            "DownstreamStatus": 404,
            "OriginStatus": 500,
            "RequestMethod": "GET",
            "RequestPath": URL,
            "StartUTC": "2025-11-03T09:00:07.000000000Z",
            "request_User-Agent": AGENT,
            "time": "2025-11-03T10:00:19+01:00",
        }
    ),
}


@pytest.mark.parametrize("server", LOGS)
def test_every_server_tells_of_the_same_request(read, server):
    [row] = read(LOGS[server] + "\n", "requests").rows.to_pylist()
    expected = {
        "ip": "192.0.2.7",
        "user_id": "192.0.2.7",
        "method": "GET",
        "status": 404,
        "action": "/find",
        "params": [{"key": "q", "value": "red hat"}],
        "user_agent": AGENT,
        "crawler": "Googlebot",
        "host": None,
    }
    assert {name: row[name] for name in expected} == expected
    assert str(row["time"]) == "2025-11-03 09:00:07"


def test_the_common_format_with_a_user(read):
    log = csv(f"example.com 192.0.2.7 - u1 {REQUEST}", f"2001:db8::1 - u 2 {REQUEST}")
    assert cells(read(log, "requests"), "ip", "user_id") == [
        ("192.0.2.7", "u1"),
        ("2001:db8::1", "u 2"),
    ]


def test_odd_lines_load(read):
    log = (
        combined(second=1, agent=r"say \"hi\" \\")
        + combined(second=2, agent=r"say \x22h\xC3\xA5\x22")
        + combined(second=3, request="-")
        + combined(second=4, request=r"\x16\x03\x01")
    ).encode() + combined(second=5, agent="Caf?").encode().replace(b"?", b"\x81")
    reading = read(log + b"192.0.2.7 - - [03/Nov", "requests")
    assert cells(reading, "url", "user_agent") == [
        ("/a", 'say "hi" \\'),
        ("/a", 'say "hå"'),
        (None, BROWSER),
        (None, BROWSER),
        ("/a", "Caf\ufffd"),
    ]
    assert rejections(reading) == [(6, "The line is not in the log's format")]


def test_each_row_is_read_by_the_fields_above_it(read):
    log = csv(
        "#Fields: date time c-ip cs-uri-stem",
        "2025-11-03 09:00:01 192.0.2.1 /a",
        "#Date: 2025-11-03 09:00:02",
        "#Fields: cs-uri-stem c-ip sc-status time date",
        "/b 192.0.2.2 200 09:00:02 2025-11-03",
        "/c 192.0.2.3",
    )
    reading = read(log, "requests")
    assert cells(reading, "ip", "url", "status") == [
        ("192.0.2.1", "/a", None),
        ("192.0.2.2", "/b", 200),
    ]
    assert rejections(reading) == [(6, "The row does not fit #Fields: 2 fields, not 5")]


def pages(*urls):
    return "".join(combined(second=n, request=f"GET {url} HTTP/1.1") for n, url in enumerate(urls))


def test_a_click_is_a_page_request_and_its_path_names_the_targets(read):
    reading = read(pages("/tv/oled/55/", "/logo.PNG?v=2", "/app.js", "/out?store=12&product=7"))
    assert cells(reading, "store_id", "category_id", "product_id") == [
        ("/tv", "/tv/oled", "/tv/oled/55"),
        ("12", "/out", "7"),
    ]
    assert reading.report.skips == {"images, scripts and other assets": 2}


def test_a_url_pattern_names_the_targets_and_can_choose_the_clicks(read, workspace):
    pattern = r"^/go/(?P<store>[^/]+)/(?P<product>\d+)"
    change_settings(workspace, "import", {"url_patterns": [pattern], "only_matching_urls": True})
    reading = read(pages("/go/%C3%85hlens/5", "/about"), workspace=workspace)
    assert cells(reading, "store_name", "product_id", "category_id") == [("Åhlens", "5", None)]
    assert reading.report.skips == {"pages that fit no URL pattern": 1}
