import ipaddress
import re

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botsieve.ingest.fields.addresses import canonical_address, visitor_addresses
from botsieve.settings import change_settings
from ingest.logs import cells, combined, csv

SPELLINGS = {
    "[2001:db8::1]:443": "2001:db8::1",
    "192.0.2.7:51000": "192.0.2.7",
    "::ffff:192.0.2.7": "192.0.2.7",
    "::FFFF:C000:0207": "192.0.2.7",
    "2001:DB8::A": "2001:db8::a",
    "2001:0db8:0000:0000:0000:0000:0000:0001": "2001:db8::1",
    "fe80::1%eth0": "fe80::1",
    "192.000.002.010": "192.0.2.10",
    "192.0.2.7/32": "192.0.2.7",
    "192.0.2.0/24": None,
    "3221225991": "192.0.2.7",
    "3221225991.0": "192.0.2.7",
    "3 221 225 991": "192.0.2.7",
    "3,221,225,991": "192.0.2.7",
    "-1073741305": "192.0.2.7",
    "192.0.2.7.DSL.example.net": "192.0.2.7.dsl.example.net",
    "192.0.2.xxx": "192.0.2.xxx",
    "192.0.2.256": None,
    "192.0.2": None,
    "3.22E+09": None,
    "5000000000": None,
    "unknown": None,
}


def visitors(texts):
    peers = pa.array(texts, pa.string())
    return visitor_addresses(peers, pa.nulls(len(texts), pa.string()), []).to_pylist()


def test_each_spelling_gives_one_canonical_address():
    assert dict(zip(SPELLINGS, visitors(list(SPELLINGS)), strict=True)) == SPELLINGS


groups = st.lists(st.sampled_from([0, 0, 1, 0xAB, 0x2001, 0xFFFF]), min_size=8, max_size=8)
ipv6 = groups.map(lambda parts: ipaddress.ip_address(":".join(f"{part:x}" for part in parts)))


@given(st.lists(st.ip_addresses(v=4) | ipv6, min_size=1))
def test_the_fast_path_agrees_with_the_standard_library(addresses):
    expected = [str(getattr(address, "ipv4_mapped", None) or address) for address in addresses]
    assert visitors([str(address) for address in addresses]) == expected
    unshortened = [re.sub(r"\b0+\B", "", address.exploded) for address in addresses]
    assert visitors(unshortened) == expected


@given(st.lists(st.text("0123456789abcdef.:[]%, -x", max_size=24), min_size=1))
def test_whatever_is_read_is_already_canonical(texts):
    for address in filter(None, visitors(texts)):
        assert canonical_address(address) == address


def test_a_host_name_is_a_visitor_with_an_unknown_network(read):
    reading = read(combined("8.8.8.8.dsl.example.net"))
    assert cells(reading, "ip", "asn", "country") == [("8.8.8.8.dsl.example.net", None, None)]


FORWARDED = ["198.51.100.1", "203.0.113.9, 198.51.100.2, 10.0.0.2", "-"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("proxies", "expected"),
    [
        ([], ["10.0.0.1", "10.0.0.1", "10.0.0.1", "192.0.2.7"]),
        (["10.0.0.0/8"], ["198.51.100.1", "198.51.100.2", "10.0.0.1", "192.0.2.7"]),
    ],
)
def test_only_a_trusted_proxy_is_believed_about_the_visitor(read, workspace, proxies, expected):
    change_settings(workspace, "import", {"trusted_proxies": proxies})
    log = [combined("10.0.0.1", n, tail=f' "{field}"') for n, field in enumerate(FORWARDED)]
    log.append(combined("192.0.2.7", 9, tail=' "203.0.113.9"'))
    assert cells(read("".join(log), workspace=workspace), "ip") == expected


def test_a_row_with_no_usable_address_is_rejected(read):
    reading = read(
        csv("time,ip", "2025-11-03 10:00,192.0.2.7", "2025-11-03 10:00,", "2025-11-03 10:00,?")
    )
    assert reading.report.rejections == {
        "The address cannot be read": 1,
        "The address is missing": 1,
    }
