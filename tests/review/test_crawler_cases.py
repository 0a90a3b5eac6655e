import pytest

from botsieve.review.cases import case_holding, cases, invalid_traffic, sources_in
from botsieve.review.decisions import decide_clicks
from botsieve.review.history import history
from botsieve.review.queue import queued_clicks
from botsieve.review.standing import set_standing
from botsieve.settings import change_settings
from review.flagging import MONTH, scored, tally, visits

OCTOBER = "2025-10-06 10:00"
SEARCH = "crawler:category:search"


def crawls(count, agent, **columns):
    return visits(count, cause="declared_crawler", user_agent=agent, **columns)


def test_crawlers_make_one_case_for_each_category_which_opens_into_names(workspace):
    scored(
        workspace,
        crawls(3, "Googlebot/2.1"),
        crawls(5, "bingbot/2.0"),
        crawls(4, "AhrefsBot/7.0"),
        crawls(2, "WordPress/6.7"),
        crawls(1, None),
    )
    assert cases(workspace, MONTH)[["title", "kind", "clicks"]].to_numpy().tolist() == [
        ["Search engines", "crawler", 8],
        ["SEO and marketing crawlers", "crawler", 4],
        ["The site's own programs", "crawler", 2],
        ["Other crawlers", "crawler", 1],
    ]
    names = sources_in(workspace, MONTH, SEARCH)
    assert names[["case_id", "title", "clicks", "amount"]].to_numpy().tolist() == [
        ["crawler:bingbot", "Crawler bingbot", 5, 10],
        ["crawler:Googlebot", "Crawler Googlebot", 3, 6],
    ]
    ids = ["crawler:Googlebot", SEARCH, "crawler:Slurp"]
    assert [case_holding(workspace, MONTH, each) for each in ids] == [SEARCH, SEARCH, None]


def test_the_cases_follow_the_setting_for_the_sites_own_programs_at_once(workspace):
    scored(workspace, crawls(3, "curl/8.5 nightly-check"))
    assert tally(workspace, "case_id") == {"crawler:category:tools": 3}
    change_settings(workspace, "rules", {"own_agents": "nightly-check"})
    assert tally(workspace, "case_id") == {"crawler:category:own": 3}


@pytest.mark.slow
@pytest.mark.parametrize("also", ["declared_crawler", "model"])
def test_a_cleared_name_stays_cleared_and_keeps_its_history_apart_from_its_category(
    workspace, also
):
    later = crawls(4, "Googlebot/2.1")
    scored(
        workspace,
        crawls(4, "Googlebot/2.1", start=OCTOBER),
        later,
        later.assign(cause=also),
        crawls(3, "bingbot/2.0"),
    )
    decide_clicks(workspace, queued_clicks(workspace, "2025-10"), "ham", "A partner")
    # As the release stored it, when each name was a case.
    stored = workspace.read().rows("SELECT DISTINCT case_id FROM decided_clicks")
    assert stored == [("crawler:Googlebot",)]
    assert sources_in(workspace, MONTH, SEARCH)["status"].tolist() == ["resting", "open"]
    assert cases(workspace, MONTH)["open_clicks"].tolist() == [3]
    assert history(workspace, sources=["crawler:Googlebot"])["reason"].tolist() == ["A partner"]
    assert history(workspace, sources=["crawler:bingbot"]).empty


def test_a_stored_flag_on_a_person_is_withdrawn_and_their_other_flags_stay(workspace):
    scripted = crawls(4, "okhttp/4.12.0", ip="192.0.2.2")
    scored(workspace, crawls(3, "okhttp/4.12.0"), scripted, scripted.assign(cause="model"))
    assert set_standing(workspace, "declared_crawler", True) == []
    assert tally(workspace, "causes") == {"model": 4}
    assert tally(workspace, "case_id") == {"address:192.0.2.2": 4}


def test_a_case_is_general_or_sophisticated_by_the_cause_that_made_it(workspace):
    crawler, mixed = crawls(12, "AhrefsBot/7.0"), visits(11, "192.0.2.2", "data_centre")
    both = [each.assign(cause="model") for each in (crawler, mixed)]
    scored(workspace, crawler, mixed, *both, visits(10, "192.0.2.3", "data_centre"))
    found = cases(workspace, MONTH).to_dict("records")
    assert [invalid_traffic(workspace.read(), case) for case in found] == ["GIVT", "SIVT", "GIVT"]
