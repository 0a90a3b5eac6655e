import json

import pytest

from ingest.logs import BROWSER, combined, csv

WHEN = "2025-11-03 10:00:05"
VISITORS = [f"192.0.2.{n}" for n in range(20)]
DOUBTFUL = {
    "your proxy's, so the visitors' own are unknown. The column forwarded_for names them": "".join(
        combined("10.0.0.5", tail=f' "{ip}"') for ip in VISITORS
    ),
    "100% of the rows have a CDN's address": combined("162.158.10.10"),
    "every address has the same user": csv(
        "time,ip,user,url", *(f"{WHEN},{ip},web,/a" for ip in VISITORS)
    ),
    "the column browser looks like the field user_agent": json.dumps(
        {"time": WHEN, "ip": "192.0.2.1", "url": "/a", "browser": BROWSER}
    ),
    "user agents in a place where they were not read": combined(agent="-", tail=f' "{BROWSER}"'),
    "lat and lon look swapped": csv("user,time,lat,lon", f"u,{WHEN},139.7,35.6"),
}


@pytest.mark.parametrize("remark", DOUBTFUL, ids=lambda remark: remark[:20])
def test_an_import_that_looks_wrong_says_so(read, remark):
    assert remark in " ".join(read(DOUBTFUL[remark], "requests").report.remarks)


def test_a_sound_log_gets_no_remark(read):
    log = "".join(combined(ip, second) for second, ip in enumerate(VISITORS))
    assert read(log).report.remarks == []
