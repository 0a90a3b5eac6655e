from decimal import Decimal

import pytest

from billing.bills import set_rates
from botsieve.review.cases import (
    Stake,
    cases,
    likely_kind,
    open_cases,
    progress_of,
)
from botsieve.review.decisions import decide_clicks
from botsieve.review.list_changes import add_entry
from botsieve.review.queue import queued_clicks, suspects
from review.flagging import MONTH, scored, tally, visits


def test_an_empty_month_has_nothing_to_decide(workspace):
    queue = cases(workspace, MONTH)
    assert open_cases(queue, ["model"]).empty
    assert progress_of(queue, "SEK").text == "Nothing to decide"


@pytest.mark.slow
def test_cases_and_progress_go_by_exact_money(workspace):
    many, dear = visits(30, price=0.1), visits(3, "192.0.2.2", price=3)
    scored(workspace, many, dear, visits(4, "192.0.2.3", price=None))
    decide_clicks(workspace, dear, "spam", "bot")
    queue = cases(workspace, MONTH)
    assert queue[["title", "amount", "unpriced", "status"]].to_numpy().tolist() == [
        ["Address 192.0.2.2", Decimal(9), 0, "confirmed"],
        ["Address 192.0.2.1", Decimal(3), 0, "open"],
        ["Address 192.0.2.3", Decimal(0), 4, "open"],
    ]
    assert progress_of(queue, "SEK").text == "75% of 12.00 SEK decided, 2 cases open"
    stake = Stake.of(queued_clicks(workspace, MONTH))
    assert stake.text("SEK") == "37 clicks, 12.00 SEK (4 with no price)"


@pytest.mark.slow
def test_with_no_prices_they_go_by_clicks(workspace):
    few = visits(3, price=None)
    scored(workspace, few, visits(9, "192.0.2.2", price=None))
    decide_clicks(workspace, few, "ham", "a person")
    queue = cases(workspace, MONTH)
    assert list(queue["clicks"]) == [9, 3]
    assert progress_of(queue, "SEK").text == "25% of 12 clicks decided, 1 case open"


@pytest.mark.slow
def test_a_rate_orders_the_queue_anew_but_a_decision_does_not(workspace):
    few = visits(3, price=None, store_id="dear")
    scored(workspace, few, visits(9, "192.0.2.2", price=None))
    assert list(cases(workspace, MONTH)["clicks"]) == [9, 3]
    set_rates(workspace, "store_id,rate\ndear,5\ns1,1\n")
    assert list(cases(workspace, MONTH)["amount"]) == [15, 9]

    worked_out = suspects.cache_info().misses
    decide_clicks(workspace, few, "spam", "bot")
    assert list(cases(workspace, MONTH)["open_amount"]) == [0, 9]
    assert suspects.cache_info().misses == worked_out


def test_clicks_imported_as_spam_are_flagged_but_need_no_decision(workspace):
    scored(workspace, visits(5, label=1), visits(3, "192.0.2.2", label=0))
    assert tally(workspace) == {"removed": 5, "open": 3}
    assert list(open_cases(cases(workspace, MONTH))["title"]) == ["Address 192.0.2.2"]


def test_the_month_ends_at_local_midnight(workspace):
    scored(workspace, visits(10, start="2025-11-30 22:56"))
    assert (tally(workspace), tally(workspace, month="2025-12")) == ({"open": 4}, {"open": 6})


def test_open_cases_are_filtered_by_cause_and_score(workspace):
    scored(workspace, visits(5), visits(2, "192.0.2.2", "repeat_click", score=0.1))
    queue = cases(workspace, MONTH)
    assert list(open_cases(queue, ["repeat_click"])["title"]) == ["Repeat clicks"]
    assert list(open_cases(queue, scores=(0.5, 1))["title"]) == ["Address 192.0.2.1"]


def test_a_case_is_titled_and_given_a_kind_by_its_causes(workspace):
    swarm = [f"10.{n}.0.1" for n in range(20)]
    scored(
        workspace,
        visits(20, swarm, "spike", finding_id="f1", store_name="{O'Brien}"),
        visits(19, swarm, "patient_source", finding_id="f2", store_id="s2"),
        visits(6, "192.0.2.1", "declared_crawler", user_agent="Googlebot/2.1"),
        visits(5, "192.0.2.2", "declared_crawler", user_agent="Googlebot/2.1"),
        visits(4, "192.0.2.3", "data_centre"),
        visits(3, "192.0.2.4", "repeat_click"),
        visits(2, "192.0.2.5", "rotating_subnet"),
    )
    add_entry(workspace, "deny", "address", "192.0.2.2", "An impostor")
    queue = cases(workspace, MONTH).to_dict("records")
    assert [(case["title"], likely_kind(workspace.read(), case)) for case in queue] == [
        ("Spike on {O'Brien}", None),
        ("Patient source on s2", None),
        ("Search engines", "crawler"),
        ("Denied address 192.0.2.2", None),
        ("Stray data-centre clicks", None),
        ("Repeat clicks", "repeat click"),
        ("Stray high scores", None),
    ]
