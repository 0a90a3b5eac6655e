import ipaddress
import random

import maxminddb
import plevin
import pyarrow as pa
import pytest

from botsieve.errors import BotsieveError
from botsieve.ingest.lookups.crawlers import name_crawlers
from botsieve.ingest.lookups.networks import Networks
from botsieve.settings import change_settings
from ingest.logs import BROWSER, cells, csv

NETWORK = ("asn", "host", "range", "country", "hosting")


def test_addresses_of_both_versions_get_their_network(read):
    addresses = ["8.8.8.8", "2001:4860:4860::8888", "10.0.0.1"]
    rows = (f"2025-11-03 10:00:0{n},{ip}" for n, ip in enumerate(addresses))
    four, six, private = cells(read(csv("time,ip", *rows)), *NETWORK)
    assert (four[0], four[2], four[3]) == (15169, "8.8.8.0/24", "US")
    assert (six[0], six[2], six[3]) == (15169, "2001:4860::/32", "US")
    assert "Google" in four[1]
    assert private == (None,) * 5


@pytest.mark.slow
def test_the_search_of_ranges_agrees_with_the_librarys_own_look_up():
    draw = random.Random(1)
    addresses = [str(ipaddress.ip_address(draw.getrandbits(24) << 8)) for _ in range(200)]
    addresses += [
        f"{top}:{draw.getrandbits(12):x}::" for top in ("2001", "2a02") for _ in range(50)
    ]
    found = Networks().look_up(pa.array(addresses)).to_pylist()
    assert sum(row["asn"] is not None for row in found) > 100
    for address, row in zip(addresses, found, strict=True):
        network = plevin.lookup(address).network or plevin.Network()
        operator = network.operator or plevin.Operator()
        assert row["asn"] == network.asn
        assert row["host"] == (operator.company or network.handle)
        assert row["category"] == operator.category
        if network.asn:
            assert row["use"] == (network.carrier and network.carrier.user_type)
            assert row["range"] == network.cidr


def test_a_crawlers_own_range_is_told_from_the_rest_of_its_operator():
    [found] = Networks().look_up(pa.array(["66.249.64.7"])).to_pylist()
    assert (found["use"], found["category"]) == ("search_engine_spider", "hosting")
    assert found["hosting"]


def test_the_logs_own_columns_win(read):
    rows = ["2025-11-03 10:00:01,8.8.8.8,AS64500,,Sweden", "2025-11-03 10:00:02,8.8.8.8,,Ours,"]
    other, same = cells(read(csv("time,ip,asn,host,country", *rows)), *NETWORK)
    assert other == (64500, None, None, "SE", None)
    assert same[:4] == (15169, "Ours", "8.8.8.0/24", "US")


def test_a_placeholder_has_no_network(read, workspace):
    change_settings(workspace, "site", {"placeholder_ranges": ["8.8.0.0/16"]})
    reading = read(csv("time,ip", "2025-11-03 10:00,8.8.8.8"), workspace=workspace)
    assert cells(reading, *NETWORK) == [(None,) * 5]


def mmdb(record):
    """A MaxMind DB of one node, whose record holds for 0.0.0.0/1."""

    def encoded(value):
        if isinstance(value, dict):
            pairs = (encoded(key) + encoded(item) for key, item in value.items())
            return bytes([0xE0 | len(value)]) + b"".join(pairs)
        if isinstance(value, str):
            size = [len(value)] if len(value) < 29 else [29, len(value) - 29]
            return bytes([0x40 | size[0], *size[1:]]) + value.encode()
        return value if isinstance(value, bytes) else b"\xc4" + value.to_bytes(4)

    short = {"record_size": 24, "ip_version": 4, "binary_format_major_version": 2}
    metadata = {
        **{name: bytes([0xA1, number]) for name, number in short.items()},
        "binary_format_minor_version": b"\xa0",
        "node_count": 1,
        "build_epoch": b"\x01\x02\x01",
        "database_type": "Test",
        "languages": b"\x00\x04",
        "description": {},
    }
    tree = (1 + 16).to_bytes(3) + (1).to_bytes(3)
    return tree + bytes(16) + encoded(record) + b"\xab\xcd\xefMaxMind.com" + encoded(metadata)


@pytest.mark.parametrize(
    "record",
    [
        {"traits": {"autonomous_system_number": 64500, "user_type": "hosting"}},
        {"asn": "AS64500", "as_type": "hosting"},
        {"as": {"asn": "AS64500", "type": "hosting"}},
    ],
)
def test_each_makers_mmdb_names_the_network_and_marks_a_data_centre(save, record):
    [found] = Networks(mmdb_files=[save(mmdb(record))]).look_up(pa.array(["8.8.8.8"])).to_pylist()
    assert (found["asn"], found["hosting"]) == (64500, True)


def test_what_an_mmdb_file_lacks_comes_from_the_bundled_data(save):
    file = save(mmdb({"autonomous_system_number": 24940}))
    [found] = Networks(mmdb_files=[file]).look_up(pa.array(["46.4.0.1"])).to_pylist()
    assert (found["host"], found["hosting"]) == ("Hetzner Online GmbH", True)


def test_mmdb_files_take_the_place_of_the_bundled_data(save):
    operator = {"autonomous_system_number": 64500, "autonomous_system_organization": "Example"}
    files = [save(mmdb(operator)), save(mmdb({"country": {"iso_code": "NO"}}))]
    assert maxminddb.open_database(files[0]).get("8.8.8.8") == operator
    known, unknown = (
        Networks(mmdb_files=files).look_up(pa.array(["8.8.8.8", "2001:db8::1"])).to_pylist()
    )
    assert [known[name] for name in NETWORK] == [64500, "Example", "0.0.0.0/1", "NO", None]
    assert unknown["asn"] is None
    with pytest.raises(BotsieveError, match="Cannot open the network database"):
        Networks(mmdb_files=[save("not a database")])


def test_a_crawler_is_named_as_it_names_itself():
    agents = [
        "Mozilla/5.0 (compatible; AhrefsBot/7.0)",
        BROWSER,
        "curl/8.5",
    ]
    assert name_crawlers(pa.array(agents)).to_pylist() == ["AhrefsBot", None, "curl"]


KINDS = {
    "66.249.66.1": "crawler",
    "157.55.39.1": "crawler",
    "162.158.1.1": "cdn",
    "172.70.1.1": "cdn",
    "151.101.1.1": "cdn",
    "130.176.1.1": "cdn",
    "23.32.1.1": "cdn",
    "104.28.45.3": "relay",
    "172.225.69.10": "relay",
    "2a02:26f7:da80::1": "relay",
    "10.0.0.5": "private",
    "::1": "private",
    "fd00::7": "private",
    "8.8.8.8": None,
    "172.234.1.1": None,  # rented servers, next to a relay's range
    "192.0.2.7": None,
    "gateway.example.net": None,
}


@pytest.mark.slow
@pytest.mark.parametrize("table", ["clicks", "requests"])
def test_the_kind_of_network_is_told_before_the_address_is_hashed(read, workspace, table):
    change_settings(workspace, "privacy", {"hash_identities": True})
    rows = (f"2025-11-03 10:00:{n:02},{ip},/a" for n, ip in enumerate(KINDS))
    reading = read(csv("time,ip,url", *rows), table, workspace)
    assert cells(reading, "network_kind") == list(KINDS.values())
    assert ("relay", True) not in cells(reading, "network_kind", "hosting")


@pytest.mark.parametrize(("column", "value"), [("asn", "64512"), ("simulated", "true")])
def test_a_renumbered_visitor_is_not_private(read, column, value):
    reading = read(csv(f"time,ip,{column}", f"2025-11-03 10:00:01,10.0.0.5,{value}"))
    assert cells(reading, "network_kind") == [None]
