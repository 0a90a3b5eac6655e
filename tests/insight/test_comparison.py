import pytest

from behaviour.sites import MONTH, chrome, home, imported, line, people
from botsieve.insight.comparison import (
    compared,
    one_ordinary,
    ordinary_visits,
    readable,
    readable_lines,
)
from botsieve.review.facts.visits import visits_behind
from botsieve.review.queue import queued_clicks
from botsieve.review.search import find_clicks
from botsieve.views.comparison import comparison_table
from botsieve.workspace import Workspace
from review.flagging import scored, visits

BOT, ODD = home(150), home(151)
MARKUP = "<img/src=x>"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    lines = [
        line(BOT, 5 * n, f"/product/{100 + n}", agent=chrome(90), status=404 if n else 200)
        for n in range(4)
    ]
    lines.append(line(ODD, 0, f"/{MARKUP}", agent=MARKUP, referrer=f"https://a.example/{MARKUP}"))
    workspace = Workspace(tmp_path_factory.mktemp("shop") / "workspace", "a")
    return imported(workspace, [*people(40), *lines])


def visits_of(workspace, ip):
    return visits_behind(workspace.read(), find_clicks(workspace, MONTH, f"ip = {ip}"))


@pytest.mark.slow
def test_each_aspect_stands_beside_the_ordinary_visitors(shop):
    rows = compared(visits_of(shop, BOT), ordinary_visits(shop.read(), MONTH))
    own, usual = ({title: row[side] for title, row in rows.items()} for side in (0, 1))
    assert own["Each address"].note == "4 pages and 0 assets"
    assert own["URLs"].shares == usual["URLs"].shares == {"/product/{id}": 1}
    assert own["Referrers"].shares == {"None": 1}
    assert next(iter(usual["Referrers"].shares)) == "shop.example"
    assert own["Statuses"].shares == {"404 Not Found": 0.75, "200 OK": 0.25}
    assert usual["Statuses"].shares == {"200 OK": 1}
    assert own["Browsers"].shares == {"Chrome 90": 1}
    assert own["Gaps"].shares["3 s"] == 1
    assert usual["Gaps"].shares["3 s"] < 0.2


def test_the_ordinary_are_people_even_where_a_bot_is_not_flagged(shop):
    ordinary = ordinary_visits(shop.read(), MONTH)
    assert set(ordinary.lines["ip"]) <= {home(n) for n in range(40)}
    assert ordinary.addresses >= 30
    assert "/app.css" in list(readable_lines(one_ordinary(ordinary))["url"])


def test_the_lines_hold_the_errors_that_were_no_clicks(shop):
    assert list(readable_lines(visits_of(shop, BOT))["status"]) == [200, 404, 404, 404]


def test_what_a_visitor_wrote_stays_text(shop):
    table = comparison_table(compared(visits_of(shop, ODD), None), ["This visitor"])
    assert "<img" not in table
    assert table.count(">/&lt;img/src=x&gt;<") == 1


@pytest.mark.parametrize(
    ("url", "shown"),
    [("/s%C3%B6k", "/sök"), ("/s%F6k", "/s%F6k"), ("/a%0Ab%E2%80%AE", "/a%0Ab%E2%80%AE")],
)
def test_a_url_is_decoded_where_that_helps(url, shown):
    assert readable(url) == shown


@pytest.mark.slow
def test_a_plain_table_has_only_the_rows_that_it_can_fill(workspace):
    unflagged = visits(3, ["192.0.2.7", "192.0.2.8"], None, store_id="s2", user_agent=None)
    scored(workspace, visits(20, user_agent=None), unflagged)
    snapshot = workspace.read()
    own = visits_behind(snapshot, queued_clicks(workspace, MONTH))
    rows = compared(own, ordinary_visits(snapshot, MONTH))
    assert list(rows) == ["Each address", "Stores", "Gaps", "Hours"]
    assert [side.shares for side in rows["Stores"]] == [{"s1": 1}, {"s2": 1}]
    assert list(readable_lines(own)) == ["local_time", "store"]


def test_a_month_in_which_everyone_is_flagged_has_nobody_to_compare_with(workspace):
    scored(workspace, visits(5))
    assert ordinary_visits(workspace.read(), MONTH) is None
