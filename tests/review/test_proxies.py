"""A CDN's address, a relay's or the site's own proxy's is no source."""

import pytest

from botsieve.insight.case_facts import case_facts
from botsieve.review.cases import cases
from botsieve.settings import change_settings
from review.flagging import MONTH, scored, tally, visits

EDGES = [f"162.158.{n % 2}.{n}" for n in range(1, 13)]
CHROME = "Mozilla/5.0 (Windows NT 10.0) AppleWebKit/537.36 Chrome/78.0.3904.108 Safari/537.36"


def titles(workspace):
    return dict(cases(workspace, MONTH)[["title", "clicks"]].to_numpy().tolist())


def test_clicks_through_a_cdn_go_by_user_browser_or_cause_and_offer_nothing_to_deny(workspace):
    scattered = [f"162.158.{n}.1" for n in range(12)]
    scored(
        workspace,
        visits(24, EDGES, asn=13335, user_agent=CHROME),
        visits(12, scattered, asn=13335, user_agent=[f"b{n}" for n in range(12)]),
        visits(4, EDGES[0], "repeat_click", asn=13335),
        visits(5, EDGES[1], asn=13335, user_id="u1"),
    )
    assert titles(workspace) == {
        "Chrome 78 through the CDN": 24,
        "Stray high scores through the CDN": 12,
        "User u1": 5,
        "Repeat clicks through the CDN": 4,
    }
    scopes = [case_facts(workspace, MONTH, each).scope for each in tally(workspace, "case_id")]
    assert scopes == [None, None, "user", None]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ip", "columns", "title"),
    [
        ("a-hash", {"network_kind": "cdn"}, "Chrome 78 through the CDN"),
        ("104.28.45.3", {"asn": 13335}, "Chrome 78 through a privacy relay"),
        ("10.0.0.5", {}, "Chrome 78 through the site's proxy"),
        ("10.0.0.5", {"asn": 64600}, "Address 10.0.0.5"),  # the log has renumbered its visitors
    ],
)
def test_an_address_that_carries_a_crowd(workspace, ip, columns, title):
    crowd = visits(3, ip, None, user_agent=list("abc"), **columns)
    scored(workspace, visits(12, ip, user_agent=CHROME, **columns), crowd)
    assert titles(workspace) == {title: 12}


@pytest.mark.slow
def test_one_machine_is_a_source_until_it_is_named_as_a_trusted_proxy(workspace):
    scored(workspace, visits(12, "10.0.0.5", user_agent=CHROME))
    assert titles(workspace) == {"Address 10.0.0.5": 12}
    change_settings(workspace, "import", {"trusted_proxies": "10.0.0.0/24"})
    assert titles(workspace) == {"Chrome 78 through the site's proxy": 12}
