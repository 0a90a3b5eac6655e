"""Looking at the books writes nothing, and shows what entering the adjustments would."""

import io
from decimal import Decimal

import pandas as pd
import pytest
from fastapi.testclient import TestClient

from billing.bills import DECEMBER, NOVEMBER, close, decide, november, table, total
from botsieve.api.server import create_api
from botsieve.billing.adjustments import enter_adjustments
from botsieve.billing.closing import close_month, prepare_closing
from botsieve.errors import BotsieveError
from botsieve.exports.registry import EXPORTS
from botsieve.review.decisions import undo
from botsieve.workspace import Workspace
from botsieve.workspace.access.tokens import create_token
from builders import clicks, store


@pytest.fixture
def dispute(workspace):
    """The decision that takes 8 off the closed November, with its adjustment not yet entered."""
    november(workspace)
    close(workspace)
    return decide(workspace, "d")


def state(workspace):
    return workspace.read().revision, sorted(workspace.path.glob("data/*/*/*"))


@pytest.mark.slow
def test_the_billing_pages_show_a_waiting_adjustment_and_write_nothing(
    workspace, dispute, open_page
):
    before = state(workspace)
    for name in "exports", "close":
        page = open_page(workspace, name, month=DECEMBER)
        assert page.selectbox(key="month").value == DECEMBER
    assert page.metric[-1].value.startswith(("-8.00", "−8.00"))
    [waiting] = page.dataframe[0].value.to_dict("records")
    assert pd.isna(waiting["Number"])
    assert (waiting["Cause"], waiting["Amount"]) == ("confirmed as spam", -8)
    assert state(workspace) == before


@pytest.mark.slow
def test_a_viewers_downloads_change_the_books_only_to_fix_the_numbers_that_they_show(
    workspace, dispute
):
    token = create_token(workspace, "reader", "viewer")
    api = TestClient(create_api(lambda: workspace, None))
    api.headers["Authorization"] = f"Bearer {token}"

    def get(what, **query):
        return api.get(f"/exports/{what}", params=query).raise_for_status().text

    def books():
        entered = workspace.read().rows("FROM audit WHERE action <> 'download'")
        return entered, state(workspace)[1]

    before = books()
    for what, each in EXPORTS.items():
        if each.numbers_adjustments:
            get(what, month=NOVEMBER, **({"store": "20"} if each.options else {}))
        else:
            get(what, month=DECEMBER)
    waiting = get("stores", month=DECEMBER)
    assert pd.read_csv(io.StringIO(waiting))["amount_due"].tolist() == [-8]
    assert books() == before

    first = get("adjustments", month=DECEMBER)
    assert get("stores", month=DECEMBER) == waiting
    undo(workspace, dispute)
    assert get("adjustments", month=DECEMBER).startswith(first)


@pytest.mark.slow
def test_waiting_adjustments_of_several_months_are_entered_as_they_were_shown(workspace, dispute):
    store(workspace, "clicks", clicks("10:00 192.0.2.9 7", day="2025-10-01", click_id="o", price=1))
    close(workspace, "2025-10")
    decide(workspace, "oae")
    shown = prepare_closing(Workspace(workspace.path, "reader", "viewer"), DECEMBER)
    assert shown.totals.amount_due == Decimal("-25.1")
    close_month(workspace, shown)
    assert [row["number"] for row in table(workspace, "adjustments", DECEMBER)] == list("1234")
    assert total(table(workspace, "stores", DECEMBER), "amount_due") == Decimal("-25.1")


@pytest.mark.slow
def test_another_waiting_adjustment_in_the_same_place_is_another_bill(workspace, dispute):
    shown = prepare_closing(workspace, DECEMBER)
    undo(workspace, dispute)
    decide(workspace, "e")
    assert (shown.totals.amount_due, prepare_closing(workspace, DECEMBER).totals.amount_due) == (
        -8,
        -16,
    )
    with pytest.raises(BotsieveError, match="has changed since its checklist"):
        close_month(workspace, shown)


def test_a_change_taken_back_before_it_is_entered_leaves_no_adjustment(workspace, dispute):
    prepare_closing(workspace, DECEMBER)
    undo(workspace, dispute)
    enter_adjustments(workspace)
    assert table(workspace, "adjustments", None) == []
