"""Servers' logs. Each fixture is laid out as its format's documentation describes."""

import json

import pytest

from botsieve.errors import BotsieveError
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
    "host after the address": f'192.0.2.7 www.example.com - - {REQUEST} "-" "{AGENT}"',
    "time before the referrer": f'192.0.2.7 - - {REQUEST} 1234 "-" "{AGENT}"',
    "Nginx Proxy Manager": f'[03/Nov/2025:10:00:07 +0100] - 404 404 - GET https a.example "{URL}" '
    f'[Client 192.0.2.7] [Length 1] [Gzip -] [Sent-to 10.0.0.2] "{AGENT}" "-"',
    "Cloudflare": json.dumps(
        {
            "ClientIP": "192.0.2.7",
            "ClientRequestMethod": "GET",
            "ClientRequestURI": URL,
            "ClientRequestUserAgent": AGENT,
            "EdgeResponseStatus": 404,
            "EdgeStartTimestamp": 1762160407 * 10**9,
        }
    ),
    "Google Cloud": json.dumps(
        {
            "httpRequest": {
                "remoteIp": "192.0.2.7",
                "requestMethod": "GET",
                "requestUrl": f"https://example.com{URL}",
                "status": 404,
                "userAgent": AGENT,
            },
            "timestamp": "2025-11-03T09:00:07Z",
        }
    ),
    "CloudFront's JSON": json.dumps(
        {
            "date": "2025-11-03",
            "time": "09:00:07",
            "x-edge-location": "ARN1",
            "c-ip": "192.0.2.7",
            "cs-method": "GET",
            "cs-uri-stem": "/find",
            "cs-uri-query": "q=red%2520hat",
            "sc-status": "404",
            "cs(User-Agent)": AGENT.replace(" ", "%20"),
        }
    ),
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


COLLECTORS = {
    "syslog": "Nov  3 10:00:07 web1 nginx: {}".format,
    "rsyslog": "2025-11-03T10:00:07.1+01:00 web1 nginx[12]: {}".format,
    "RFC 5424": "<190>1 2025-11-03T09:00:07Z web1 nginx 12 - - {}".format,
    "compose": "web-1  | {}".format,
    "compose with times": "web-1  | 2025-11-03T09:00:07.123456789Z {}".format,
    "containerd": "2025-11-03T09:00:07.123456789Z stdout F {}".format,
    "kubectl": "[pod/web-5d8/nginx] {}".format,
    "Docker's file": lambda line: json.dumps({"log": f"{line}\n", "stream": "stdout"}),
}


@pytest.mark.parametrize("collector", COLLECTORS)
def test_a_collectors_wrapping_is_taken_off(read, collector):
    for server in "combined", "Traefik":
        lines = ["the server starts", LOGS[server], LOGS[server]]
        reading = read(csv(*map(COLLECTORS[collector], lines)), "requests")
        assert reading.rows == read(csv(*lines), "requests").rows
        assert cells(reading, "ip") == ["192.0.2.7"] * 2
        assert [line for line, _ in rejections(reading)] == [1]


def test_haproxys_times_are_local(read):
    line = (
        "Nov  3 10:00:07 lb haproxy[9]: 2001:db8::7:4000 [03/Nov/2025:10:00:07.120] www~ shop/s1 "
        '0/0/1/2/3 200 500 - - ---- 1/1/0/0/0 0/0 {example.com} "GET /a HTTP/1.1"'
    )
    assert cells(read(csv(line)), "time", "ip", "url") == [
        ("2025-11-03 09:00:07.120000", "2001:db8::7", "/a")
    ]


def test_traefik_does_not_escape_quotation_marks(read):
    log = combined(agent='say "hi" there', tail=' 9 "web@file" "http://app" 3ms')
    assert cells(read(log), "user_agent") == ['say "hi" there']


def test_caddys_wall_clock_is_utc_unless_a_zone_is_given(read):
    line = json.dumps({"ts": "2025/11/03 09:00:07", "request": {"remote_ip": "::1", "uri": "/a"}})
    assert cells(read(line), "time") == ["2025-11-03 09:00:07"]
    assert cells(read(line, zone="Europe/Oslo"), "time") == ["2025-11-03 08:00:07"]


@pytest.mark.parametrize(
    "layout",
    [
        '$time_local|$remote_addr|$request_method $request_uri|$status|$pid|"$http_user_agent"',
        "log_format own '$time_local|$remote_addr|$request_method $uri$args|'\n"
        "    '$status|$request_time|\"$http_user_agent\"';",
        r"%{%d/%b/%Y:%T %z}t|%h|%m %U%q|%>s|%D|\"%{User-Agent}i\"",
        r'LogFormat "%{%d/%b/%Y:%T %z}t|%a|%m %U%q|%>s|%D|\"%{User-Agent}i\"" own',
    ],
)
def test_the_servers_own_format_string_reads_any_layout(read, layout):
    log = csv(f'03/Nov/2025:10:00:07 +0100|192.0.2.7|GET {URL}|200|12|"{AGENT}"')
    assert cells(read(log, log_format=layout), "time", "ip", "url", "status", "user_agent") == [
        ("2025-11-03 09:00:07", "192.0.2.7", URL, 200, AGENT)
    ]


def test_an_unknown_layout_asks_for_its_format_and_a_wrong_format_is_named(read):
    log = '192.0.2.7 1762160407 "GET /a HTTP/1.1" 200\n'
    for layout, message in {
        None: "Give the log format",
        "combined": "names no field",
        "$remote_addr [$time_local]": "No line of log.csv fits the log format",
    }.items():
        with pytest.raises(BotsieveError, match=message):
            read(log, log_format=layout)
    assert cells(read(log, log_format='$remote_addr $msec "$request" $status'), "url") == ["/a"]


def test_the_last_untrusted_hop_is_the_visitor_as_each_server_writes_them(read, workspace):
    change_settings(workspace, "import", {"trusted_proxies": ["10.0.0.0/8"]})
    w3c = "#Fields: date time c-ip cs-uri-stem {}\n2025-11-03 09:00:07 10.0.0.1 /a {}\n".format
    hops = {"X-Forwarded-For": ["203.0.113.5", "192.0.2.7, 10.0.0.9"]}
    caddy = {"ts": 1762160407, "request": {"remote_ip": "10.0.0.1", "uri": "/a", "headers": hops}}
    for log in (
        w3c("X-Forwarded-For", "203.0.113.5,+192.0.2.7,+10.0.0.9"),
        w3c("CF-Connecting-IP", "192.0.2.7"),
        json.dumps(caddy),
        combined("unix:", tail=' "203.0.113.5, 192.0.2.7"'),
    ):
        assert cells(read(log, workspace=workspace), "ip") == ["192.0.2.7"]


def test_a_header_that_a_client_makes_up_is_no_field(read):
    plain = json.loads(LOGS["Traefik"])
    names = ("Url", "Path", "Id", "Method", "Client-Ip", "Useragent")
    sly = {f"request_{name}": "/other" for name in names} | plain
    both = read(csv(json.dumps(sly), json.dumps(plain)), "requests")
    assert both.rows == read(csv(LOGS["Traefik"], LOGS["Traefik"]), "requests").rows


def test_a_line_nested_too_deep_is_rejected_alone(read):
    deep = '{"a":' * 1000 + "1" + "}" * 1000
    reading = read(csv(LOGS["Traefik"], deep), "requests")
    assert (len(reading.rows), [line for line, _ in rejections(reading)]) == (1, [2])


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
