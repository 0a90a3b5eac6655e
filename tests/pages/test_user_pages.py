from datetime import date
from urllib.parse import parse_qsl

import pytest

from botsieve.models.users.scoring import score_users
from botsieve.models.users.staleness import stale_weeks
from botsieve.review.challenges.results import import_results
from botsieve.review.challenges.rounds import draw_challenges
from builders import store
from page_reading import press, text_of
from users.trails import WEEK, lattice, requests, scores, shaped

pytestmark = pytest.mark.slow


@pytest.fixture
def scored(workspace):
    store(
        workspace, "requests", requests("10:00 59.3 18.0", "10:05 59.3 18.0", crawler="Googlebot")
    )
    score_users(workspace)
    return workspace


@pytest.mark.parametrize("name", ["users", "trail", "traffic", "challenges"])
def test_every_user_page_names_stale_scores_and_offers_to_score(open_page, scored, name):
    def offers():
        page = open_page(scored, name, user="anna")
        assert ("out of date" in text_of(page)) == bool(stale_weeks(scored))
        assert not (stale_weeks(scored) and "is waiting for review" in text_of(page))
        return "Score now" in [button.label for button in page.button]

    assert not offers()
    store(scored, "requests", shaped(lattice(), "bot"))
    assert stale_weeks(scored, "2025-11") == [WEEK] and stale_weeks(scored, "2025-12") == []
    assert offers()
    score_users(scored)
    assert not offers()


def test_a_trail_shows_the_captcha_the_declared_name_and_the_zone(open_page, scored, tmp_path):
    draw_challenges(scored)
    assert "No CAPTCHA result yet" in text_of(open_page(scored, "trail", user="anna"))
    (file := tmp_path / "results.csv").write_text("user_id,result\nanna,failed\n")
    import_results(scored, file)
    text = text_of(open_page(scored, "trail", user="anna"))
    for fact in "Failed the CAPTCHA in round 1", "Names itself Googlebot", "in Europe/Stockholm":
        assert fact in text


def test_a_link_to_a_week_with_no_requests_says_so(open_page, scored):
    page = open_page(scored, "trail", user="anna", week="2025-12-03")
    assert "no requests in the week of 1 December 2025" in text_of(page)
    assert not open_page(scored, "trail", user="anna", week="2025-11-05").warning


def test_next_suspect_stays_in_one_months_queue(open_page, workspace):
    for user, day in {"a": "2025-11-04", "b": "2025-11-01", "c": "2025-10-28"}.items():
        store(workspace, "requests", requests("10:00 59.3 18.0", user=user, day=day))
    store(workspace, "requests", requests("10:00 59.3 18.0", user="d", day="2025-11-04"))
    weeks = "a 2025-11-03 0.9", "b 2025-10-27 0.8", "c 2025-10-27 0.7", "d 2025-11-03 0.6"
    store(workspace, "user_scores", scores(*weeks))
    link, visited = {"user": "a", "week": "2025-11-03"}, []
    for _ in weeks:
        links = open_page(workspace, "trail", **link).get("page_link")
        [following] = [each.proto for each in links if each.proto.label == "Next suspect"]
        link = dict(parse_qsl(following.query_string))
        visited.append(link["user"])
    assert visited == ["b", "c", "d", "a"]


def test_results_under_other_headings_are_mapped_on_the_page(open_page, scored):
    draw_challenges(scored)
    page = open_page(scored, "challenges")
    page.file_uploader[0].set_value(("results.csv", b"user_id,Utfall\nanna,failed\n", "text/csv"))
    press(page, "Import results")
    assert "Its columns are: user_id, Utfall" in text_of(page)
    [box] = [box for box in page.selectbox if box.label == "Result"]
    box.select("Utfall")
    press(page, "Import results")
    assert scored.read().rows("SELECT user_id FROM challenge_outcomes WHERE failed") == [("anna",)]


def test_results_by_user_go_to_the_round_on_screen(open_page, scored):
    store(scored, "requests", requests("10:00 59.3 18.0", day="2025-11-10"))
    draw_challenges(scored, week=WEEK)
    draw_challenges(scored)
    page = open_page(scored, "challenges", round="1")
    page.file_uploader[0].set_value(("results.csv", b"user_id,result\nanna,failed\n", "text/csv"))
    press(page, "Import results")
    assert scored.read().rows("SELECT round_id FROM challenge_outcomes WHERE failed") == [(1,)]
    assert "Round 1, week of 2025-11-03" in text_of(page) and "1 with a result" in text_of(page)


@pytest.mark.slow
def test_other_weeks_join_the_map_and_a_member_leads_to_its_group(open_page, disguised):
    page = open_page(disguised, "trail", user="anna")
    assert "144 of the week's 294 requests look like a crawl" in page.warning[0].value
    page.multiselect[0].select(date(2025, 10, 27)).run()
    assert "1 to 334 of 334" in [caption.value for caption in page.caption]
    assert "one of a group" in open_page(disguised, "trail", user="bot-02").info[0].value
    assert "There is no group" in text_of(open_page(disguised, "trail", group="gone"))
