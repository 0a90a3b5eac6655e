import pytest

from botsieve.errors import BotsieveError
from botsieve.ingest.history import past_imports, rejected_rows, take_back
from ingest.logs import combined, csv


def clicks(*rows):
    lines = (f"{row[0]},2025-11-03 10:00:00,192.0.2.7,{row[1:]}" for row in rows)
    return csv("click_id,time,ip,label", *lines)


def labels(workspace):
    return dict(workspace.read().rows("SELECT click_id, label FROM clicks"))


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


def test_relabelled_rows_still_belong_to_their_import(load, workspace):
    load(clicks("a", "b"))
    load(clicks("a1", "c0"))
    assert "import their files again: import 2" in take_back(workspace, 1)
    assert labels(workspace) == {"c": 0}


def test_an_import_that_a_decision_rests_on_stays(load, workspace, botsieve):
    load(clicks("a"))
    with_a = ["--ip", "192.0.2.7", "--month", "2025-11", "--all", "--reason", "Scraper"]
    botsieve(workspace, "decide", "spam", *with_a)
    load(clicks("b"))
    with pytest.raises(BotsieveError, match="decisions rest on its clicks"):
        take_back(workspace, 1)
    take_back(workspace, 2)
    assert labels(workspace) == {"a": None}


def test_requests_are_taken_back_apart_from_clicks(load, workspace):
    load(combined())
    load(combined(), table="requests")
    take_back(workspace, 2)
    assert (workspace.read().count("clicks"), workspace.read().count("requests")) == (1, 0)


def test_an_unknown_import_is_named(workspace):
    with pytest.raises(BotsieveError, match="There is no import 7"):
        take_back(workspace, 7)
