import pytest

from billing.bills import NOVEMBER, add_scored, close, decide, exported, november
from botsieve.billing.routine import month_in_hand, next_step, steps_of
from builders import clicks, store


@pytest.fixture
def fresh_scores(monkeypatch):
    """The builders' scores belong to no model, and so count as out of date."""
    monkeypatch.setattr("botsieve.billing.routine.stale_months", lambda workspace: [])


def upcoming(workspace):
    revision = workspace.read().revision
    step = next_step(steps_of(workspace, NOVEMBER))
    assert workspace.read().revision == revision
    return step and (step.name, step.text)


def test_unscored_clicks_are_scored_first(workspace):
    store(workspace, "clicks", clicks("10:00 192.0.2.1 a"))
    assert {step.name: step.state for step in steps_of(workspace, NOVEMBER)} == {
        "import": "warning",
        "score": "to do",
        **dict.fromkeys(["review", "checklist", "close", "export"], "later"),
    }


@pytest.mark.slow
def test_each_step_leads_to_the_next(workspace, fresh_scores):
    november(workspace)
    assert upcoming(workspace) == ("review", "1 case to review: 3 clicks, 8.30 SEK.")
    decide(workspace, "abd")
    assert upcoming(workspace) == ("checklist", "It warns of: logs, scores, prices.")
    exported(workspace, "stores", audited=True)
    close(workspace)
    assert upcoming(workspace)[0] == "export"
    exported(workspace, "stores", audited=True)
    assert upcoming(workspace) is None


@pytest.mark.slow
def test_the_first_days_of_a_month_wait_until_the_one_before_is_sent(workspace):
    november(workspace)
    add_scored(workspace, clicks("10:00 192.0.2.1 a", day="2025-12-02"))
    assert month_in_hand(workspace.read()) == NOVEMBER
    close(workspace)
    assert month_in_hand(workspace.read()) == NOVEMBER
    exported(workspace, "stores", audited=True)
    assert month_in_hand(workspace.read()) == "2025-12"


def test_a_month_that_is_all_in_goes_before_older_open_ones(workspace):
    for day in "2025-10-03", "2025-11-30":
        store(workspace, "clicks", clicks("10:00 192.0.2.1 a", day=day))
    assert month_in_hand(workspace.read()) == NOVEMBER
