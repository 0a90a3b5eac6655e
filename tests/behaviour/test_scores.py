"""From a raw log with no labels to the queue."""

import pytest

import botsieve
from behaviour.sites import MONTH, chrome, home, imported, line, people, queue_of, visit
from botsieve.behaviour.visitors import visitors_of_clicks
from botsieve.models.clicks.examples import click_examples
from botsieve.models.clicks.staleness import stale_months
from botsieve.scoring import queue_clicks
from botsieve.workspace.period import ALWAYS

SHOPPER, WALKER, GUESSER, SCRIPT, OLD = map(home, range(500, 505))
FIREFOX_8 = "Mozilla/5.0 (Windows NT 5.1; rv:8.0) Gecko/20100101 Firefox/8.0"
CAST = [
    *visit(SHOPPER, 0, [f"/product/{37 * n % 500 + 100}" for n in range(300)]),
    *(line(WALKER, 7 * n + n % 5, f"/product/{2000 + n}") for n in range(30)),
    *(line(GUESSER, 50 * n, "/xmlrpc.php", method="POST") for n in range(12)),
    line(SCRIPT, 90, "/product/110", agent="shelf-watch/0.3"),
    *visit(
        OLD, 0, ["/a", "/b", "/c", "/d"], referrer="-", assets=False, links=False, agent=FIREFOX_8
    ),
]


def weights_of(workspace, ip):
    snapshot = workspace.read()
    visitors = visitors_of_clicks(snapshot, snapshot.period(MONTH))
    [weights] = visitors.weights[visitors.facts["ip"] == ip].to_dict("records")
    return {name.removeprefix("visit_"): weight for name, weight in weights.items() if weight}


def test_hiding_bots_are_flagged_and_the_keenest_shopper_is_not(workspace):
    queue = queue_of(workspace, people() + CAST)
    assert set(queue["ip"]) == {WALKER, GUESSER, SCRIPT, OLD}

    walked = queue[queue["ip"] == WALKER]
    why = botsieve.explain_clicks(workspace, walked)
    assert "Walked through ids in order" in why.for_spam()
    assert why.score == pytest.approx(walked["score"].mean(), abs=1e-3)
    shopped = workspace.read().frame("FROM clicks WHERE ip = $ip LIMIT 1", ip=SHOPPER)
    why = botsieve.explain_clicks(workspace, shopped)
    stored = workspace.read().frame("FROM click_scores SEMI JOIN one USING (click_id)", one=shopped)
    assert why.score == pytest.approx(stored["score"][0], abs=1e-3)
    assert any(r.sentence.startswith("Loaded the pages'") and r.log_odds < 0 for r in why.reasons)


@pytest.mark.slow
def test_the_same_signals_judge_users_with_no_coordinates(workspace):
    from botsieve.models.users.scoring import score_users

    score_users(imported(workspace, people() + CAST))
    flagged = workspace.read().frame("FROM user_scores WHERE flagged").set_index("user_id")
    assert set(flagged.index) == {WALKER, GUESSER, SCRIPT, OLD}
    assert flagged.at[SCRIPT, "top_reason"] == "Its user agent is a program's, or empty"


@pytest.mark.slow
def test_in_a_log_with_no_assets_nobody_is_suspect_for_lacking_them(workspace):
    queue = queue_of(workspace, people(assets=False) + CAST[900:])
    assert set(queue["ip"]) <= {WALKER, GUESSER, SCRIPT, OLD} and WALKER in set(queue["ip"])
    assert not [name for name in weights_of(workspace, WALKER) if "assets" in name]


@pytest.mark.slow
def test_an_old_browser_counts_for_little_where_the_sites_people_use_it(workspace):
    pages = ["/product/100", "/product/200"]
    users = [each for n in range(60) for each in visit(home(600 + n), n, pages, agent=FIREFOX_8)]
    rare = weights_of(imported(workspace, people() + CAST), OLD)["ancient_agent"]
    common = weights_of(imported(workspace, users, "more.log"), OLD).get("ancient_agent", 0)
    assert rare > 2 and common < 0.5


def test_a_named_referrer_is_no_followed_link(workspace):
    claimed = [line(OLD, 9 * n, f"/p/{n}x", referrer="https://shop.example/") for n in range(9)]
    assert "no_links_many" in weights_of(imported(workspace, people() + claimed), OLD)


@pytest.mark.slow
def test_a_persons_browser_excuses_others_at_its_address(workspace):
    other = line(home(2), 700, "/product/100", agent=chrome(138, "X11; Linux x86_64"))
    assert queue_of(workspace, [*people(), other]).empty


def test_what_a_persons_phone_or_add_on_fetches_is_not_held_against_them(workspace):
    safari = "MobileSafari/604.1 CFNetwork/976 Darwin/18.2.0"
    shared = [line(OLD, n, url) for n, url in enumerate(["/", "/m", "/m/start"])]
    shared.append(line(OLD, 4, "/apple-touch-icon.png", agent=safari, status=404))
    add_on = [*visit(SHOPPER, 0, ["/a"], referrer="-"), line(SHOPPER, 1, "/robots.txt")]
    add_on.append(line(SHOPPER, 2, "/app.js", referrer="https://shop.example/a"))
    crawler = [line(WALKER, 0, "/robots.txt"), *visit(WALKER, 5, ["/a"], referrer="-")]
    imported(workspace, people() + shared + add_on + crawler)
    assert set(weights_of(workspace, OLD)) == {"no_referrer_some"}
    assert "robots" in set(weights_of(workspace, WALKER)) - set(weights_of(workspace, SHOPPER))


@pytest.mark.slow
def test_people_behind_a_cdn_are_not_one_busy_visitor(workspace):
    behind = [
        line(f"162.158.88.{n % 2}", 40 * n, f"/product/{37 * n % 500}", agent=chrome(135 + n % 5))
        for n in range(400)
    ]
    assert queue_of(workspace, people() + behind).empty


@pytest.mark.slow
def test_later_evidence_makes_the_month_stale_and_clears_the_visitor(workspace):
    pages = [f"/product/{37 * n % 500 + 100}" for n in range(12)]
    whole = visit(OLD, 0, pages, referrer="-")
    assert OLD in set(queue_of(workspace, people() + whole[::3])["ip"])
    imported(workspace, whole[1::3] + whole[2::3], "assets.log")
    assert stale_months(workspace) == [MONTH]
    queue_clicks(workspace)
    assert botsieve.queued_clicks(workspace, MONTH).empty


@pytest.mark.slow
def test_stand_in_labels_do_not_call_an_undeclared_bot_a_person(workspace):
    declared = [line("66.249.66.1", n, f"/p/{n}x", agent="Googlebot/2.1") for n in range(20)]
    imported(workspace, people() + CAST + declared)
    labels = click_examples(workspace.read(), ALWAYS, "declared").rows.groupby("source")["label"]
    labels = labels.all().to_dict()
    assert [labels.get(ip) for ip in ("66.249.66.1", GUESSER, WALKER, SHOPPER)] == [
        True,
        True,
        None,
        False,
    ]

    botsieve.train_clicks(workspace, labels="declared")
    queue_clicks(workspace)
    queue = botsieve.queued_clicks(workspace, MONTH)
    assert {GUESSER, WALKER} <= set(queue["ip"]) and SHOPPER not in set(queue["ip"])
    one = queue[queue["ip"] == WALKER][:1]
    assert botsieve.explain_clicks(workspace, one).score == pytest.approx(one["score"].item(), 1e-3)


@pytest.mark.slow
def test_made_up_user_names_do_not_hide_a_repeat_click(workspace):
    lines = [line(home(1), n, "/product/1").replace(" - - ", f" - n{n} ") for n in range(6)]
    assert queue_of(workspace, lines)["causes"].str.contains("repeat_click").sum() == 2
