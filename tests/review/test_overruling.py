from datetime import date

import pandas as pd
import pytest

from botsieve.review.decisions import decide_clicks, decide_user, undo
from botsieve.review.history import history
from botsieve.review.overruling import AlreadyDecided, Overruled
from botsieve.review.queue import queued_clicks
from botsieve.workspace import Workspace
from builders import store
from review.flagging import MONTH, scored, tally, visits

MONDAY = date(2025, 11, 3)


@pytest.fixture
def shown(workspace):
    scored(workspace, visits(5, cause="data_centre", user_id="u1"))
    return queued_clicks(workspace, MONTH)


@pytest.fixture
def colleague(workspace):
    return Workspace(workspace.path, "analyst-2")


def last_audited(workspace):
    return workspace.read().rows("SELECT summary FROM audit")[-1][0]


def test_a_program_overrules_as_before_and_is_told_whom(workspace, colleague, shown):
    decide_clicks(colleague, shown[:2], "ham", "Customers")
    outcome = decide_clicks(workspace, shown, "spam", "A bot", subject="Them")
    assert outcome.overruled == (Overruled(1, "analyst-2", "Customers", 2),)
    assert last_audited(workspace) == (
        "Confirmed 5 clicks as spam (decision 2). Overruled analyst-2 on 2 clicks (decision 1). "
        "Them, in 2025-11: A bot"
    )


@pytest.mark.slow
def test_only_the_decisions_that_were_named_are_overruled(workspace, colleague, shown):
    def refusal(overrule):
        with pytest.raises(AlreadyDecided) as refused:
            decide_clicks(workspace, shown, "spam", "A bot", overrule=overrule)
        return refused.value

    decide_clicks(colleague, shown[:2], "ham", "Customers")
    first = refusal(False)
    assert str(first).startswith("analyst-2 cleared this first, at ")
    assert "“Customers” (decision 1, on 2 clicks). Your decision was not recorded." in str(first)
    decide_clicks(colleague, shown[2:3], "ham", "One more")
    assert refusal(first.by).by == {1, 2}
    assert tally(workspace) == {"cleared": 3, "open": 2}
    assert decide_clicks(workspace, shown, "spam", "A bot", overrule={1, 2}).decided == 5


@pytest.mark.parametrize(
    ("by", "verdict", "method", "asks"),
    [
        ("analyst-1", "spam", "analyst", False),
        ("analyst-2", "ham", "analyst", False),
        ("Automatic confirmation", "spam", "automatic", False),
        ("analyst-2", "spam", "standing", True),
    ],
)
def test_it_takes_another_person_and_another_verdict(workspace, shown, by, verdict, method, asks):
    decide_clicks(Workspace(workspace.path, by), shown[:2], verdict, "So", method=method)
    if asks:
        with pytest.raises(AlreadyDecided):
            decide_clicks(workspace, shown, "ham", "People", overrule=False)
    else:
        assert not decide_clicks(workspace, shown, "ham", "People", overrule=False).overruled


@pytest.mark.slow
def test_an_overruled_decision_says_by_whom_and_how_far(workspace, colleague, shown):
    def first():
        entry = history(workspace, month=MONTH).fillna("").iloc[-1]
        return entry["overruled"], entry["overruled_by"]

    decide_clicks(colleague, shown, "ham", "Customers", subject="Them")
    undo(workspace, decide_clicks(workspace, shown, "spam", "A slip").decision_id)
    assert first() == (0, "")
    decide_clicks(workspace, shown[:3], "spam", "A bot")
    assert first() == (3, "analyst-1")
    with pytest.raises(AlreadyDecided, match=r"“Customers” \(decision 1\). Your undo was not"):
        undo(workspace, 1, overrule=False)
    said = undo(colleague, 1, overrule=False)
    assert said == (
        "Undid decision 1 by analyst-2 (Them, in 2025-11). "
        "That changes only 2 of its 5 clicks: the rest were overruled by analyst-1."
    )
    assert (last_audited(workspace), tally(workspace)) == (said, {"confirmed": 3, "open": 2})


@pytest.mark.slow
def test_weeks_pass_the_same_check_and_a_refused_command_decides_nothing(
    workspace, colleague, shown, botsieve
):
    week = pd.DataFrame([{"user_id": "u1", "period_start": MONDAY, "flagged": True}])
    store(workspace, "user_scores", week)
    store(workspace, "requests", week.assign(time=pd.Timestamp("2025-11-04")))
    decide_user(colleague, "u1", [MONDAY], "ham", "A courier")
    assert last_audited(workspace).endswith("User u1, in 2025-11: A courier")
    command = ["decide", "spam", "--user", "u1", "--month", MONTH, "--reason", "Scans"]
    for refused in (command, ["undo", 1]):
        with pytest.raises(AlreadyDecided, match="A courier"):
            botsieve(workspace, *refused, "--no-overrule")
    assert tally(workspace) == {"open": 5}
    assert "Overruled analyst-2 on 1 week (decision 1)." in botsieve(workspace, *command)
    assert "changes nothing now: it was overruled by analyst-1" in botsieve(workspace, "undo", 1)
