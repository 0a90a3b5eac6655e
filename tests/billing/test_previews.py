"""A preview writes nothing, and the bills then change by just what it said."""

from decimal import Decimal

import pytest

from billing.bills import DECEMBER, NOVEMBER, close, decide, exported, set_rates, table, total
from botsieve.billing.closing import reopen_month
from botsieve.billing.previews.standing import (
    preview_automatic,
    preview_entry,
    preview_removal,
    preview_standing,
)
from botsieve.billing.rates import (
    RateChange,
    import_rates,
    preview_rates,
    read_rates,
    save_rates,
    stored_rates,
)
from botsieve.errors import BotsieveError
from botsieve.review.list_changes import add_entry, remove_entry
from botsieve.review.settings import ReviewSettings
from botsieve.review.standing import set_standing
from review.flagging import scored, tally, visits

SLIP = ("deny", "range", "10.87.203.0/2", "A scraper")


def due(workspace):
    return total(table(workspace, "stores", None), "amount_due")


def foretold(workspace, preview, change, *arguments, **options):
    before, revision = due(workspace), workspace.read().revision
    effect = preview(workspace, *arguments, **options)
    assert workspace.read().revision == revision
    change(workspace, *arguments, **options)
    assert due(workspace) - before == effect.due
    return effect


def lines(effect):
    return [(line.month, line.event, line.stake.clicks, line.due) for line in effect.lines]


@pytest.fixture
def site(workspace):
    """Each click is worth 2. The scraper has three in November, and shoppers six in two months."""
    scored(
        workspace,
        visits(3, "10.87.203.5", None),
        visits(4, "31.0.0.1", None),
        visits(2, "31.0.0.2", None, start="2025-12-03"),
        visits(5, "192.0.2.1", "data_centre", click_id=list("abcde")),
    )
    return workspace


def test_a_mistyped_standing_range_shows_its_extent_months_clicks_and_money(site):
    assert str(preview_entry(site, *SLIP, standing=True)).splitlines()[:5] == [
        "Put range 0.0.0.0/2 on the deny list as a standing decision.",
        "That is 1,073,741,824 addresses, from 0.0.0.0 to 63.255.255.255.",
        "2025-11: Confirmed as spam: 7 clicks, 14.00 SEK.",
        "2025-12: Confirmed as spam: 2 clicks, 4.00 SEK.",
        "The bills change by -18.00 SEK in all.",
    ]
    assert site.read().rows("FROM list_entries") == []


@pytest.mark.slow
def test_a_slip_is_taken_back_and_the_right_range_then_confirms_its_own(site):
    foretold(site, preview_entry, add_entry, *SLIP, standing=True)
    assert lines(preview_removal(site, 1))[0][1:] == (
        "Confirmed without review, and still credited",
        7,
        None,
    )
    close(site)
    assert lines(foretold(site, preview_removal, remove_entry, 1, take_back=True)) == [
        (NOVEMBER, "Billed again, by an adjustment", 7, 14),
        (DECEMBER, "Billed again", 2, 4),
    ]
    assert add_entry(site, "deny", "range", "10.87.203.0/24", "It", standing=True).outcomes == []
    assert "Confirmed 3 clicks" in reopen_month(site, NOVEMBER, "The scraper")
    assert tally(site) == {"confirmed": 3, "open": 5}


@pytest.mark.slow
def test_what_another_standing_decision_covers_is_not_billed_by_taking_one_back(site):
    add_entry(site, "deny", "range", "0.0.0.0/1", "Slip", standing=True)
    add_entry(site, "deny", "address", "10.87.203.5", "A scraper", standing=True)
    assert foretold(site, preview_removal, remove_entry, 1, take_back=True).due == 12


@pytest.mark.slow
def test_allowing_a_confirmed_source_says_so_and_can_bill_it(site):
    decide(site, "a")
    assert foretold(site, preview_standing, set_standing, "data_centre", True).due == -8
    allow = ("allow", "address", "192.0.2.1", "Our monitor")
    assert [line[1:3] for line in lines(preview_entry(site, *allow))] == [
        ("Confirmed without review, and still credited", 4),
        ("Confirmed by an analyst, and credited until cleared", 1),
    ]
    assert "still credited: 5 clicks" in str(add_entry(site, *allow))
    billed = foretold(site, preview_entry, add_entry, *allow, bill=True)
    assert billed.due == 8
    assert "This reverses analyst-1: “Standing decision on the rule" in str(billed)


@pytest.mark.slow
def test_plain_entries_move_the_queue_and_an_ended_allowance_meets_the_standing_rule(site):
    denied = foretold(site, preview_entry, add_entry, "deny", "address", "31.0.0.1", "Odd")
    assert lines(denied) == [(NOVEMBER, "Joining the queue", 4, None)]
    allowed = foretold(site, preview_entry, add_entry, "allow", "address", "192.0.2.1", "Ours")
    assert lines(allowed) == [(NOVEMBER, "Leaving the queue, to be billed", 5, None)]
    set_standing(site, "data_centre", True)
    assert foretold(site, preview_removal, remove_entry, 2).due == -10
    ended = foretold(site, preview_standing, set_standing, "data_centre", False, take_back=True)
    assert lines(ended) == [(NOVEMBER, "Billed again", 5, 10)]


def test_automatic_confirmation_is_previewed_up_to_its_cap(site):
    limits = ReviewSettings(automatic=True, automatic_score=0.9, automatic_cap=3)
    assert lines(preview_automatic(site, limits)) == [(NOVEMBER, "Confirmed as spam", 3, -6)]


@pytest.mark.slow
def test_rates_are_previewed_deleted_and_downloaded(workspace, botsieve, tmp_path):
    scored(
        workspace,
        visits(2, price=None, start="2025-10-03"),
        visits(3, price=None, click_id=list("abc")),
        visits(4, price=None, store_id="s2"),
    )
    set_rates(workspace, "valid_from,rate\n2025-01-01,1\n")
    close(workspace, "2025-10")
    scored(workspace, visits(1, price=None, start="2025-10-04"))
    decide(workspace, "a")
    (file := tmp_path / "new.csv").write_text("store_id,rate\ns1,9.505\n")
    shown = botsieve(workspace, "rates", file, "--preview")
    assert "2025-11: Repriced from 2.00 SEK: 2 clicks, 19.01 SEK." in shown
    assert lines(foretold(workspace, preview_rates, save_rates, read_rates(workspace, file))) == [
        ("2025-10", "Repriced from 1.00 SEK, among the late clicks", 1, Decimal("8.505")),
        (NOVEMBER, "Repriced from 2.00 SEK", 2, Decimal("17.01")),
    ]

    general, own = stored_rates(workspace.read())
    saved = exported(workspace, "rates", None, ".excel.csv")
    deleting = RateChange(deleted=(general,))
    assert foretold(workspace, preview_rates, save_rates, deleting).due == -4
    with pytest.raises(BotsieveError, match="deleted meanwhile"):
        save_rates(workspace, deleting)
    import_rates(workspace, saved, replace=True)
    assert stored_rates(workspace.read()) == [general, own]
