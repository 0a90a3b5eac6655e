import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from botsieve.installation import CONSOLE_FOLDER
from botsieve.simulate.clicks import simulate_clicks
from botsieve.simulate.requests import simulate_requests
from botsieve.simulate.requests.city import HOUR, WEEK, random_city
from botsieve.simulate.requests.crawlers import crawl
from botsieve.simulate.requests.itineraries import LIVES
from botsieve.simulate.requests.logs import simulate_log
from botsieve.simulate.requests.people import live
from botsieve.simulate.requests.shapes import SHAPES
from botsieve.simulate.world import SAMPLE, World


@pytest.fixture(scope="module")
def clicks():
    return pd.concat(simulate_clicks(World(months=2, clicks_per_month=4000, unreviewed_months=1)))


@pytest.mark.slow
def test_requests_come_from_the_visitors_who_click(clicks):
    requests = simulate_requests(clicks, seed=0, users=40)
    addresses = [".".join(map(str, int(ip).to_bytes(4, "big"))) for ip in clicks["from_ip_int"]]
    clicked = clicks.assign(ip=addresses)

    assert set(requests["user_id"].dropna()) <= set(clicked["user_id"])
    assert set(requests["ip"]) <= set(clicked["ip"])
    crawlers = set(requests.loc[requests["true_spam"], "ip"])
    assert crawlers
    assert crawlers <= set(clicked.loc[clicked["true_spam"], "ip"])
    assert list(requests["label"].notna()) == list(requests["time"].dt.month == 9)
    assert_frame_equal(requests, simulate_requests(clicks, seed=0, users=40))


@pytest.mark.slow
def test_the_sample_is_what_the_simulator_gives():
    """When this fails, run `botsieve simulate sample_data`."""
    clicks = pd.concat(simulate_clicks(SAMPLE), ignore_index=True)
    clicks = clicks[clicks["true_kind"] != "paid_click"]
    expected = simulate_requests(clicks, SAMPLE.seed, SAMPLE.app_users)
    files = sorted((CONSOLE_FOLDER / "sample_data").glob("requests-*"))
    stored = pd.concat(map(pd.read_parquet, files), ignore_index=True)
    assert_frame_equal(stored[["time", "ip", "url"]], expected[["time", "ip", "url"]])


@pytest.mark.parametrize("shape", SHAPES)
def test_a_crawl_stays_in_its_week_and_on_the_map(shape):
    random = np.random.default_rng(0)
    city = random_city(random)
    for count in (18, 100, 700):
        week = crawl(random, city, shape, count, random.random(), from_desk=False)
        assert count / 3 < len(week) < count * 3
        assert 0 <= week.time_s[0] <= week.time_s[-1] < WEEK
        assert np.isfinite(week.at).all()


@pytest.mark.parametrize("kind", LIVES)
def test_nobody_travels_faster_than_an_aeroplane(kind):
    random = np.random.default_rng(0)
    life = live(random, random_city(random), kind, days=7)
    speed_kmh = np.abs(np.diff(life.points)) / np.diff(life.times_s) * HOUR
    assert 3 < speed_kmh.max() < 1000


@pytest.mark.parametrize("seed", range(6))
def test_a_missing_signal_says_nothing_about_who_is_a_crawler(seed):
    requests, truth = simulate_log(seed, users=40)
    log = requests.select(["user_id", "lat", "url", "status", "method"]).to_pandas()
    present = log.drop(columns="user_id").notna().groupby(log["user_id"].map(truth["label"])).any()
    assert present.loc[True].equals(present.loc[False])
