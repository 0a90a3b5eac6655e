import pandas as pd
import pytest

from botsieve.causes import declared_crawler, impostor
from botsieve.causes.cause import Traffic
from botsieve.ingest.lookups.crawler_networks import checked_claims
from botsieve.review.cases import cases
from botsieve.review.standing import set_standing
from botsieve.settings import change_settings
from builders import clicks, store
from review.flagging import MONTH, scored, tally, visits

# The crawler that is named, the address with its network and country, and whether it is genuine.
CLAIMS = [
    ("Googlebot", "66.249.66.1", 15169, "US", True),
    ("Googlebot-Image", "34.100.182.97", 396982, "US", None),  # Google's cloud
    ("Googlebot", "198.51.100.1", 16276, "FR", False),
    ("Googlebot", "203.0.113.9", None, None, False),
    ("Googlebot", "162.158.41.1", 13335, "US", None),  # a CDN
    ("Googlebot", "10.0.0.5", None, None, None),
    ("Googlebot", "10.1.0.5", 64600, "SE", None),  # renumbered
    ("Googlebot", "crawl.example.org", None, None, None),
    ("Googlebot", "240.0.0.1", None, None, None),
    ("Googlebot", "192.0.2.77", 16276, "FR", None),  # a trusted proxy
    ("bingbot", "207.46.13.1", 8075, "US", True),
    ("bingbot", "20.50.2.1", 8075, "NL", None),
    ("bingbot", "198.51.100.2", 15169, "US", False),
    ("Baiduspider", "123.125.71.1", 4808, "CN", None),
    ("Baiduspider", "198.51.100.3", 17971, "MY", False),
    ("yandex.com/bots", "141.8.143.1", 208398, "RU", True),
]


def verdicts(workspace):
    snapshot = workspace.read()
    claims = checked_claims(snapshot, snapshot.period(MONTH)).to_pylist()
    return {claim["ip"]: claim["genuine"] for claim in claims}


def test_a_claim_is_false_only_where_the_network_can_tell(workspace):
    change_settings(workspace, "import", {"trusted_proxies": "192.0.2.64/26"})
    rows = pd.DataFrame(CLAIMS, columns=["crawler", "ip", "asn", "country", "genuine"])
    named = clicks(*["10:00 x a"] * len(rows)).assign(**rows.drop(columns="genuine"))
    store(workspace, "clicks", named.astype({"asn": "Int64"}))
    assert verdicts(workspace) == {ip: genuine for _, ip, _, _, genuine in CLAIMS}


@pytest.mark.parametrize(("browsers", "genuine"), [(2, False), (40, None)])
def test_a_network_that_carries_the_sites_visitors_cannot_tell(workspace, browsers, genuine):
    people = visits(40, cause=None, asn=60068, user_agent=[f"b{n % browsers}" for n in range(40)])
    scored(workspace, people, visits(1, cause=None, asn=60068, crawler="Googlebot"))
    assert verdicts(workspace) == {"192.0.2.1": genuine}


@pytest.mark.slow
def test_an_impostor_gets_its_own_case_which_the_standing_decision_covers(workspace):
    named = {"cause": None, "user_agent": "Googlebot/2.1", "crawler": "Googlebot"}
    rows = pd.concat(
        [
            visits(3, "66.249.66.1", asn=15169, **named),
            visits(2, "203.0.113.9", asn=16276, host="Some Hosting", **named),
        ]
    )
    store(workspace, "clicks", rows)
    traffic = Traffic(workspace.read(), MONTH)
    flags = pd.concat(m.CAUSE.flags(traffic).to_pandas() for m in (declared_crawler, impostor))
    assert set(flags["evidence"]) == {
        "The visitor names itself as the crawler Googlebot, and comes from Google's network.",
        "The visitor names itself as the crawler Googlebot.",
        "The visitor poses as Googlebot, but Google does not crawl from the network Some Hosting.",
    }
    store(workspace, "click_flags", flags.merge(rows.drop(columns="cause")))
    found = cases(workspace, MONTH)[["title", "clicks"]].to_numpy().tolist()
    assert found == [["Search engines", 3], ["Posing as Google", 2]]
    set_standing(workspace, "declared_crawler", True)
    assert tally(workspace) == {"confirmed": 5}
