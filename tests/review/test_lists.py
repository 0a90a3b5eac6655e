import ipaddress
import itertools
from datetime import date, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botsieve.errors import BotsieveError
from botsieve.filters.addresses import overlap
from botsieve.review.list_changes import add_entry, remove_entry
from botsieve.review.lists import Entry, Listing, allow_list, entries
from botsieve.review.queue import queued_clicks
from review.flagging import MONTH, scored, tally, visits

SOURCES = [
    ("address", "::ffff:192.0.2.1"),
    ("range", "192.0.2.77/25"),
    ("asn", "as64500"),
    ("user", " u1 "),
]


@pytest.mark.slow
@pytest.mark.parametrize(("scope", "value"), SOURCES)
def test_deny_queues_a_source_and_allow_wins(workspace, scope, value):
    known = {"asn": 64500, "user_id": "u1"}
    scored(workspace, visits(3, **known), visits(4, cause=None, **known))
    scored(workspace, visits(5, "192.0.2.200"), visits(6, "192.0.2.201", None))
    add_entry(workspace, "deny", scope, value, "Known bot")
    assert tally(workspace, "causes") == {"model": 5, "deny_list": 4, "deny_list model": 3}
    assert tally(workspace) == {"open": 12}
    assert queued_clicks(workspace, MONTH)["score"].notna().all()
    allowed = add_entry(workspace, "allow", scope, value, "Our monitor").entry
    assert tally(workspace, "ip") == {"192.0.2.200": 5}
    remove_entry(workspace, allowed.entry_id)
    assert tally(workspace) == {"open": 12}


def test_an_entry_covers_traffic_through_its_last_local_day(workspace):
    scored(workspace, visits(10, start="2025-11-10 22:56"))
    add_entry(workspace, "allow", "address", "192.0.2.1", "A load test", expires=date(2025, 11, 10))
    assert tally(workspace) == {"open": 6}
    allowed = allow_list(workspace.read())
    assert allowed.covers(ip="192.0.2.1", on=date(2025, 11, 10))
    assert not allowed.covers(ip="192.0.2.1")


def test_a_range_is_covered_if_any_part_of_it_is(workspace):
    add_entry(workspace, "allow", "address", "192.0.2.1", "Our office")
    add_entry(workspace, "allow", "user", "u1", "Our tester")
    allowed = allow_list(workspace.read())
    assert allowed.covers(ip="192.0.2.0/24") and allowed.covers(user_id="u1")
    assert not allowed.covers(ip="192.0.2.2", user_id="192.0.2.1", asn=1)


def test_listing_a_source_again_replaces_its_entry(workspace):
    first = add_entry(workspace, "deny", "address", "2001:DB8:0::1", "Old").entry
    add_entry(workspace, "deny", "address", "[2001:db8::1]:443", "New")
    assert [(e.value, e.note) for e in entries(workspace.read())] == [("2001:db8::1", "New")]
    with pytest.raises(BotsieveError, match="neither list"):
        remove_entry(workspace, first.entry_id)


@pytest.mark.parametrize(
    ("scope", "value", "note", "message"),
    [
        ("address", "192.0.2.300", "why", "not an address"),
        ("range", "192.0.2.0", "why", "not a range"),
        ("range", "240.1.0.0/16", "why", "placeholder"),
        ("asn", "Telia", "why", "not a network number"),
        ("user", " ", "why", "Name the user"),
        ("user", "u1", "", "Add a note"),
    ],
)
def test_a_faulty_entry_is_refused(workspace, scope, value, note, message):
    with pytest.raises(BotsieveError, match=message):
        add_entry(workspace, "deny", scope, value, note)
    assert entries(workspace.read()) == []


_GROUPS = st.lists(st.sampled_from(["0", "0", "1", "db8", "ffff"]), min_size=8, max_size=8)
_ADDRESSES = st.ip_addresses(v=4) | _GROUPS.map(":".join).map(ipaddress.ip_address)


@given(st.lists(_ADDRESSES, min_size=1, max_size=20), st.floats(0, 1))
def test_ranges_match_as_the_standard_library_says(addresses, length):
    addresses = [getattr(each, "ipv4_mapped", None) or each for each in addresses]
    prefix = round(length * addresses[0].max_prefixlen)
    network = ipaddress.ip_network((addresses[0], prefix), strict=False)
    moment = datetime(2025, 11, 3)
    entry = Entry(1, "deny", "range", str(network), "", None, False, "", moment)
    rows = pd.DataFrame({"ip": map(str, addresses), "time": moment})
    assert list(Listing((entry,), "UTC").match(rows)) == [each in network for each in addresses]


ADDRESSES = ["192.0.2.1", "192.0.2.200", "192.0.20.1", "10.0.0.1", "2001:db8::1", "host.example"]
LISTED = [("address", ip) for ip in ADDRESSES[::2]] + [("asn", "64500"), ("user", "u1")]
LISTED += [("range", r) for r in ("192.0.2.0/24", "192.0.2.128/25", "0.0.0.0/0", "2001:db8::/32")]


@given(st.dictionaries(st.sampled_from(LISTED), st.sampled_from([None, date(2025, 11, 3)])))
def test_looking_entries_up_finds_what_trying_each_in_turn_does(listed):
    entries = tuple(
        Entry(number, "deny", *source, "", last_day, False, "", datetime(2025, 1, 1))
        for number, (source, last_day) in enumerate(listed.items(), 1)
    )
    days = datetime(2025, 11, 3, 23, 59), datetime(2025, 11, 4)
    rows = list(itertools.product(days, ADDRESSES, [64500, None], ["u1", None]))

    def covering(time, ip, asn, user):
        return [
            entry.entry_id
            for entry in entries
            if entry.value == {"asn": str(asn), "user": user}.get(entry.scope, ip)
            or (entry.scope == "range" and overlap(entry.value, ip))
            if not entry.expires or time.date() <= entry.expires
        ]

    listing = Listing(entries, "UTC")
    found = listing.match(pd.DataFrame(rows, columns=["time", "ip", "asn", "user_id"]))
    assert list(found) == [max(covering(*row), default=0) for row in rows]
    for time, ip, asn, user in rows:
        covered = listing.covers(ip=ip, asn=asn, user_id=user, on=time.date())
        assert covered == bool(covering(time, ip, asn, user))
