from decimal import Decimal

import pytest

from billing.bills import close, decide, table
from botsieve import add_rule, change_rule, remove_rule
from botsieve.billing.previews.own_rules import preview_own_rule, preview_rule_removal
from botsieve.causes.own_rules import RuleTerms, fault_of, rule_named, versions
from botsieve.errors import BotsieveError
from botsieve.insight.rule_record import record_of
from botsieve.review.cases import cases, invalid_traffic
from botsieve.review.decisions import undo
from botsieve.review.list_changes import add_entry
from botsieve.review.queue import queued_clicks
from botsieve.review.standing import apply_standing
from botsieve.upkeep.erasure import erase
from botsieve.workspace import Workspace
from botsieve.workspace.access.roles import NotAllowed
from review.flagging import MONTH, scored, tally, visits

PAID = 'referrer contains "ptc"'


@pytest.fixture
def paid(workspace):
    """Three paid clicks in October and five in November, beside four that the model flags."""
    ptc = {"cause": None, "referrer": "https://PTC.example/ad"}
    november = visits(5, ["192.0.2.7", "192.0.2.8"], **ptc)
    scored(workspace, visits(3, "192.0.2.7", start="2025-10-31 22:50", **ptc), november, visits(4))
    return list(november["click_id"])


def events(effect):
    return [(line.month, line.event.split(",")[0], line.stake.clicks) for line in effect.lines]


def record(workspace, name="Paid"):
    return record_of(workspace.read(), rule_named(workspace.read(), name))


def test_a_rule_makes_one_case_at_once_and_removes_nothing(workspace, paid):
    add_rule(workspace, "Paid {clicks}", PAID)
    add_rule(workspace, "One address", "ip = 192.0.2.1", category="GIVT")
    queue = cases(workspace, MONTH).to_dict("records")
    assert [(c["title"], c["clicks"], invalid_traffic(workspace.read(), c)) for c in queue] == [
        ("Paid {clicks}", 5, "SIVT"),
        ("One address", 4, "GIVT"),
    ]
    assert tally(workspace) == {"open": 9}
    assert "192.0.2.1" not in queued_clicks(workspace, MONTH)["evidence"].str.cat()


@pytest.mark.slow
def test_a_limit_follows_each_visitor_across_the_turn_of_the_month(workspace, paid):
    add_rule(workspace, "Paid", PAID, limit=2, per="day")
    assert record(workspace).hits == {"2025-10": 1, MONTH: 1}
    change_rule(workspace, "paid", per="week")
    taken = queued_clicks(workspace, MONTH).query("causes == 'rule-1'")
    assert list(taken["click_id"]) == paid[::2]


@pytest.mark.slow
def test_a_standing_rule_does_what_its_preview_said_and_leaves_a_closed_month(workspace, paid):
    close(workspace, "2025-10")
    decide(workspace, paid[:1], "ham")
    revision = workspace.read().revision
    effect = preview_own_rule(workspace, RuleTerms("Paid", PAID, "confirm"))
    assert workspace.read().revision == revision
    assert events(effect) == [
        ("2025-10", "Matched", 3),
        ("2025-10", "Billed in a closed month", 3),
        (MONTH, "Matched", 5),
        (MONTH, "Among them", 1),
        (MONTH, "Confirmed as spam", 4),
    ]
    add_rule(Workspace(workspace.path, "head"), "Paid", PAID, action="confirm")
    [store] = table(workspace, "stores")
    assert Decimal(store["credit"]) == -effect.due == 8
    assert {row["decided_by"] for row in table(workspace, "spam")} == {"head"}
    assert tally(workspace, month="2025-10") == {"open": 3}


@pytest.mark.slow
def test_an_exemption_outranks_every_flag_and_the_allow_list_outranks_a_rule(workspace, paid):
    add_rule(workspace, "Paid", PAID)
    add_entry(workspace, "allow", "address", "192.0.2.8", "The office")
    add_entry(workspace, "deny", "address", "192.0.2.1", "A script")
    terms = RuleTerms("No referrer", "referrer is empty", "exempt")
    assert (MONTH, "Leaving the queue", 4) in events(preview_own_rule(workspace, terms))
    add_rule(workspace, terms.name, terms.where, action="exempt")
    assert tally(workspace, "ip") == {"192.0.2.7": 3}


@pytest.mark.slow
def test_what_analysts_overturn_is_counted_and_not_confirmed_again(workspace, paid):
    october, _ = add_rule(workspace, "Paid", PAID, action="confirm").outcomes
    decide(workspace, paid[:2], "ham")
    assert str(record(workspace)) == "8 hits, 2 of 8 decided overturned by analysts"
    undo(workspace, october.decision_id)
    change_rule(workspace, 1, action="queue")
    assert not change_rule(
        workspace, 1, action="confirm", name="Paid to click", note="Renamed"
    ).outcomes
    assert (record(workspace, 1).upheld, record(workspace, 1).overturned) == (3, 5)


@pytest.mark.slow
def test_a_cleared_month_does_not_hide_the_next(workspace, paid):
    add_rule(workspace, "Paid", PAID)
    decide(workspace, queued_clicks(workspace, "2025-10")["click_id"], "ham")
    assert tally(workspace) == {"open": 9}


@pytest.mark.slow
def test_every_version_stays_and_a_removal_can_take_the_credit_back(workspace, paid):
    add_rule(workspace, "Paid", PAID, action="confirm")
    narrower = RuleTerms("Paid", f"{PAID} and ip = 192.0.2.7", "confirm")
    assert (MONTH, "No longer matched. Confirmed without review", 2) in events(
        preview_own_rule(workspace, narrower, 1)
    )
    change_rule(workspace, "Paid", where=narrower.where)
    assert preview_rule_removal(workspace, "Paid").due == 0
    assert preview_rule_removal(workspace, "Paid", take_back=True).due == 16
    remove_rule(workspace, "Paid", take_back=True)
    assert table(workspace, "spam") == [] and tally(workspace) == {"open": 4}
    snapshot = workspace.read()
    assert [(v.version, v.removed) for v in versions(snapshot)] == [(1, 0), (2, 0), (3, 1)]
    audit = snapshot.frame("FROM audit WHERE action = 'change rule'")["summary"]
    assert len(audit) == 3 and PAID in audit[0]
    assert add_rule(workspace, "Paid", PAID).rule.rule_id == 2


@pytest.mark.parametrize(
    ("name", "where", "terms", "message"),
    [
        ("PAID", "hour = 1", {}, "already a rule"),
        (" ", "hour = 1", {}, "Name the rule"),
        ("All", "", {}, "every click"),
        ("Circle", "hour = 1 or flagged = true", {}, "flagged can change later"),
        ("Some", "hour = 1", {"action": "exempt", "limit": 3}, "has no limit"),
        ("Some", "hour = 1", {"action": "delete"}, "one of: queue, confirm, exempt"),
    ],
)
def test_what_makes_no_rule_is_refused(workspace, name, where, terms, message):
    add_rule(workspace, "Paid", PAID)
    with pytest.raises(BotsieveError, match=message):
        add_rule(workspace, name, where, **terms)
    assert len(versions(workspace.read())) == 1


def test_a_viewer_writes_no_rule(workspace):
    with pytest.raises(NotAllowed):
        add_rule(Workspace(workspace.path, "guest", "viewer"), "Paid", PAID)


@pytest.mark.slow
def test_a_rule_whose_column_is_gone_takes_nothing_and_says_why(workspace, paid):
    with workspace.write("test") as change:
        change.insert("own_columns", import_id=1, name="ja4")
    rule = add_rule(workspace, "Odd", "ja4 != t13").rule
    assert tally(workspace) == {"open": 9}
    with workspace.write("test") as change:
        change.execute("DELETE FROM own_columns")
    assert tally(workspace) == {"open": 4}
    assert "no column 'ja4'" in fault_of(workspace.read(), rule)


@pytest.mark.slow
def test_an_erased_person_is_struck_from_a_rule_which_goes_on_working(workspace, paid):
    scored(workspace, visits(2, "192.0.2.9", None, user_id="42"))
    add_rule(
        workspace, "Three", "ip in (192.0.2.7, 192.0.2.8) or user_id = 42 or user_id in (41, 42)"
    )
    erase(workspace, ips=["192.0.2.7"], user_ids=["42"])
    snapshot = workspace.read()
    for text in (
        versions(snapshot)[0].terms.where,
        snapshot.value("SELECT summary FROM audit WHERE action = 'change rule'"),
    ):
        assert "192.0.2.8" in text and "41" in text
        assert not {'"192.0.2.7"', "42", "42)"} & set(text.replace(",", " ").split())
    assert tally(workspace, "causes") == {"rule-1": 2, "model": 4}


@pytest.mark.slow
def test_what_an_erasure_empties_makes_no_click_spam(workspace):
    friend = {"cause": None, "referrer": "https://friend.example/", "publisher": "p7"}
    scored(workspace, visits(4, **friend))
    add_rule(workspace, "Friends", "referrer contains friend", action="exempt")
    add_rule(workspace, "No referrer", "referrer is empty", action="confirm")
    add_rule(workspace, "Partner", "publisher = p7", action="confirm")
    erase(workspace, ips=["192.0.2.1"])
    assert apply_standing(workspace) == []
    assert tally(workspace, "causes") == {"rule-3": 4}
