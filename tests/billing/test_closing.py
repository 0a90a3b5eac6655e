import re
from decimal import Decimal

import pytest

from billing.bills import NOVEMBER, close, decide, exported, november, set_rates, table, total
from botsieve.billing import closing
from botsieve.billing.closing import close_month, prepare_closing, reopen_month
from botsieve.errors import BotsieveError
from botsieve.exports.registry import EXPORTS
from botsieve.review.closed_months import is_closed
from botsieve.review.decisions import decide_user, undo
from botsieve.review.list_changes import add_entry
from builders import clicks, store


def every_export(workspace, what=EXPORTS, **options):
    stores = {"evidence": table(workspace, "stores", **options)[0]["store_id"]}
    return {
        name: exported(
            workspace, name, suffix=EXPORTS[name].suffixes[0], store=stores.get(name), **options
        ).read_bytes()
        for name in what
        if name not in ("audit", "click-features", "rates")
    }


@pytest.mark.slow
def test_a_closed_month_comes_out_the_same_whatever_happens_later(workspace):
    rows = november(workspace)
    week = rows.head(1).assign(user_id="u1", period_start="2025-11-03", score=0.9, flagged=True)
    store(workspace, "user_scores", week.drop(columns="time"))
    set_rates(workspace, "store_id,rate\n20,32\n")
    confirmed = decide(workspace, "ab")
    crawler = decide_user(workspace, "u1", ["2025-11-03"], "spam", "Grid").decision_id
    close(workspace)
    closed = every_export(workspace)
    assert b"192.0.2.1/32" in closed["block-cidr"]
    assert b"Grid" in closed["crawlers"]

    undo(workspace, confirmed)
    undo(workspace, crawler)
    decide(workspace, "def")
    set_rates(workspace, "store_id,rate\n20,64\n")
    add_entry(workspace, "allow", "range", "192.0.2.0/24", "Ours")
    store(workspace, "clicks", clicks("12:00 192.0.2.9 007", price="1"))
    with workspace.write("test") as change:
        scores = ("click_scores", "click_flags", "user_scores")
        change.list_parts([], replacing=[part for name in scores for part in change.parts(name)])
    assert every_export(workspace) == closed

    reopen_month(workspace, NOVEMBER, "Wrong rates")
    close(workspace)
    replaced = every_export(workspace, version=1)
    replaced["evidence"] = re.sub(rb".*<b>Replaced.*\n", b"", replaced["evidence"])
    assert replaced == closed
    assert [row["click_id"] for row in table(workspace, "spam")] == list("def")
    assert total(table(workspace, "stores"), "credit") == 8 + 16 + 64


@pytest.mark.slow
def test_undecided_clicks_are_billed_and_the_acknowledgement_is_recorded(workspace):
    november(workspace)
    decide(workspace, "a")
    checklist = prepare_closing(workspace, NOVEMBER)
    assert (checklist.undecided_clicks, checklist.undecided_amount) == (2, Decimal("8.2"))
    close_month(workspace, checklist)
    assert total(table(workspace, "stores"), "amount_due") == Decimal("24.2")
    entry = table(workspace, "audit", None)[-1]
    assert (entry["actor"], entry["action"]) == ("analyst-1", "close month")
    assert "2 undecided clicks (8.20 SEK) will be billed." in entry["summary"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda workspace: decide(workspace, "e", "ham"),
        lambda workspace: set_rates(workspace, "store_id,rate\n20,1\n"),
        lambda workspace: store(workspace, "clicks", clicks("12:00 192.0.2.9 007")),
        lambda workspace: add_entry(workspace, "deny", "address", "192.0.2.4", "Known"),
    ],
)
def test_a_month_that_changed_since_its_checklist_is_not_closed(workspace, meanwhile):
    november(workspace)
    checklist = prepare_closing(workspace, NOVEMBER)
    meanwhile(workspace)
    with pytest.raises(BotsieveError, match="has changed since its checklist"):
        close_month(workspace, checklist)
    assert not is_closed(workspace.read(), NOVEMBER)


@pytest.mark.slow
def test_a_decision_made_during_the_freeze_stops_it(workspace, monkeypatch):
    november(workspace)
    freeze = closing._freeze
    monkeypatch.setattr(closing, "_freeze", lambda *a: (freeze(*a), decide(workspace, "d"))[0])
    with pytest.raises(BotsieveError, match="has changed"):
        close(workspace)
    assert workspace.read().count("closed_clicks") == 0


def test_what_cannot_be_closed_or_reopened(workspace):
    november(workspace)
    with pytest.raises(BotsieveError, match="is not closed"):
        reopen_month(workspace, NOVEMBER, "Why not")
    with pytest.raises(BotsieveError, match="nothing to close"):
        close(workspace, "2025-01")
    close(workspace)
    with pytest.raises(BotsieveError, match="closed already"):
        close(workspace)
    with pytest.raises(BotsieveError, match="Give a reason"):
        reopen_month(workspace, NOVEMBER, " ")
    with pytest.raises(BotsieveError, match="no version 2"):
        table(workspace, "spam", version=2)
