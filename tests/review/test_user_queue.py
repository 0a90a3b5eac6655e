from datetime import date

import pandas as pd
import pytest

from botsieve.review.decisions import decide_user, undo
from botsieve.review.list_changes import add_entry
from botsieve.review.user_queue import (
    STATUSES,
    next_suspect,
    scored_users,
    search_users,
    suspect_weeks,
    user_queue,
)
from builders import store
from users.trails import WEEK, requests, scores

NOVEMBER = "2025-11"


def queue(workspace, status="open", month=NOVEMBER):
    return list(user_queue(workspace.read(), month, status)["user_id"])


@pytest.fixture
def scored(workspace):
    rows = scores("anna 2025-11-03 0.9", "bo 2025-11-03 0.8", "cia 2025-11-03 0.1")
    store(workspace, "user_scores", rows.assign(ip=["192.0.2.1", "198.51.100.1", "203.0.113.1"]))
    return workspace


def test_a_week_belongs_to_each_month_that_it_touches(workspace):
    rows = scores("a 2025-10-20 0.9", "b 2025-10-27 0.8", "c 2025-11-24 0.7", "d 2025-12-01 0.6")
    store(workspace, "user_scores", rows)
    months = [queue(workspace, month=month) for month in ("2025-10", NOVEMBER, "2025-12")]
    assert months == [["a", "b"], ["b", "c"], ["d"]]
    assert scored_users(workspace.read(), NOVEMBER) == 2


def test_a_user_is_listed_once_with_the_worst_week(scored):
    store(scored, "user_scores", scores("bo 2025-11-10 0.95", "bo 2025-11-17 0.2"))
    listed = user_queue(scored.read(), NOVEMBER)[["user_id", "week", "weeks"]]
    assert listed.values.tolist() == [["bo", date(2025, 11, 10), 2], ["anna", WEEK, 1]]


def test_decisions_move_users_between_the_lists_and_an_undo_moves_them_back(scored):
    cleared = decide_user(scored, "anna", [WEEK], "ham", "A courier")
    decide_user(scored, "cia", [WEEK], "spam", "Seen by eye")
    decide_user(scored, "unscored", [WEEK], "spam", "Seen by eye")
    lists = [queue(scored, status) for status in STATUSES]
    assert lists == [["bo"], ["cia", "unscored"], ["anna"], []]
    assert list(suspect_weeks(scored.read(), NOVEMBER)["user_id"]) == ["bo", "cia", "unscored"]
    undo(scored, cleared.decision_id)
    assert queue(scored) == ["anna", "bo"]


@pytest.mark.parametrize(
    ("scope", "value"),
    [("user", "anna"), ("address", "192.0.2.1"), ("range", "192.0.2.0/24"), ("asn", "AS64500")],
)
def test_the_allow_list_keeps_a_user_out(scored, scope, value):
    store(scored, "requests", requests("10:00 1 1", ip="192.0.2.1", asn=64500))
    add_entry(scored, "allow", scope, value, "Our monitor")
    assert (queue(scored), queue(scored, "allowed")) == (["bo"], ["anna"])


@pytest.mark.parametrize(("scope", "value"), [("user", "cia"), ("address", "203.0.113.1")])
def test_the_deny_list_queues_a_user_until_the_entry_expires(scored, scope, value):
    add_entry(scored, "deny", scope, value, "Known")
    assert user_queue(scored.read(), NOVEMBER)["top_reason"][2] == "On the deny list"
    add_entry(scored, "deny", scope, value, "Known", expires=date(2025, 11, 2))
    assert queue(scored) == ["anna", "bo"]


def test_an_unscored_month_has_an_empty_queue(workspace):
    add_entry(workspace, "allow", "asn", "64500", "Our monitor")
    add_entry(workspace, "allow", "range", "192.0.2.0/24", "Our office")
    assert queue(workspace) == []


def test_the_next_suspect_goes_round_the_queue(scored):
    users = "anna", "bo", "cia"
    following = [next_suspect(scored.read(), NOVEMBER, user, WEEK)[0] for user in users]
    assert following == ["bo", "anna", "anna"]
    decide_user(scored, "bo", [WEEK], "spam", "Grid")
    assert next_suspect(scored.read(), NOVEMBER, "anna", WEEK) is None


def test_the_next_suspect_after_a_decision_is_the_one_below(scored):
    store(scored, "user_scores", scores("dan 2025-11-03 0.7"))
    decide_user(scored, "bo", [WEEK], "spam", "Grid")
    assert next_suspect(scored.read(), NOVEMBER, "bo", WEEK) == ("dan", WEEK)


def test_search_finds_part_of_an_id_or_any_address_used(scored):
    rows = [
        requests("10:00 1 1", "10:01 1 1", ip=["192.0.2.1", "2001:db8::1"]),
        requests("10:00 1 1", day=date(2025, 11, 10)),
        requests("10:00 1 1", user="ann", day=date(2025, 6, 2)),
    ]
    store(scored, "requests", pd.concat(rows))

    def found(text):
        return search_users(scored.read(), text)[["user_id", "week", "requests"]].values.tolist()

    assert found(" ann ") == [["ann", date(2025, 6, 2), 1], ["anna", WEEK, 2]]
    assert found("NNA") == found("2001:DB8:0::1") == [["anna", WEEK, 2]]
    assert found("%") == []
