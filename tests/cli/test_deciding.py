from datetime import date

import pandas as pd
import pytest

from botsieve.errors import BotsieveError
from botsieve.review.cases import cases
from botsieve.review.history import history
from builders import store
from review.flagging import MONTH, scored, tally, visits


@pytest.fixture
def decide(botsieve):
    return lambda workspace, *words: botsieve(
        workspace, "decide", *words, "--month", MONTH, "--reason", "Checked"
    )


@pytest.fixture
def unscored(workspace):
    store(workspace, "clicks", visits(4))
    return workspace


@pytest.mark.slow
def test_decide_takes_the_flagged_clicks_once_with_the_models_reasons(small, botsieve, decide):
    case = cases(small, MONTH).query("kind == 'address'").iloc[0]
    ip = case["case_id"].removeprefix("address:")
    assert case["title"] in botsieve(small, "cases", "--month", MONTH)

    assert f"Confirmed {case['clicks']} clicks" in decide(small, "spam", "--ip", f"{ip}:443")
    assert "Nothing changed" in decide(small, "spam", "--ip", f"::FFFF:{ip}")
    [entry] = history(small, ips=[ip]).to_dict("records")
    assert entry["clicks"] == tally(small)["confirmed"] == case["clicks"]
    assert "typical" in " ".join(entry["reasons"])
    assert f"{case['title']}\n" not in botsieve(small, "cases", "--month", MONTH)

    assert "Undid decision" in botsieve(small, "undo", entry["decision_id"])
    assert "confirmed" not in tally(small)


def test_unflagged_clicks_are_taken_only_with_all(unscored, decide):
    with pytest.raises(BotsieveError, match="has 4 clicks in 2025-11, but none is flagged"):
        decide(unscored, "spam", "--ip", "192.0.2.1")
    assert decide(unscored, "spam", "--ip", "192.0.2.1", "--all").splitlines() == [
        "Address 192.0.2.1, 2025-11: Confirmed 4 clicks as spam (decision 1).",
        "At stake: 4 clicks, 8.00 SEK.",
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Name one source"),
        (["--ip", "192.0.2.1", "--user", "u1"], "Name one source"),
        (["--user", " "], "Name one source"),
        (["--ip", "192.0.2.0/24"], "not an address"),
        (["--ip", "192.0.2.9"], "no clicks or requests"),
    ],
)
def test_a_faulty_source_is_refused(unscored, decide, words, message):
    with pytest.raises(BotsieveError, match=message):
        decide(unscored, "spam", *words, "--all")


def test_a_users_weeks_belong_to_each_month_that_they_touch(workspace, decide):
    mondays = [date(2025, 10, 20), date(2025, 10, 27), date(2025, 11, 3)]
    weeks = pd.DataFrame({"user_id": "u1", "period_start": mondays, "flagged": [True, True, False]})
    store(workspace, "user_scores", weeks)
    store(workspace, "requests", weeks.assign(time=pd.to_datetime(weeks["period_start"])))
    assert "Confirmed 1 week" in decide(workspace, "spam", "--user", "u1")
    assert workspace.read().rows("SELECT period_start FROM user_verdicts") == [(mondays[1],)]
    assert "Cleared 2 weeks" in decide(workspace, "ham", "--user", "u1", "--all")


def test_lists_are_kept_from_the_command_line(workspace, botsieve):
    scored(workspace, visits(3, cause=None, asn=64500))
    adding = ["lists", "add", "deny", "--asn", "AS64500", "--note", "Only bots"]
    assert "Confirmed 3 clicks" in botsieve(
        workspace, *adding, "--expires", "2025-12-31", "--standing"
    )
    assert botsieve(workspace, "lists", "show").strip() == (
        "1  deny  AS64500 until 2025-12-31 as a standing decision: Only bots (analyst-1)"
    )
    botsieve(workspace, "lists", "remove", 1)
    assert botsieve(workspace, "lists", "show") == "Both lists are empty.\n"
