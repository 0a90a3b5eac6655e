import pytest

from botsieve.billing.closing import close_month, prepare_closing
from botsieve.errors import BotsieveError
from botsieve.review.decisions import decide_clicks, undo
from botsieve.review.list_changes import add_entry
from botsieve.review.queue import queued_clicks
from botsieve.review.standing import apply_standing, set_standing
from botsieve.settings import change_settings
from botsieve.workspace import Workspace
from review.flagging import MONTH, scored, tally, visits


def verdicts(workspace):
    return workspace.read().rows(
        "SELECT method, decided_by, count(*) FROM click_verdicts GROUP BY ALL ORDER BY ALL"
    )


def test_by_default_rules_lists_and_scores_only_queue(workspace):
    scored(workspace, visits(5, score=1), visits(5, "192.0.2.2", "declared_crawler"))
    add_entry(workspace, "deny", "address", "192.0.2.1", "Known")
    assert (apply_standing(workspace, MONTH), tally(workspace)) == ([], {"open": 10})


@pytest.mark.slow
def test_standing_decisions_are_in_their_makers_name_and_yield_to_the_allow_list(workspace):
    scored(workspace, visits(6, ["192.0.2.1", "192.0.2.2"], "data_centre"), visits(4, "10.0.0.1"))
    scored(workspace, visits(2, "10.0.0.2", None))
    lister = Workspace(workspace.path, "lister")
    add_entry(lister, "allow", "address", "192.0.2.2", "Our monitor")
    set_standing(Workspace(workspace.path, "rule maker"), "data_centre", True)
    add_entry(lister, "deny", "address", "10.0.0.2", "Known", standing=True)
    assert verdicts(workspace) == [("standing", "lister", 2), ("standing", "rule maker", 3)]
    assert apply_standing(workspace, MONTH) == []


def test_a_standing_rule_confirms_no_cause_whose_name_merely_holds_its_own(workspace):
    both = visits(2, "192.0.2.2", "data_centre")
    scored(workspace, visits(5, cause="data_centre_night"), both, both.assign(cause="model"))
    set_standing(workspace, "data_centre", True)
    assert tally(workspace) == {"open": 5, "confirmed": 2}


@pytest.mark.slow
def test_what_was_cleared_or_undone_is_not_confirmed_again(workspace):
    scored(workspace, visits(5, cause="repeat_click"))
    decide_clicks(workspace, queued_clicks(workspace, MONTH)[:2], "ham", "people")
    [outcome] = set_standing(workspace, "repeat_click", True)
    undo(workspace, outcome.decision_id)
    assert (apply_standing(workspace, MONTH), tally(workspace)) == ([], {"cleared": 2, "open": 3})


@pytest.mark.slow
def test_a_rule_that_no_longer_stands_and_a_closed_month_are_left_alone(workspace):
    set_standing(workspace, "repeat_click", True)
    set_standing(workspace, "repeat_click", False)
    scored(workspace, visits(2, cause="repeat_click"), visits(2, cause="data_centre"))
    assert apply_standing(workspace) == []
    close_month(workspace, prepare_closing(workspace, MONTH))
    assert set_standing(workspace, "data_centre", True) == []
    with pytest.raises(BotsieveError, match="no rule 'model'"):
        set_standing(workspace, "model", True)


@pytest.mark.slow
def test_automatic_confirmation_takes_the_highest_final_scores_up_to_its_cap(workspace):
    top = visits(3, score=0.999)
    early = visits(2, score=1, provisional=True)
    scored(workspace, visits(4, score=0.99), top, early, visits(9, score=0.98))
    change_settings(workspace, "review", {"automatic": True, "automatic_cap": 3})
    [outcome] = apply_standing(workspace, MONTH)
    queue = queued_clicks(workspace, MONTH)
    assert set(queue["click_id"][queue["method"] == "automatic"]) == set(top["click_id"])

    undo(workspace, outcome.decision_id)
    assert apply_standing(workspace, MONTH) == []
    change_settings(workspace, "review", {"automatic_cap": 100})
    assert [outcome.decided for outcome in apply_standing(workspace, MONTH)] == [4]


@pytest.mark.slow
def test_an_analyst_can_put_a_name_to_an_automatic_confirmation(workspace):
    scored(workspace, visits(3, score=1))
    change_settings(workspace, "review", {"automatic": True})
    apply_standing(workspace, MONTH)
    decide_clicks(workspace, queued_clicks(workspace, MONTH), "spam", "checked")
    assert verdicts(workspace) == [("analyst", "analyst-1", 3)]
