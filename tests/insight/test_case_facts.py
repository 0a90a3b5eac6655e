import pytest

from botsieve.insight.case_facts import case_facts, stores_hit
from botsieve.review.decisions import decide_clicks
from botsieve.review.queue import queued_clicks
from review.flagging import MONTH, scored, visits

CASE = "address:192.0.2.1"


def test_a_case_knows_its_stores_and_the_neighbours_that_it_spares(workspace):
    shop = visits(2, store_id="s2", store_name="O'Brien", price=9)
    scored(workspace, visits(4), shop, visits(7, cause=None), visits(1, "192.0.2.2", None))
    clicks = queued_clicks(workspace, MONTH)
    assert stores_hit(workspace, clicks).to_numpy().tolist() == [["O'Brien", 2, 18], ["s1", 4, 8]]
    assert case_facts(workspace, MONTH, CASE).unflagged == 7


@pytest.mark.slow
def test_a_case_is_its_open_clicks_and_then_all_that_can_be_decided_anew(workspace):
    first, second = visits(2), visits(3)
    scored(workspace, first, second, visits(4, label=1))
    decide_clicks(workspace, first, "ham", "A person")
    facts = case_facts(workspace, MONTH, CASE)
    assert (len(facts.clicks), facts.others) == (3, {"removed": 4, "cleared": 2})
    assert len(facts.taken(left_out={second["click_id"][0]})) == 2
    assert (facts.scope, str(facts.search)) == ("address", 'ip = "192.0.2.1"')

    decide_clicks(workspace, second, "spam", "A bot")
    facts = case_facts(workspace, MONTH, CASE)
    assert (len(facts.clicks), facts.others) == (5, {"removed": 4})
