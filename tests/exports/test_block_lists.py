import ipaddress

import pandas as pd
import pyarrow as pa
import pytest

from billing.bills import NOVEMBER, decide, exported
from botsieve.billing.closing import close_month, prepare_closing
from botsieve.exports.export import export
from botsieve.ingest.lookups.crawlers import name_crawlers
from botsieve.review.list_changes import add_entry
from botsieve.settings import change_settings
from builders import clicks, store


def confirm(workspace, addresses, **columns):
    rows = clicks(*(f"10:00 {address} a" for address in addresses), **columns)
    store(workspace, "clicks", rows)
    decide(workspace, rows["click_id"])


def lines(workspace, what):
    return exported(workspace, what, suffix=".txt").read_text().splitlines()


@pytest.mark.slow
def test_neighbours_merge_without_taking_in_others_and_the_costliest_come_first(workspace):
    addresses = ["192.0.2.1", "192.0.2.2", "192.0.2.3", "2001:db8::7"]
    confirm(workspace, addresses, price=[1, 2, 2, 3])
    assert lines(workspace, "block-cidr") == ["192.0.2.2/31", "2001:db8::7/128", "192.0.2.1/32"]
    assert lines(workspace, "block-google-ads") == ["192.0.2.2/31", "2001:db8::7", "192.0.2.1"]
    assert lines(workspace, "block-nginx")[1:3] == ["deny 192.0.2.2/31;", "deny 2001:db8::7/128;"]


@pytest.mark.slow
def test_allowed_shared_and_placeholder_addresses_are_left_out(workspace):
    addresses = [f"192.0.2.{n}" for n in (1, 3, 5, 7, 9)] + ["240.0.0.1", "bot.example.org"]
    confirm(workspace, addresses, asn=[1, 1, 64500, 1, 1, 1, 1], user_id=list("abcdefg"))
    add_entry(workspace, "allow", "range", "192.0.2.2/31", "Office")
    add_entry(workspace, "allow", "asn", "AS64500", "Partner")
    add_entry(workspace, "allow", "user", "d", "Tester")
    crowd = ["11:00 192.0.2.9 a"] * 5 + ["11:00 192.0.2.1 a"] * 5
    store(workspace, "clicks", clicks(*crowd, day="2025-11-04", user_id=list("pqrstuuuuu")))
    assert lines(workspace, "block-cidr") == ["192.0.2.1/32"]


@pytest.mark.slow
def test_google_ads_gets_the_500_costliest_and_the_rest_is_reported(workspace, tmp_path):
    addresses = [str(ipaddress.ip_address("198.18.0.0") + 2 * n) for n in range(503)]
    confirm(workspace, addresses, price=range(503))
    said = export(workspace, "block-google-ads", tmp_path / "ads.txt", NOVEMBER)
    assert (tmp_path / "ads.txt").read_text().split() == addresses[:2:-1]
    assert "3 cheaper ones are left out" in said


# Each address with its network and its agent.
NEEDED = [
    ("66.249.66.1", 15169, "Googlebot/2.1"),
    ("207.46.13.1", 8075, "Chrome"),  # Bing's range, in disguise
    ("192.0.2.1", 1, "UptimeRobot/2.0"),
    ("192.0.2.3", 1, "Twitterbot/1.0"),
    ("192.0.2.5", 1, "WordPress/6.7"),
    ("162.158.41.1", 13335, "curl/8.5"),
    ("104.28.45.3", 13335, "Safari"),
    ("10.0.0.5", None, "curl/8.5"),
]
UNWANTED = [
    ("10.1.0.5", 64600, "curl/8.5"),  # the log has renumbered its visitors, as the simulator does
    ("203.0.113.9", 1, "Googlebot/2.1"),
    ("51.222.253.1", 16276, "AhrefsBot/7.0"),  # its published range
]


@pytest.mark.slow
@pytest.mark.parametrize("closed", [False, True])
def test_what_the_site_needs_is_left_out_and_named_but_an_impostor_is_not(
    workspace, tmp_path, closed
):
    addresses, networks, agents = zip(*NEEDED, *UNWANTED, ("240.0.0.1", None, ""), strict=True)
    names = name_crawlers(pa.array(agents)).to_pylist()
    confirm(workspace, addresses, asn=pd.array(networks), user_agent=agents, crawler=names)
    if closed:
        close_month(workspace, prepare_closing(workspace, NOVEMBER))
    left_out = [
        "2 addresses of search engines (Googlebot)",
        "1 address of the CDN",
        "1 address of monitors (UptimeRobot)",
        "1 address of the site's own programs (WordPress)",
        "1 address of link previews (Twitterbot)",
        "1 address of private networks",
        "1 address of privacy relays",
        "1 address allowed, shared by many visitors or a placeholder",
    ]
    assert lines(workspace, "block-nginx")[1:] == [
        *(f"# Left out: {phrase}." for phrase in left_out),
        *(f"deny {ip}/32;" for ip, *_ in UNWANTED),
    ]
    for what in ("block-cidr", "block-google-ads"):
        said = export(workspace, what, tmp_path / "list.txt", NOVEMBER)
        assert said.endswith(f"Left out: {'; '.join(left_out)}.")
        assert len((tmp_path / "list.txt").read_text().split()) == len(UNWANTED)


@pytest.mark.slow
def test_one_click_as_a_monitor_does_not_spare_a_scraper(workspace):
    confirm(workspace, ["192.0.2.1"] * 3, user_agent=["UptimeRobot/2.0", "curl/8.5", "curl/8.5"])
    assert lines(workspace, "block-cidr") == ["192.0.2.1/32"]


def test_a_name_cannot_end_a_comment(workspace):
    change_settings(workspace, "rules", {"own_agents": ["check\nallow all;"]})
    confirm(workspace, ["192.0.2.1"], user_agent="check\nallow all;")
    assert [line[0] for line in lines(workspace, "block-nginx")] == ["#", "#"]
