"""Damaged files give rows, rejections or a BotsieveError, and never any other exception."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from botsieve.errors import BotsieveError
from botsieve.ingest.fields.column_names import fields_of
from botsieve.ingest.fields.events import read_events
from botsieve.ingest.fields.secret_values import Secrets
from botsieve.ingest.fields.tables import TableFile
from botsieve.ingest.lookups.networks import Networks
from botsieve.ingest.options import ImportOptions
from botsieve.ingest.settings import ImportSettings
from ingest.logs import combined, csv, workbook

pytestmark = pytest.mark.slow

URL = "/shop/12?lat=59.3&lon=18.1&geohash=u6sce&token=x%20y"
SEEDS = {
    "table": csv(
        "click_id,time,ip,url,price,label,asn,country,lat,lon,status",
        f'1,2025-11-03 10:00:00,192.0.2.7,"{URL}",1.50,0,AS3301,SE,59.3,18.1,200',
        "2,13/11/2025 10:00 PM,2001:db8::1,/a.png,2,1,,Norway,,,404",
    ).encode(),
    "access log": (combined(request=f"GET {URL} HTTP/1.1", tail=' "10.0.0.1"') * 2).encode(),
    "W3C": csv(
        "#Fields: date time x-edge-location c-ip cs-uri-stem cs-uri-query cs(User-Agent)",
        *["2025-11-03\t09:00:07\tARN1\t192.0.2.7\t/a\tlat=1&lon=2\ta%2520b"] * 2,
    ).encode(),
    "JSON": csv(
        f'{{"ts":1762160407.5,"request":{{"client_ip":"192.0.2.7","uri":"{URL}"}},"label":[1]}}',
        '{"time":"2025-11-03T10:00:00Z","ip":3221225991,"url":"/\\u00e5","price":1e0}',
    ).encode(),
    "workbook": workbook(Clicks=[["time", "ip", "url"], [45964.5, "192.0.2.7", URL]]),
}
splinters = st.sampled_from(
    [
        *(bytes([byte]) for byte in b'\0\t\n\r "\\,;:.-+%&=?#/[]{}09eE\xff\xc3'),
        *(b"", b"9" * 30, b"null", b"\\ud800", b"\\u0000", b"#Fields:", b"{}", "٣²".encode()),
    ]
)
edits = st.lists(st.tuples(st.integers(0, 10_006), st.integers(0, 8), splinters), max_size=5)


@pytest.mark.parametrize("seed", SEEDS)
@settings(max_examples=100)
@given(edits=edits, table=st.sampled_from(["clicks", "requests"]))
def test_a_damaged_file_is_read_or_refused(save, seed, edits, table):
    content = SEEDS[seed]
    for place, length, splinter in edits:
        place = place * 7919 % len(content)
        content = content[:place] + splinter + content[place + length :]
    options = ImportSettings(trusted_proxies=["192.0.2.0/24"] * (len(edits) % 2))
    with contextlib.suppress(BotsieveError):
        file = TableFile(save(content), fields_of(table), ImportOptions(), "Europe/Stockholm")
        for batch in file.source.batches():
            events = read_events(file, batch, table, options, Secrets(["token"], str.upper))
            kept = Networks().fill_in(events.kept)
            kept.validate(full=True)
            assert kept["time"].null_count == 0
            lines = [*kept["line"].to_pylist(), *(row.line for row in events.rejected)]
            assert len(lines) == len(set(lines))
