import pytest

from botsieve.errors import BotsieveError
from botsieve.ingest.shapes.commonest import choose_shapes, commonest_shapes, from_ticks
from botsieve.ingest.shapes.recount import recount
from botsieve.ingest.shapes.shape import Shape
from ingest.logs import combined

URLS = [
    *(f"/go/{store}/{n}" for n, store in enumerate("aabcdefgh")),
    *("/away?shop=Bok+%26+Co&page=1", "/away?shop=Bok+%26+Co", "/away?shop=b", "/away"),
    *("/admin/users", "/admin/admin-ajax.php", "/logo.png", "/feed", "/feed/", "/feed"),
    *("/wp-cron.php", "/wp-cron.php", "/7"),
]


@pytest.fixture
def site(workspace, load):
    load("".join(combined(second=n, request=f"GET {url} HTTP/1.1") for n, url in enumerate(URLS)))
    return workspace


def ticking(workspace, changes, *, others=True):
    """The settings after these changes to the ticks that the page starts with."""
    ticks = [
        (common, common.shape, changes.get(str(common.shape), bool(common.clicks)))
        for common in commonest_shapes(workspace).shapes
    ]
    return from_ticks(workspace, ticks, others=others)


def test_names_and_ids_are_folded_and_each_way_to_name_the_store_is_offered(site):
    survey = commonest_shapes(site, limit=4)
    assert [(str(each.shape), each.requests, each.clicks) for each in survey.shapes] == [
        ("/go/*/*", 9, 9),
        ("/away", 4, 4),
        ("/feed", 3, 3),
        ("/wp-cron.php", 2, 0),
    ]
    assert (survey.lines, survey.other_requests, survey.other_clicks) == (22, 3, 2)
    go, away, _, cron = survey.shapes
    assert go.store_choices[Shape.read("/go/{store}/*")][0] == "a"
    assert away.store_choices[Shape.read("/away?shop={store}")] == ["Bok & Co", "b"]
    assert cron.why_not == "background calls"


def test_only_the_ticks_that_change_something_are_kept(site):
    def kept(changes, **others):
        settings = ticking(site, changes, **others)
        return settings.click_shapes, settings.skipped_shapes

    assert kept({}) == ([], [])
    assert kept({"/wp-cron.php": True, "/feed": False}) == (["/wp-cron.php"], ["/feed"])
    assert kept({"/*": False}) == (["/away", "/feed"], ["/*"])
    assert kept(
        {"/*": False, "/away": False, "/feed": False, "/admin/users": False}, others=False
    ) == (["/go/*/*"], [])

    recount(site, ticking(site, {"/feed": False}))
    assert kept({}) == ([], ["/feed"])
    assert kept({"/feed": True}) == ([], [])


def test_a_choice_that_leaves_no_click_is_refused(workspace):
    with pytest.raises(BotsieveError, match="Nothing would be a click"):
        choose_shapes(workspace, not_clicks=["/feed"], others=False)
    assert commonest_shapes(workspace).shapes == []
