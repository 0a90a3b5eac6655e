"""Hashed addresses and user ids, and erased people, as the importer and the review meet them."""

from datetime import UTC, datetime, timedelta

import pytest

from billing.bills import exported
from botsieve.errors import BotsieveError
from botsieve.ingest.load import import_clicks, import_requests
from botsieve.review.list_changes import add_entry
from botsieve.review.queue import queued_clicks
from botsieve.review.search import find_clicks
from botsieve.review.sources import decide_source
from botsieve.review.user_queue import search_users
from botsieve.scoring import score_month
from botsieve.settings import change_settings
from botsieve.upkeep.erasure import erase
from botsieve.users.finding import find_trail
from botsieve.workspace import Workspace
from upkeep.shop import BOT, BOT_IP, NOVEMBER, import_logs, request_log, saved, shopper
from upkeep.traces import copy_of, traces


@pytest.fixture(scope="module")
def built_hashed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hashed")
    workspace = Workspace(folder / "workspace")
    change_settings(workspace, "privacy", {"hash_identities": True})
    import_logs(workspace, folder)
    score_month(workspace)
    return workspace.path


@pytest.fixture
def hashed(built_hashed, tmp_path):
    return copy_of(built_hashed, tmp_path / "hashed")


@pytest.mark.slow
def test_the_scores_and_flags_are_the_same_and_nobody_is_named(hashed, shop):
    for query in (
        "SELECT click_id, score FROM click_scores",
        "SELECT click_id, cause, evidence FROM click_flags",
        "SELECT period_start, score, flagged, features::VARCHAR FROM user_scores",
    ):
        same, plain = (each.read().rows(f"{query} ORDER BY ALL") for each in (hashed, shop))
        assert same == plain != []
    everyone = [name for number in range(40) for name in shopper(number)]
    assert traces(hashed.path, *everyone, "3405803783", "198.51.100.1", "zq-trawler%40") == []
    others = "SELECT count(*) FROM requests WHERE contains(url, 'zq-trawler')"
    assert hashed.read().value(others) == 1  # one shopper's visit to the bot's page


def test_the_network_is_looked_up_first_and_a_second_import_adds_nothing(workspace, tmp_path):
    change_settings(workspace, "privacy", {"hash_identities": True})
    (log := tmp_path / "log.csv").write_text("click_id,time,ip\n1,2025-11-03 10:00:01,8.8.8.8\n")
    import_clicks(workspace, [log])
    assert import_clicks(workspace, [log]).duplicates == 1
    assert workspace.read().rows("SELECT asn, ip LIKE '%.hashed' FROM clicks") == [(15169, True)]
    with pytest.raises(BotsieveError, match="cannot be turned on or off"):
        change_settings(workspace, "privacy", {"hash_identities": False})


@pytest.mark.slow
def test_what_is_typed_is_found_and_is_not_stored(hashed):
    user, ip = shopper(4)
    found = find_clicks(hashed, NOVEMBER, f"ip = ::ffff:{ip} and user_id = '{user}'")
    [stored_ip], [stored_user] = found["ip"].unique(), found["user_id"].unique()
    assert len(found) == len(find_clicks(hashed, NOVEMBER, f"ip = {stored_ip}")) == 6
    assert search_users(hashed.read(), user)["user_id"].tolist() == [stored_user]
    assert find_trail(hashed.read(), None, ip, None).user_id == stored_user
    decided = decide_source(hashed, NOVEMBER, "spam", "Bot", user_id=user, everything=True)
    assert [outcome.unit for outcome in decided.outcomes] == ["click", "week"]
    add_entry(hashed, "deny", "address", ip, "Bot")
    assert queued_clicks(hashed, NOVEMBER)["causes"].str.contains("deny_list").sum() == 6
    assert traces(hashed.path, user, ip) == []

    assert erase(hashed, user_ids=[user], ips=[ip]).rows["clicks"] == 12
    assert traces(hashed.path, stored_ip, stored_user) == []


def test_what_needs_real_addresses_is_refused(hashed):
    for attempt in (
        lambda: exported(hashed, "block-cidr", suffix=".txt"),
        lambda: add_entry(hashed, "deny", "range", "203.0.113.0/24", "Bots"),
        lambda: find_clicks(hashed, NOVEMBER, "ip within 203.0.113.0/24"),
    ):
        with pytest.raises(BotsieveError, match="only as hashes"):
            attempt()


def test_the_key_can_be_kept_elsewhere_and_a_wrong_one_is_refused(hashed, tmp_path, monkeypatch):
    stored = hashed.read().as_stored(BOT_IP)
    moved = (hashed.path / "key").rename(tmp_path / "key")
    with pytest.raises(BotsieveError, match="name that file in BOTSIEVE_KEY_FILE"):
        hashed.read().as_stored(BOT_IP)
    monkeypatch.setenv("BOTSIEVE_KEY_FILE", str(moved))
    assert hashed.read().as_stored(BOT_IP) == stored
    moved.write_text("another key")
    with pytest.raises(BotsieveError, match="not the key of this workspace"):
        hashed.read().as_stored(BOT_IP)


@pytest.mark.slow
def test_an_old_log_does_not_bring_back_who_was_erased_but_a_new_visit_counts(workspace, tmp_path):
    erase(workspace, ips=[BOT_IP], even_if_unknown=True)
    log = request_log().query("~url.str.contains('people')").astype({"time": "str"})
    bots = log.index[log["user_id"] == BOT]
    log.loc[bots[0], "time"] = "soon"
    report = import_requests(workspace, [saved(log, tmp_path / "old.csv")])
    assert (report.loaded, report.rejected) == (120, 1)
    assert report.skips == {"rows of people who have been erased": 99}
    assert traces(workspace.path, BOT_IP, BOT) == []

    later = log.loc[bots[:1]].assign(time=datetime.now(UTC) + timedelta(minutes=1))
    assert import_requests(workspace, [saved(later, tmp_path / "new.csv")]).loaded == 1
