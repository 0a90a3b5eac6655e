import numpy as np
import pandas as pd
import pytest

from botsieve.causes.cause import FLAG_COLUMNS, Traffic
from botsieve.causes.registry import RULES
from builders import clicks, store


@pytest.fixture
def flagged(workspace):
    """The row numbers of the clicks that November's rules flag."""

    def run(rows, agents=True, **limits):
        if not workspace.read().count("clicks"):
            store(workspace, "clicks", rows)
        traffic = Traffic(workspace.read(), "2025-11", agents)
        flags = pd.concat(
            rule.flags(traffic, rule.limits(**limits)).to_pandas() for rule in RULES.values()
        )
        assert list(flags) == FLAG_COLUMNS
        return rows.index[rows["click_id"].isin(flags["click_id"])].tolist()

    return run


def at(*times, **columns):
    return clicks(*(f"{time} 192.0.2.1 s1" for time in times), **columns)


def test_a_declared_crawler_is_flagged_unless_the_rule_is_off(flagged):
    rows = at("10:00", "10:01", crawler=["Googlebot", None])
    assert flagged(rows) == [0]
    assert flagged(rows, agents=False) == [0]
    assert flagged(rows, declared_crawler=False, impostor=False) == []


def test_the_rule_goes_by_todays_list_and_takes_in_the_sites_own_programs(flagged):
    agents = ["okhttp/4.12.0", "curl/8.5", "kube-probe/1.31", "Firefox"]
    rows = at(*["10:00"] * 4, user_agent=agents, crawler=["okhttp", "curl", None, None])
    assert flagged(rows) == [1, 2]
    assert flagged(rows, own_agents=[]) == [1]


def test_a_data_centre_visitor_is_flagged_on_its_busy_local_days(flagged):
    rows = at("10:00", "11:00", "22:59", "23:00", "12:00", hosting=[True] * 4 + [False])
    assert flagged(rows, data_centre_clicks=3) == [0, 1, 2]
    assert flagged(rows, data_centre_clicks=4) == []
    assert flagged(rows, data_centre_clicks=1) == [0, 1, 2, 3]


def on_a_vpn(gaps_s, others_at="14:00"):
    """One visitor's clicks so many seconds apart, and then five light visitors of its network."""
    times = pd.Timestamp("2025-11-03 05:00") + pd.to_timedelta(np.cumsum(gaps_s), unit="s")
    busy = (f"{time:%H:%M:%S} 192.0.2.1 s1" for time in times)
    light = (f"{others_at} 198.51.100.{n} s1" for n in range(5))
    return clicks(*busy, *light, hosting=True, asn=64500)


BROWSING_S = [4, 30, 9, 200, 55, 600] * 11


def test_a_keen_shopper_is_spared_on_a_network_that_people_use(flagged):
    rows = on_a_vpn(BROWSING_S)
    assert flagged(rows) == []
    assert len(flagged(rows, data_centre_clicks=1)) == len(rows)


@pytest.mark.parametrize(
    "rows",
    [
        on_a_vpn([20, 22, 25] * 22),
        on_a_vpn([7 * gap for gap in BROWSING_S[:6]] * 9 + BROWSING_S[:12]),
        on_a_vpn(BROWSING_S, others_at="02:00"),
        on_a_vpn(BROWSING_S).assign(asn=[64500] * 67 + [64501] * 4),
    ],
    ids=["an even pace", "all day long", "the others do not sleep", "few others"],
)
def test_a_machine_is_not_spared_and_nor_is_a_network_without_people(flagged, rows):
    assert flagged(rows) == list(range(66))


def test_repeats_are_flagged_from_the_first_one_too_many(flagged):
    rows = at("10:00:00", "10:00:04", "10:00:10", "10:00:21", offer_id="o1")
    assert flagged(rows, repeat_allowed=1) == [1, 2]
    assert flagged(rows, repeat_allowed=2) == [2]
    assert flagged(rows, repeat_allowed=2, repeat_seconds=9) == []


@pytest.mark.parametrize(
    "differing",
    [
        {"offer_id": ["o1", "o2"]},
        {"offer_id": None},
        {"offer_id": "o1", "store_id": ["s1", "s2"]},
        {"offer_id": "o1", "user_id": ["u1", "u2"]},
        {"offer_id": "o1", "user_agent": ["Phone", "Tablet"]},
    ],
)
def test_another_offer_or_visitor_is_no_repeat(flagged, differing):
    assert flagged(at("10:00:00", "10:00:01", **differing), repeat_allowed=1) == []


def test_a_user_is_followed_across_addresses(flagged):
    rows = clicks("10:00:00 192.0.2.1 s1", "10:00:01 192.0.2.2 s1", user_id="u1", product_id="p")
    assert flagged(rows, repeat_allowed=1) == [1]


def test_without_agents_the_browsers_at_an_address_are_one_visitor(flagged):
    rows = at("10:00:00", "10:00:01", user_agent=["Phone", "Tablet"], offer_id="o1")
    assert flagged(rows, agents=False, repeat_allowed=1) == [1]
    assert flagged(rows, repeat_allowed=1) == []


def test_a_repeat_counts_across_the_start_of_the_month(flagged):
    rows = at("22:59:58", "22:59:59", "23:00:00", day="2025-10-31", offer_id="o1")
    assert flagged(rows, repeat_allowed=1) == [2]
