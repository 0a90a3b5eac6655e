"""What an import of clicks keeps of a server's log."""

import pytest

from ingest.logs import cells, csv

HTTP = ("referrer", "method", "status", "protocol")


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
