import ipaddress

from billing.bills import NOVEMBER, decide, exported
from botsieve.exports.export import export
from botsieve.review.list_changes import add_entry
from builders import clicks, store


def confirm(workspace, addresses, **columns):
    rows = clicks(*(f"10:00 {address} a" for address in addresses), **columns)
    store(workspace, "clicks", rows)
    decide(workspace, rows["click_id"])


def lines(workspace, what):
    return exported(workspace, what, suffix=".txt").read_text().splitlines()


def test_neighbours_merge_without_taking_in_others_and_the_costliest_come_first(workspace):
    addresses = ["192.0.2.1", "192.0.2.2", "192.0.2.3", "2001:db8::7"]
    confirm(workspace, addresses, price=[1, 2, 2, 3])
    assert lines(workspace, "block-cidr") == ["192.0.2.2/31", "2001:db8::7/128", "192.0.2.1/32"]
    assert lines(workspace, "block-google-ads") == ["192.0.2.2/31", "2001:db8::7", "192.0.2.1"]
    assert lines(workspace, "block-nginx")[1:3] == ["deny 192.0.2.2/31;", "deny 2001:db8::7/128;"]


def test_allowed_shared_and_placeholder_addresses_are_left_out(workspace):
    addresses = [f"192.0.2.{n}" for n in (1, 3, 5, 7, 9)] + ["240.0.0.1", "bot.example.org"]
    confirm(workspace, addresses, asn=[1, 1, 64500, 1, 1, 1, 1], user_id=list("abcdefg"))
    add_entry(workspace, "allow", "range", "192.0.2.2/31", "Office")
    add_entry(workspace, "allow", "asn", "AS64500", "Partner")
    add_entry(workspace, "allow", "user", "d", "Tester")
    crowd = ["11:00 192.0.2.9 a"] * 5 + ["11:00 192.0.2.1 a"] * 5
    store(workspace, "clicks", clicks(*crowd, day="2025-11-04", user_id=list("pqrstuuuuu")))
    assert lines(workspace, "block-cidr") == ["192.0.2.1/32"]


def test_google_ads_gets_the_500_costliest_and_the_rest_is_reported(workspace, tmp_path):
    addresses = [str(ipaddress.ip_address("198.18.0.0") + 2 * n) for n in range(503)]
    confirm(workspace, addresses, price=range(503))
    said = export(workspace, "block-google-ads", tmp_path / "ads.txt", NOVEMBER)
    assert (tmp_path / "ads.txt").read_text().split() == addresses[:2:-1]
    assert "3 cheaper ones are left out" in said
