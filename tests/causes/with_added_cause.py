"""Run by test_registry.py, in a process where the file in added/ is among the causes."""

import pytest
from fastapi.testclient import TestClient

from botsieve.api.server import create_api
from botsieve.review.history import history
from botsieve.review.standing import set_standing
from botsieve.scoring import queue_clicks
from builders import clicks, store
from review.flagging import MONTH, tally

TITLE = "Night shift of 2 addresses in AS64500"


@pytest.fixture
def night(workspace):
    rows = clicks("01:00 192.0.2.1 a", "03:00 198.51.100.1 b", "12:00 203.0.113.1 c")
    store(workspace, "clicks", rows.assign(hosting=True, asn=64500, price=2))
    queue_clicks(workspace)
    return workspace


def test_it_is_in_the_queue_the_commands_and_the_api(night, botsieve):
    assert tally(night, "case_id")["night:AS64500"] == 2
    assert TITLE in botsieve(night, "cases", "--month", MONTH)
    api = TestClient(create_api(lambda: night, None))
    queued = api.get("/queue/clicks", params={"month": MONTH}).json()["items"]
    assert sum("data_centre_night" in click["causes"].split() for click in queued) == 2

    botsieve(night, "settings", "set", "rules.night_ends", 3)
    queue_clicks(night)
    assert tally(night, "case_id")["night:AS64500"] == 1


def test_it_stands_by_its_own_name_only(night):
    assert set_standing(night, "data_centre", True) == []
    set_standing(night, "data_centre_night", True)
    decided = history(night, month=MONTH)[["subject", "kind", "clicks"]]
    assert decided.to_numpy().tolist() == [["Night shift", "click bot", 2]]


def test_it_is_in_the_console(night, open_page):
    review = open_page(night, "review", month=MONTH, case="night:AS64500")
    assert TITLE in review.subheader.values
    assert "It clicked before dawn" in " ".join(review.markdown.values)
    [confirm] = [button for button in review.button if button.label == "Confirm spam"]
    confirm.click().run()
    [decision] = history(night, month=MONTH).itertuples()
    assert (decision.reason, decision.kind) == ("Reviewed: flagged by night shift", "click bot")

    rules = open_page(night, "rules", month=MONTH)
    assert "Night shift" in rules.subheader.values
    [dawn] = [field for field in rules.number_input if field.label == "Dawn"]
    assert "it flags **1 click, 2.00 SEK**" in " ".join(dawn.set_value(3).run().markdown.values)
