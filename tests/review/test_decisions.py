from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pandas as pd
import pytest

from botsieve.errors import BotsieveError
from botsieve.models.explanation import Explanation, Reason
from botsieve.review.decisions import AlreadyDecided, decide_clicks, decide_user, undo
from botsieve.review.history import history, last_decision_id
from botsieve.review.queue import queued_clicks
from botsieve.workspace import Workspace
from builders import store
from review.flagging import MONTH, scored, tally, visits

MONDAY = date(2025, 11, 3)


@pytest.fixture
def shown(workspace):
    scored(workspace, visits(5, cause="data_centre", evidence="From a data centre."))
    return queued_clicks(workspace, MONTH)


def entries(workspace, table="decisions"):
    return workspace.read().value(f"SELECT count(*) FROM {table}")


@pytest.mark.slow
def test_a_decision_takes_the_clicks_shown_and_not_later_ones(workspace, shown):
    scored(workspace, visits(3, start="2025-11-03 09:00"))
    outcome = decide_clicks(workspace, shown[1:], "spam", "A bot", kind="click bot")
    assert str(outcome) == "Confirmed 4 clicks as spam (decision 1)."
    now = queued_clicks(workspace, MONTH)
    assert list(now["click_id"][now["status"] == "confirmed"]) == list(shown["click_id"][1:])


def test_scores_and_evidence_are_kept_as_shown_through_a_rescoring(workspace, shown):
    with workspace.write("rescore") as change:
        change.list_parts([], replacing=change.parts("click_scores") + change.parts("click_flags"))
    why = Explanation("m1", -2, (Reason("Pace", "Too fast", 3), Reason("Country", "At home", -1)))
    decide_clicks(workspace, shown, "spam", " A bot ", explanation=why)
    [entry] = history(workspace, ips=["192.0.2.1"]).to_dict("records")
    assert (entry["decided_by"], entry["reason"], entry["model_id"]) == ("analyst-1", "A bot", "m1")
    assert list(entry["reasons"]) == ["From a data centre.", "Too fast"]
    assert workspace.read().rows("SELECT DISTINCT score FROM click_verdicts") == [
        (pytest.approx(0.9),)
    ]


def test_deciding_again_records_nothing(workspace, shown):
    decide_clicks(workspace, shown[:2], "spam", "bot")
    assert decide_clicks(workspace, shown, "spam", "bot").decided == 3
    audited = entries(workspace, "audit")
    again = decide_clicks(workspace, shown, "spam", "bot")
    assert str(again) == "Nothing changed: 5 clicks already confirmed."
    assert (entries(workspace, "decided_clicks"), entries(workspace, "audit")) == (5, audited)


@pytest.mark.slow
def test_decisions_share_one_file_a_month_also_across_its_end(workspace):
    clicks = visits(10, start="2025-11-30 22:56")
    scored(workspace, clicks)
    for rows in (clicks[:2], clicks[2:7], clicks[7:]):
        decide_clicks(workspace, rows, "spam", "bot")
    files = workspace.read().parts("decided_clicks")
    assert [(file.month, file.rows) for file in files] == [(MONTH, 4), ("2025-12", 6)]
    assert list(history(workspace, month=MONTH)["months"]) == ["2025-11 to 2025-12", MONTH]


def test_an_undo_is_an_entry_that_brings_back_the_earlier_verdict(workspace, shown):
    first = decide_clicks(workspace, shown[:2], "ham", "people").decision_id
    second = decide_clicks(workspace, shown, "spam", "bots after all").decision_id
    undo(workspace, second)
    assert (tally(workspace), entries(workspace)) == ({"cleared": 2, "open": 3}, 3)
    undone = history(workspace, month=MONTH).set_index("decision_id")["undone_by"].dropna()
    assert undone.to_dict() == {second: "analyst-1"}
    for number, message in ((second, "already undone"), (3, "itself an undo"), (9, "no decision")):
        with pytest.raises(BotsieveError, match=message):
            undo(workspace, number)
    undo(workspace, first)
    assert tally(workspace) == {"open": 5}


def test_of_two_analysts_at_once_the_second_is_told_of_the_first(workspace, shown):
    seen = last_decision_id(workspace.read())

    def decide(name, verdict):
        try:
            return decide_clicks(Workspace(workspace.path, name), shown, verdict, "so", seen=seen)
        except AlreadyDecided as refusal:
            return str(refusal)

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(decide, ["first", "second"], ["spam", "ham"]))
    [refusal] = [result for result in results if isinstance(result, str)]
    [(winner,)] = workspace.read().rows("SELECT decided_by FROM decisions")
    assert refusal.startswith(winner)


def test_a_decision_on_other_clicks_is_no_conflict(workspace, shown):
    decide_clicks(workspace, shown[:2], "ham", "people", seen=0)
    assert decide_clicks(workspace, shown[2:], "spam", "bot", seen=0).decided == 3


@pytest.mark.parametrize(
    ("verdict", "reason", "kind", "message"),
    [
        ("spam", "  ", None, "Give a reason"),
        ("maybe", "why", None, "spam or ham"),
        ("spam", "why", "robot", "not a kind"),
        ("ham", "why", "crawler", "Only spam"),
    ],
)
def test_a_faulty_decision_is_refused(workspace, shown, verdict, reason, kind, message):
    with pytest.raises(BotsieveError, match=message):
        decide_clicks(workspace, shown, verdict, reason, kind=kind)
    assert entries(workspace) == 0


def test_an_unknown_click_is_refused(workspace, shown):
    with pytest.raises(BotsieveError, match="Click gone is not in the workspace"):
        decide_clicks(workspace, shown[["time"]].assign(click_id="gone"), "spam", "bot")


def test_a_users_weeks_are_decided_as_clicks_are(workspace):
    week = {"user_id": "u1", "period_start": MONDAY, "score": 0.5, "top_reason": "A grid."}
    store(workspace, "user_scores", pd.DataFrame([week]))
    assert decide_user(workspace, "u1", [MONDAY], "spam", "scans", seen=0).decided == 1
    assert decide_user(workspace, "u1", [MONDAY], "spam", "scans").decision_id is None
    with pytest.raises(AlreadyDecided, match="analyst-1 confirmed this first"):
        decide_user(workspace, "u1", [MONDAY], "ham", "a courier", seen=0)
    with pytest.raises(BotsieveError, match="Monday"):
        decide_user(workspace, "u1", [date(2025, 11, 4)], "ham", "a courier")
    assert workspace.read().rows("SELECT verdict, score FROM user_verdicts") == [("spam", 0.5)]
    assert list(history(workspace, user_id="u1")["reasons"][0]) == ["A grid."]


@pytest.mark.slow
def test_a_sources_history_gives_its_own_share_of_a_decision(workspace):
    ours, others = visits(2), visits(6, "198.51.100.1", start="2025-11-30 22:57")
    scored(workspace, ours, others)
    decide_clicks(workspace, pd.concat([ours, others]), "spam", "Bots")
    [(audited,)] = workspace.read().rows("SELECT summary FROM audit WHERE action = 'decide'")
    assert audited.endswith("In 2025-11, 2025-12: Bots")
    shares = history(workspace, ips=["192.0.2.1"])[["own_clicks", "clicks", "months"]]
    assert shares.to_numpy().tolist() == [[2, 8, MONTH]]


@pytest.mark.slow
def test_a_small_decision_leaves_a_large_ones_file_alone_and_files_stay_few(workspace):
    scored(workspace, visits(212))
    queue = queued_clicks(workspace, MONTH)
    decide_clicks(workspace, queue[:200], "spam", "Bot", method="standing")
    [large] = workspace.read().parts("decided_clicks")
    for number in range(200, 212):
        decide_clicks(workspace, queue[number : number + 1], "spam", "Bot", method="standing")
    parts = workspace.read().parts("decided_clicks")
    assert large in parts and len(parts) <= 4
    assert tally(workspace) == {"confirmed": 212}
