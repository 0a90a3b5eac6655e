import pytest

from billing.bills import DECEMBER, NOVEMBER, close, table
from botsieve.billing.closing import reopen_month
from botsieve.errors import BotsieveError
from botsieve.ingest.history import past_imports, rejected_rows, take_back
from botsieve.review.decisions import decide_user, undo
from ingest.logs import combined, csv
from review.flagging import scored, tally, visits


def clicks(*rows):
    lines = (f"{row[0]},2025-11-03 10:00:00,192.0.2.7,{row[1:]}" for row in rows)
    return csv("click_id,time,ip,label", *lines)


def labels(workspace):
    return dict(workspace.read().rows("SELECT click_id, label FROM clicks"))


@pytest.mark.slow
def test_taking_back_removes_rows_and_restores_labels(load, workspace):
    load(clicks("a", "b"))
    load(clicks("a1", "c0", "dmaybe"))
    assert rejected_rows(workspace.read(), 2)["line"].tolist() == [4]

    assert take_back(workspace, 2) == "Took back import 2. Clicks removed: 1. Labels restored: 1."
    assert labels(workspace) == {"a": None, "b": None}
    assert rejected_rows(workspace.read(), 2).empty
    assert [bool(past.taken_back_at) for past in past_imports(workspace.read())] == [True, False]
    with pytest.raises(BotsieveError, match="already been taken back"):
        take_back(workspace, 2)
    assert load(clicks("a1", "c0")).loaded == 1


@pytest.mark.slow
def test_relabelled_rows_still_belong_to_their_import(load, workspace):
    load(clicks("a", "b"))
    load(clicks("a1", "c0"))
    assert "import their files again: import 2" in take_back(workspace, 1)
    assert labels(workspace) == {"c": 0}


@pytest.mark.slow
def test_an_import_that_a_decision_rests_on_stays(load, workspace, botsieve):
    load(clicks("a"))
    with_a = ["--ip", "192.0.2.7", "--month", "2025-11", "--all", "--reason", "Scraper"]
    botsieve(workspace, "decide", "spam", *with_a)
    load(clicks("b"))
    with pytest.raises(BotsieveError, match="decisions rest on its clicks"):
        take_back(workspace, 1)
    take_back(workspace, 2)
    assert labels(workspace) == {"a": None}


@pytest.mark.slow
def test_requests_stay_until_the_decision_on_their_user_is_undone(load, workspace):
    load(combined(), table="requests")
    load(combined(ip="192.0.2.8"), table="requests")
    decided = decide_user(workspace, "192.0.2.7", ["2025-11-03"], "spam", "Scraper")
    with pytest.raises(BotsieveError, match=r"decisions rest on its requests \(1 in all\)"):
        take_back(workspace, 1)
    take_back(workspace, 2)
    assert workspace.read().rows("SELECT user_id FROM requests") == [("192.0.2.7",)]

    undo(workspace, decided.decision_id)
    take_back(workspace, 1)
    assert workspace.read().count("requests") == 0


@pytest.mark.slow
def test_a_closed_months_clicks_stay_until_it_is_reopened(load, workspace):
    load(clicks("a"))
    close(workspace)
    with pytest.raises(BotsieveError, match="2025-11 is closed"):
        take_back(workspace, 1)
    assert labels(workspace) == {"a": None}

    reopen_month(workspace, NOVEMBER, "The wrong file")
    take_back(workspace, 1)
    assert labels(workspace) == {}


@pytest.mark.slow
def test_a_month_that_is_closed_meanwhile_keeps_its_clicks(load, workspace):
    load(clicks("a"))
    with pytest.raises(BotsieveError, match="2025-11 is closed"):
        take_back(workspace, 1, progress=lambda share, _: share and close(workspace))
    assert labels(workspace) == {"a": None}


@pytest.mark.slow
def test_a_closed_months_label_is_credited_and_billed_again_under_its_own_cause(load, workspace):
    def adjustments():
        return [(row["cause"], row["clicks"]) for row in table(workspace, "adjustments", DECEMBER)]

    load(clicks("a"))
    close(workspace)
    load(clicks("a1"))
    assert adjustments() == [("imported as spam", "-1")]
    take_back(workspace, 2)
    assert adjustments()[1:] == [("import taken back", "1")]


@pytest.mark.slow
def test_the_queue_follows_a_label_without_a_new_scoring_run(load, workspace):
    scored(workspace, visits(1, "192.0.2.7", click_id="a", start="2025-11-03 09:00", import_id=0))
    assert tally(workspace) == {"open": 1}
    load(clicks("a1"))
    assert tally(workspace) == {"removed": 1}
    take_back(workspace, 1)
    assert tally(workspace) == {"open": 1}


@pytest.mark.slow
def test_requests_are_taken_back_apart_from_clicks(load, workspace):
    load(combined())
    load(combined() + combined(second=1), table="requests")
    take_back(workspace, 2)
    assert (workspace.read().count("clicks"), workspace.read().count("requests")) == (1, 1)


def test_an_unknown_import_is_named(workspace):
    with pytest.raises(BotsieveError, match="There is no import 7"):
        take_back(workspace, 7)
