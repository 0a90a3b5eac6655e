import pytest

from behaviour.sites import MONTH, SITE, chrome, fleet, home, imported, line, people, visit
from botsieve.review.decisions import decide_clicks
from botsieve.review.evidence import facts_of_clicks
from botsieve.review.facts import visits as visits_module
from botsieve.review.facts.summary import deciding_facts
from botsieve.review.facts.visits import visits_behind
from botsieve.review.history import history
from botsieve.review.search import find_clicks
from botsieve.upkeep.erasure import erase
from botsieve.workspace import Workspace
from builders import clicks, store

WALKER, SHOPPER, SCRIPT, CRAWLER = (home(n) for n in range(150, 154))
GOOGLEBOT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
WALK = [
    line(WALKER, n * n, f"/product/{34391 + n}", status=200 if n < 6 else 404) for n in range(57)
]
PRIVATE = [line(SCRIPT, n, f"/annika/{n + 10}", agent="annikas-script") for n in range(12)]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    lines = [
        *people(40),
        *WALK,
        *PRIVATE,
        *visit(SHOPPER, 0, ["/product/100", "/product/300", "/product/200"]),
        line(SHOPPER, 2, "/api/basket", referrer=f"{SITE}/product/100"),
        line(CRAWLER, 0, "/robots.txt", agent=GOOGLEBOT),
        line(CRAWLER, 30, "/product/100", agent=GOOGLEBOT),
        *fleet(900, lambda _: chrome(90)),
    ]
    return imported(Workspace(tmp_path_factory.mktemp("shop") / "workspace", "a"), lines)


def clicks_of(workspace, ip="0.0.0.0/0"):
    return find_clicks(workspace, MONTH, f"ip = {ip}")


def the_fleet(shop):
    every = clicks_of(shop)
    return every[every["user_agent"] == chrome(90)]


def test_the_line_counts_the_whole_visit_and_not_only_its_clicks(shop):
    billed = clicks_of(shop, WALKER)
    assert len(billed) == 6
    assert facts_of_clicks(shop, billed) == (
        "57 pages in 52 minutes, no assets, 51 not found, product ids in order, no referrer, "
        "Chrome 139"
    )


def test_nothing_speaks_against_a_shopper_and_a_background_call_is_no_page(shop):
    size, *others = deciding_facts(visits_behind(shop.read(), clicks_of(shop, SHOPPER)))
    assert size.text.startswith("3 pages in ")
    assert {fact.text: fact.speaks_for for fact in others} == {
        "6 assets": "person",
        "following the site's links": "person",
        "Chrome 139": None,
    }


def test_a_crawler_goes_by_its_name(shop):
    assert "says it is Googlebot, robots.txt read" in facts_of_clicks(
        shop, clicks_of(shop, CRAWLER)
    )


def test_a_fleet_is_told_by_what_its_members_share(shop):
    assert facts_of_clicks(shop, the_fleet(shop)) == (
        "900 addresses, 1 page each, no assets, no referrer, all Chrome 90 (5 years old)"
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "most"), [("_MOST_ADDRESSES", 50), ("_MOST_LINES", 50), ("_MOST_SEARCHED", 1000)]
)
def test_a_large_case_is_told_from_a_sample_and_says_so(shop, monkeypatch, limit, most):
    monkeypatch.setattr(visits_module, limit, most)
    visits_module._visits.cache_clear()
    members = the_fleet(shop)[1:]
    facts = facts_of_clicks(shop, members)
    assert facts.startswith("899 addresses, 1 page each")
    assert facts.endswith("all Chrome 90 (5 years old) (from a sample)")
    assert len(visits_behind(shop.read(), members).lines) < 500


@pytest.mark.slow
def test_a_log_with_no_assets_holds_that_against_nobody(workspace):
    imported(workspace, [*people(40, assets=False), *WALK])
    assert "asset" not in facts_of_clicks(workspace, clicks_of(workspace, WALKER))


@pytest.mark.slow
def test_a_table_of_time_address_and_store_says_only_what_it_holds(workspace):
    times = [f"10:{minute:02}" for minute in (0, 1, 4, 9, 11, 18, 21, 30, 34, 35, 43, 45)]
    store(workspace, "clicks", clicks(*(f"{time} 192.0.2.1 s1" for time in times)))
    every = clicks_of(workspace)
    assert facts_of_clicks(workspace, every) == (
        "12 clicks in 45 minutes, typically 3 minutes apart, all on one store"
    )
    assert facts_of_clicks(workspace, every[:2]) == "2 clicks in 60 seconds"


@pytest.mark.slow
def test_a_decision_keeps_the_line_which_quotes_nothing_that_erasure_empties(workspace):
    imported(workspace, [*people(40), *PRIVATE])
    decide_clicks(workspace, clicks_of(workspace, SCRIPT), "spam", "A script")
    kept = "12 pages in 11 seconds, no assets, ids in order, no referrer, a program (not a browser)"
    assert list(history(workspace, month=MONTH)["facts"]) == [kept]

    erase(workspace, ips=[SCRIPT])
    assert list(history(workspace, month=MONTH)["facts"]) == [kept]
    snapshot = workspace.read()
    [(evidence,)] = snapshot.rows("SELECT evidence::VARCHAR FROM decisions")
    assert ("annika" in evidence, SCRIPT in evidence) == (False, False)
    left = snapshot.frame("FROM clicks WHERE ip LIKE '%.erased'")
    assert facts_of_clicks(workspace, left) == (
        "12 clicks in 11 seconds, product ids in order, typically 1 second apart, 12 products"
    )
