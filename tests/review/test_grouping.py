import pandas as pd
import pytest

from review.flagging import scored, tally, visits

GOOGLEBOT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"


@pytest.fixture
def grouped(workspace):
    def group(*stretches):
        scored(workspace, *stretches)
        return tally(workspace, "case_id")

    return group


def hosts(pattern, count):
    return [pattern.format(n) for n in range(1, count + 1)]


def test_a_subnet_that_rotates_is_one_case_and_a_busy_neighbour_another(grouped):
    assert grouped(
        visits(24, hosts("192.0.2.{}", 12)),
        visits(50, "192.0.2.200"),
        visits(8, hosts("2001:db8:1:{}::1", 4)),
        visits(10, hosts("198.51.100.{}", 2)),
    ) == {
        "subnet:192.0.2.0/24": 24,
        "address:192.0.2.200": 50,
        "subnet:2001:db8:1::/48": 8,
        "address:198.51.100.1": 5,
        "address:198.51.100.2": 5,
    }


def test_placeholders_and_host_names_form_no_subnet_or_network(grouped):
    assert grouped(
        visits(12, hosts("240.0.0.{}", 4), asn=64500),
        visits(12, hosts("240.0.1.{}", 12), asn=64500),
        visits(3, "192.0.2.7.dsl.example.net"),
    ) == {
        **{f"address:240.0.0.{n}": 3 for n in range(1, 5)},
        "scattered:model": 12,
        "address:192.0.2.7.dsl.example.net": 3,
    }


def test_a_bot_on_a_shared_address_is_apart_from_its_neighbours(grouped):
    assert grouped(
        visits(40, user_agent="Bot phone"),
        visits(5, user_agent=hosts("Phone {}", 5)),
        visits(1, user_agent="Bot phone", user_id="signed-in neighbour"),
        visits(30, cause=None),
    ) == {"visitor:192.0.2.1": 40, "address:192.0.2.1": 6}


def test_a_bot_that_changes_its_browser_or_its_name_stays_one_case(grouped):
    assert grouped(
        visits(30, user_agent=hosts("Browser {}", 3) * 10),
        visits(60, hosts("198.51.100.{}", 5), user_id=sorted(hosts("cookie{}", 12) * 5)),
    ) == {"address:192.0.2.1": 30, "subnet:198.51.100.0/24": 60}


def test_a_user_and_a_declared_crawler_are_followed_across_addresses(grouped):
    assert grouped(
        visits(9, hosts("10.{}.0.1", 3), user_id="u7"),
        visits(6, hosts("172.16.{}.1", 6), "declared_crawler", user_agent=GOOGLEBOT),
    ) == {"user:u7": 9, "crawler:category:search": 6}


def test_a_swarm_is_one_case_without_the_scraper_that_its_spike_caught(grouped):
    assert grouped(
        visits(60, hosts("10.{}.0.1", 30), "spike", finding_id="f1"),
        visits(1, "10.1.0.1"),
        visits(1, "10.2.0.1", store_id="s2"),
        visits(4, "192.0.2.9", "spike", finding_id="f1"),
        visits(40, "192.0.2.9", store_id="s2"),
    ) == {"finding:f1": 61, "address:192.0.2.9": 44, "scattered:model": 1}


def test_a_finding_with_one_source_is_named_by_the_source(grouped):
    assert grouped(visits(30, cause="patient_source", finding_id="f2")) == {"address:192.0.2.1": 30}


def test_the_long_tail_is_one_case_for_each_rule_or_busy_network(grouped):
    assert grouped(
        visits(20, hosts("10.0.0.{}", 20), "repeat_click"),
        visits(15, "198.51.100.1", "repeat_click", user_agent=hosts("Phone {}", 15)),
        visits(6, hosts("10.1.{}.1", 3), "data_centre"),
        visits(12, hosts("10.2.{}.1", 12), asn=64501),
        visits(12, "192.0.2.1", "repeat_click"),
    ) == {
        "scattered:repeat_click": 35,
        "scattered:data_centre": 6,
        "network:64501": 12,
        "address:192.0.2.1": 12,
    }


def test_a_click_with_two_causes_is_in_one_case_once(grouped):
    clicks = visits(5)
    assert grouped(pd.concat([clicks, clicks.assign(cause="data_centre")])) == {
        "address:192.0.2.1": 5
    }
