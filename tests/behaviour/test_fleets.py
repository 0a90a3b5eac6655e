from math import log2

import pytest

from behaviour.sites import SEARCH, chrome, fleet, home, line, people, queue_of, visit


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agents", "referrer", "case"),
    [
        (lambda n: chrome(131), "-", "fleet:browser Chrome 131"),
        (lambda n: chrome(131), SEARCH, "fleet:browser Chrome 131"),
        (lambda n: chrome(40 + n % 90), "-", "fleet:visitors who load nothing"),
        (lambda n: chrome(135 + n % 5), "-", "fleet:visitors who load nothing"),
    ],
    ids=["one browser", "one browser from a search", "made-up browsers", "the site's own mix"],
)
def test_a_fleet_is_one_case_with_no_person_in_it(workspace, agents, referrer, case):
    queue = queue_of(workspace, people() + fleet(200, agents, referrer=referrer))
    assert queue["case_id"].value_counts().to_dict() == {case: 200}
    assert set(queue["ip"]) == {home(200 + n) for n in range(200)}


@pytest.mark.slow
def test_a_few_who_load_nothing_are_no_fleet(workspace):
    assert queue_of(workspace, people() + fleet(6, lambda n: chrome(135 + n % 5))).empty


READERS = [(home(200 + n), 9000 - 600 * log2(1 - n / 300), chrome(135 + n % 5)) for n in range(300)]
"""They use the site's browsers, and every ten minutes half of those left open the mail."""


@pytest.mark.slow
def test_a_mailings_readers_are_no_fleet(workspace):
    """They come by no link and all at once, but most of their browsers load the page."""
    readers = [
        each
        for n, (ip, start, agent) in enumerate(READERS)
        for each in visit(ip, start, ["/offer"], referrer="-", assets=n % 8 > 0, agent=agent)
    ]
    assert queue_of(workspace, people() + readers).empty


@pytest.mark.slow
def test_a_mailing_that_links_straight_to_a_store_is_no_fleet(workspace):
    readers = [line(ip, at, "/go/store/7", status=302, agent=agent) for ip, at, agent in READERS]
    assert queue_of(workspace, people() + readers).empty


@pytest.mark.slow
def test_guessers_behind_the_cdn_are_a_fleet_and_the_cdn_is_no_case(workspace):
    guesses = [
        line(f"162.158.88.{n % 10}", 3 * n, "/xmlrpc.php", method="POST") for n in range(300)
    ]
    queue = queue_of(workspace, people() + guesses)
    assert queue["case_id"].value_counts().to_dict() == {"fleet:password guessers": 300}
