from dataclasses import replace
from datetime import date
from ipaddress import IPv4Address, IPv4Network

import pandas as pd
import pytest
from crawleruseragents import is_crawler

from botsieve.simulate import clicks as clicks_module
from botsieve.simulate.clicks import simulate_clicks
from botsieve.simulate.events import Kind
from botsieve.simulate.world import World

TINY = World(clicks_per_month=2_000, months=2)
SMALL = World(seed=2, clicks_per_month=15_000)
NOVEMBER = 11


def simulate(world):
    return pd.concat(simulate_clicks(world), ignore_index=True)


def month(clicks):
    return clicks["tidpunkt"].dt.month


def of_kind(clicks, kind):
    return clicks[clicks["true_kind"] == kind]


def at_night(clicks):
    return (clicks["tidpunkt"].dt.hour < 6).mean()


def outside_scandinavia(clicks):
    return (~clicks["country"].isin(["SE", "NO", "DK"])).mean()


@pytest.fixture(scope="module")
def clicks():
    return simulate(World(seed=3, clicks_per_month=200_000))


@pytest.fixture(scope="module")
def small():
    return simulate(SMALL)


@pytest.fixture(scope="module")
def added():
    return simulate(replace(SMALL, mailing_share=0.05, fleet_share=0.03))


@pytest.fixture(scope="module")
def spam(clicks):
    return clicks[clicks["true_spam"]]


@pytest.fixture(scope="module")
def ham(clicks):
    return clicks[~clicks["true_spam"]]


def test_the_seed_decides_the_world():
    first = simulate(TINY)
    pd.testing.assert_frame_equal(first, simulate(TINY))
    other = simulate(replace(TINY, seed=1))
    assert set(first["store_name"]) != set(other["store_name"])


def test_more_months_leave_the_earlier_ones_alone():
    short = simulate(TINY)
    pd.testing.assert_frame_equal(short, simulate(replace(TINY, months=3))[: len(short)])


def test_chunks_are_bounded_and_keep_to_one_month(monkeypatch):
    whole = simulate(TINY)
    monkeypatch.setattr(clicks_module, "_CHUNK_ROWS", 300)
    chunks = list(simulate_clicks(TINY))
    assert max(map(len, chunks)) < 600
    assert all(month(chunk).nunique() == 1 for chunk in chunks)
    pd.testing.assert_frame_equal(pd.concat(chunks, ignore_index=True), whole)


def test_a_year_with_clock_changes_and_a_leap_day_is_in_order():
    year = simulate(World(seed=5, start=date(2024, 1, 1), months=12, clicks_per_month=1_000))
    assert str(year["tidpunkt"].dt.tz) == "Europe/Stockholm"
    assert year["tidpunkt"].is_monotonic_increasing
    assert year["click_id"].tolist() == list(range(1, len(year) + 1))
    assert set(year["tidpunkt"].dt.date) == set(pd.date_range("2024-01-01", "2024-12-31").date)


def test_a_world_can_have_no_spam():
    assert not simulate(replace(TINY, spam_share=0))["true_spam"].any()


def test_volume_and_spam_share(clicks):
    by_month = clicks.groupby(month(clicks))["true_spam"]
    assert by_month.size()[[9, 10]].tolist() == pytest.approx([200_000] * 2, rel=0.08)
    assert by_month.mean().between(0.012, 0.019).all()


def test_people_sleep_and_bots_do_not(ham, spam):
    assert at_night(ham) < 0.06
    assert 0.17 < at_night(spam) < 0.35


def test_countries_are_as_in_the_thesis_until_the_new_attacks(ham, spam):
    assert outside_scandinavia(ham) == pytest.approx(0.10, abs=0.02)
    assert outside_scandinavia(spam[month(spam) < NOVEMBER]) > 0.75


def test_a_few_addresses_are_behind_half_of_the_spam(spam):
    counts = spam["from_ip_int"].value_counts()
    assert counts[: len(counts) // 15].sum() > len(spam) / 2


def test_stores_and_products_are_heavy_tailed(ham):
    for column in ("ftgid", "product_id"):
        counts = ham[column].value_counts()
        assert counts[: len(counts) // 10].sum() > 0.4 * len(ham)


def test_addresses_are_reserved_and_lie_in_their_range(clicks):
    for address, network in clicks[["from_ip_int", "range"]].drop_duplicates()[::20].to_numpy():
        assert IPv4Address(address) in IPv4Network("240.0.0.0/4" if pd.isna(network) else network)
    assert set(clicks["from_ip_int"] // 2**24) <= {10, *range(240, 255)}
    assert clicks["asn"].dropna().between(64_512, 65_534).all()


def test_ipv6_visitors_have_a_country_and_no_network(clicks):
    placeholder = clicks["from_ip_int"] >= int(IPv4Address("240.0.0.0"))
    assert placeholder.mean() == pytest.approx(0.075, abs=0.01)
    for column in ("asn", "host", "range"):
        assert clicks[column].isna().equals(placeholder)
    assert clicks["country"].notna().all()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("ftgid", "store_name"),
        ("store_name", "ftgid"),
        ("product_id", "product_name"),
        ("product_id", "category_id"),
        ("category_id", "top_category_id"),
        ("pris_id", "ftgid"),
        ("pris_id", "price"),
        ("range", "asn"),
        ("asn", "host"),
    ],
)
def test_columns_agree(clicks, key, value):
    assert clicks.groupby(key)[value].nunique().max() == 1


def test_every_actor_is_there(clicks, added):
    paid = pd.concat(simulate_clicks(World(clicks_per_month=2_000, partners=True)))
    found = {*clicks["true_kind"], *added["true_kind"], *paid["true_kind"]}
    assert found == {kind.name.lower() for kind in Kind}


def test_swarms_and_rivals_come_late_and_matter(spam):
    share = spam["true_kind"].isin(["swarm", "rival"]).groupby(month(spam)).mean()
    assert share.tolist() == [0, 0, pytest.approx(0.25, abs=0.08)]


def test_swarms_look_like_people_at_home(clicks, ham):
    swarm = of_kind(clicks, "swarm")
    addresses = swarm["from_ip_int"].drop_duplicates()
    assert set(swarm["country"]) == {"SE"}
    assert len(swarm) / len(addresses) < 7
    assert swarm["ftgid"].nunique() <= 3
    assert 0.05 < addresses.isin(ham["from_ip_int"]).mean() < 0.6


def test_rivals_keep_human_hours_for_weeks(clicks):
    rivals = of_kind(clicks, "rival")
    assert at_night(rivals) < 0.02
    times = rivals.groupby("ftgid")["tidpunkt"]
    assert ((times.max() - times.min()).dt.days >= 10).all()


def test_a_bot_shares_a_carriers_address_with_many_people(clicks, ham):
    for address in of_kind(clicks, "carrier_bot")["from_ip_int"].unique():
        assert ham.loc[ham["from_ip_int"] == address, "user_agent"].nunique() >= 5


def test_data_centres_hold_people_too_and_not_all_bots(clicks):
    in_data_centre = clicks["host"].str.contains("Hosting|Cloud|Datacenter")
    assert in_data_centre[clicks["true_kind"] == "vpn"].mean() > 0.2
    assert 0.1 < in_data_centre[clicks["true_spam"]].mean() < 0.7


def test_only_polite_crawlers_declare_themselves(clicks):
    declared = [agent for agent in clicks["user_agent"].unique() if is_crawler(agent)]
    assert clicks["user_agent"].isin(declared).equals(clicks["true_kind"] == "declared_crawler")


def test_a_minority_is_signed_in(ham, spam):
    assert 0.1 < ham["user_id"].notna().mean() < 0.3
    assert 0 < spam["user_id"].notna().mean() < 0.4


def test_some_attackers_return_but_most_are_new(spam):
    single = spam[spam["true_kind"].isin(["scraper", "price_watcher", "burst"])]
    september, october = (set(single.loc[month(single) == m, "from_ip_int"]) for m in (9, 10))
    assert 0.1 < len(september & october) / len(october) < 0.5


def test_black_friday_lifts_stores_unevenly(ham):
    days = ham["tidpunkt"].dt.strftime("%m-%d")
    assert days.value_counts().idxmax() == "11-28"
    usual = ham.loc[month(ham) == 10, "ftgid"].value_counts()[:30] / 31
    lift = (ham.loc[days == "11-28", "ftgid"].value_counts() / usual).dropna()
    assert lift.max() > 3 * lift.min()


def test_the_staffs_labels_are_good_but_not_right(clicks):
    removed = clicks["spam_removed_id"] > 0
    assert 0.9 < clicks.loc[removed, "true_spam"].mean() < 1
    assert 0.8 < removed[clicks["true_spam"]].mean() < 0.99


def test_an_unreviewed_month_has_the_same_clicks_and_no_labels():
    reviewed, unreviewed = simulate(TINY), simulate(replace(TINY, unreviewed_months=1))
    assert set(month(unreviewed[unreviewed["spam_removed_id"] > 0])) == {9}
    reviewed.loc[month(reviewed) == 10, "spam_removed_id"] = 0
    pd.testing.assert_frame_equal(reviewed, unreviewed)


def test_mailings_and_fleets_leave_the_other_clicks_alone(small, added):
    rest = added[~added["true_kind"].isin(["mailing", "fleet"])].reset_index(drop=True)
    same = small.columns.drop(["click_id", "spam_removed_id"])
    pd.testing.assert_frame_equal(rest[same], small[same])


def test_a_mailings_readers_are_people_who_are_new_and_keep_to_one_store(small, added):
    readers = of_kind(added, "mailing")
    assert len(readers) == pytest.approx(3 * 0.05 * SMALL.clicks_per_month, rel=0.15)
    assert not readers["true_spam"].any()
    assert readers["from_ip_int"].isin(small["from_ip_int"]).mean() < 0.05
    assert readers.groupby("from_ip_int")["ftgid"].nunique().mean() < 1.05
    assert at_night(readers) < 0.08


def test_a_fleet_clicks_once_or_twice_an_address_all_over_the_site(small, added):
    fleet = of_kind(added, "fleet")
    assert set(month(fleet)) == {NOVEMBER}
    assert fleet["true_spam"].all()
    assert 1 <= len(fleet) / fleet["from_ip_int"].nunique() <= 1.6
    assert fleet["ftgid"].nunique() > small["ftgid"].nunique() / 2
    assert not fleet["user_agent"].isin(small["user_agent"]).any()
    assert not any(map(is_crawler, fleet["user_agent"].unique()))
