import pytest

from billing.bills import close, decide
from botsieve.models.clicks.examples import click_examples
from botsieve.workspace.period import ALWAYS
from builders import clicks, store
from review.flagging import scored, visits


@pytest.mark.slow
def test_closing_makes_ham_only_of_clicks_that_were_scored_and_not_flagged(workspace):
    scored(
        workspace,
        visits(1, click_id="confirmed"),
        visits(1, click_id="undecided"),
        visits(1, cause=None, click_id="passed"),
    )
    store(workspace, "clicks", clicks("12:00 192.0.2.9 s1", click_id="unscored"))
    decide(workspace, ["confirmed"])
    close(workspace)
    rows = click_examples(workspace.read(), ALWAYS).rows
    assert dict(zip(rows["click_id"], rows["label"], strict=True)) == {
        "confirmed": True,
        "passed": False,
    }
