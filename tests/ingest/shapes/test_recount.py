import pytest

from billing.bills import NOVEMBER, close
from botsieve.errors import BotsieveError
from botsieve.ingest.history import take_back
from botsieve.ingest.load import import_clicks
from botsieve.ingest.settings import ImportSettings
from botsieve.ingest.shapes.commonest import choose_shapes
from botsieve.ingest.shapes.recount import preview_recount, recount
from botsieve.review.decisions import undo
from botsieve.review.sources import decide_source
from botsieve.settings import change_settings
from botsieve.workspace import Workspace
from botsieve.workspace.access.roles import NotAllowed
from ingest.logs import combined, csv
from ingest.test_evidence import AS_FIRST_RELEASED, VISIT

LOG = "".join(
    [
        combined(second=1, request="GET /go/Bok%20&%20Co/1 HTTP/1.1", status=302),
        combined(second=2, request="GET /go/b/2 HTTP/1.1", status=404),
        combined(second=3, request="GET /api/lead?to=b HTTP/1.1", referrer="/list"),
        combined(second=4, request="GET /list HTTP/1.1"),
        combined(ip="192.0.2.8", second=5, request="GET /feed HTTP/1.1"),
    ]
)
STORES = ["/go/{store}/*", "/api/lead?to={store}"]


def clicks(workspace, columns="*"):
    return workspace.read().rows(f"SELECT {columns} FROM clicks ORDER BY time, click_id")


def stores(workspace):
    return [name for (name,) in workspace.read().rows("SELECT store_id FROM clicks ORDER BY time")]


@pytest.mark.slow
@pytest.mark.parametrize("hashed", [False, True])
def test_a_recount_gives_what_an_import_would_and_can_be_reversed(workspace, load, save, hashed):
    change_settings(workspace, "privacy", {"hash_identities": hashed})
    load(LOG)
    at_first, chosen = clicks(workspace), choose_shapes(workspace, STORES, others=False)
    shown = preview_recount(workspace, chosen)
    assert (shown.before, shown.added, shown.moved, shown.after) == (3, 1, 1, 2)
    assert +shown.stores == {"Bok & Co": 1, "b": 1}
    assert clicks(workspace) == at_first

    assert recount(workspace, chosen) == shown
    assert stores(workspace) == ["Bok & Co", "b"]
    recounted = clicks(workspace, "* EXCLUDE (import_id)")
    recount(workspace, choose_shapes(workspace, afresh=True))
    assert clicks(workspace) == at_first

    recount(workspace, chosen)
    assert load(LOG).loaded == 0
    take_back(workspace, 1)
    assert clicks(workspace) == []
    import_clicks(workspace, [save(LOG)])
    assert clicks(workspace, "* EXCLUDE (import_id)") == recounted


@pytest.mark.slow
def test_a_decided_click_stays_until_its_decision_is_undone(workspace, load):
    load(LOG)
    decided = decide_source(workspace, NOVEMBER, "spam", "Bot", ip="192.0.2.8", everything=True)
    chosen = choose_shapes(workspace, not_clicks=["/feed", "/list"])
    effect = recount(workspace, chosen)
    assert (effect.held, effect.after, stores(workspace)) == (1, 2, ["/go", "/feed"])
    assert workspace.read().value(
        "SELECT count(*) FROM clicks JOIN click_verdicts USING (click_id)"
    )

    undo(workspace, decided.outcomes[0].decision_id)
    recount(workspace, chosen)
    assert stores(workspace) == ["/go"]


@pytest.mark.slow
def test_a_closed_month_a_table_of_clicks_and_imported_spam_stay(workspace, load):
    load(LOG)
    close(workspace)
    load(csv("time,ip,url,store", "2025-12-03 10:00:01,192.0.2.1,/feed,7"))
    load(csv("time,ip,url,label", *(f"2025-12-04 10:00:0{n},192.0.2.1,/feed,{n}" for n in (0, 1))))
    effect = recount(workspace, choose_shapes(workspace, not_clicks=["/feed"]))
    assert (effect.closed_months, effect.months, effect.held) == ([NOVEMBER], ["2025-12"], 1)
    assert stores(workspace) == ["/go", "/list", "/feed", "7", "/feed"]


@pytest.mark.slow
def test_a_decision_made_meanwhile_stops_it(workspace, load):
    def decide(_, activity):
        if activity.startswith("Counting"):
            decide_source(workspace, NOVEMBER, "spam", "Bot", ip="192.0.2.8", everything=True)

    load(LOG)
    with pytest.raises(BotsieveError, match="meanwhile"):
        recount(workspace, choose_shapes(workspace, not_clicks=["/feed"]), progress=decide)
    assert len(clicks(workspace)) == 3
    assert workspace.read().settings(ImportSettings).skipped_shapes == []


@pytest.mark.slow
def test_what_the_first_release_billed_wrongly_goes(workspace, load):
    load(AS_FIRST_RELEASED)
    load(VISIT)
    effect = recount(workspace, choose_shapes(workspace))
    assert (effect.before, effect.after, stores(workspace)) == (5, 2, ["7", "8"])


def test_it_takes_an_admin(workspace):
    with pytest.raises(NotAllowed):
        recount(Workspace(workspace.path, "analyst-2", "analyst"), choose_shapes(workspace))
