"""From scoring to the pages, on a market with a mailing on s1 and swarms on s2 and s3."""

import shutil
from datetime import date

import pytest

from botsieve.billing.closing import prepare_closing
from botsieve.causes.rises.campaigns import CampaignSettings, add_campaign, remove_campaign
from botsieve.causes.rises.unexplained import unexplained_rises
from botsieve.errors import BotsieveError
from botsieve.models.clicks.scoring import score_clicks
from botsieve.models.clicks.staleness import stale_months
from botsieve.settings import change_settings
from botsieve.workspace import Workspace
from builders import store
from causes.markets import MONTH, Market, halving
from page_reading import press, text_of

THIRD, FOURTH = date(2025, 11, 3), date(2025, 11, 4)


@pytest.fixture(scope="module")
def scored_market(tmp_path_factory):
    market = Market(days=10, visits_a_day=600).mailing(500, 3 * 24 + 10, 1, halving(1))
    market.swarm(300, (48, 96), 2).swarm(300, (48, 96), 3, traits={"user_agent": (["Stale"], [1])})
    workspace = Workspace(tmp_path_factory.mktemp("market"))
    store(workspace, "clicks", market.clicks().assign(price=1))
    score_clicks(workspace)
    return workspace.path


@pytest.fixture
def market(scored_market, tmp_path):
    return Workspace(shutil.copytree(scored_market, tmp_path / "market"), actor="analyst-1")


def spiked(workspace):
    rows = workspace.read().rows("SELECT DISTINCT store_id FROM click_flags WHERE cause = 'spike'")
    return {store_id for (store_id,) in rows}


def test_a_mailing_is_listed_and_informs_the_checklist_without_a_warning(market, botsieve):
    [rise] = unexplained_rises(market.read(), MONTH)
    assert (rise.store_id, rise.first_day, rise.last_day) == ("s1", FOURTH, FOURTH)
    assert rise.clicks == pytest.approx(650, rel=0.1)
    assert spiked(market) == {"s2", "s3"}
    text = f"about {rise.clicks} extra clicks on 4 November, dying away as after a mailing"
    assert botsieve(market, "rises", "--month", MONTH) == f"s1 (s1): {text}\n"
    check = {check.title: check for check in prepare_closing(market, MONTH).checks}
    assert check["Unexplained rises"].passed
    assert check["Unexplained rises"].details == (f"s1: {text}",)


@pytest.mark.slow
def test_campaign_days_lift_flags_but_not_those_of_machines(market):
    add_campaign(market, "s2", date(2026, 3, 1), date(2026, 3, 2))
    assert stale_months(market) == []
    for store_id in "s1", "s2", "s3":
        add_campaign(market, store_id, THIRD, FOURTH)
    assert stale_months(market) == [MONTH]
    score_clicks(market)
    assert spiked(market) == {"s3"}
    assert unexplained_rises(market.read(), MONTH) == []


def test_campaigns_are_entered_and_removed_by_command_and_audited(market, botsieve):
    botsieve(market, "campaigns", "add", "s1", "2025-11-04")
    assert botsieve(market, "campaigns", "list") == "store s1, 2025-11-04 to 2025-11-04\n"
    assert botsieve(market, "rises", "--month", MONTH) == "2025-11 has no unexplained rise.\n"
    botsieve(market, "campaigns", "remove", "s1", "2025-11-04")
    assert len(unexplained_rises(market.read(), MONTH)) == 1
    assert market.read().rows(
        "SELECT actor, summary FROM audit WHERE action = 'change campaign days' ORDER BY entry_id"
    ) == [
        ("analyst-1", f"{done} a campaign: store s1, 2025-11-04 to 2025-11-04")
        for done in ("Entered", "Removed")
    ]


def test_a_bad_campaign_is_refused(market):
    add_campaign(market, "s1", THIRD, FOURTH)
    for change, arguments, fault in (
        (add_campaign, ("s1", FOURTH, THIRD), "cannot end before it begins"),
        (add_campaign, ("s1", THIRD, date.max), "That is no campaign"),
        (add_campaign, ("s999", THIRD, THIRD), "No click names the store 's999'"),
        (add_campaign, ("s1", THIRD, FOURTH), "entered already"),
        (remove_campaign, ("s1", THIRD, THIRD), "no such campaign"),
        (change_settings, ("campaigns", {"days": "s1"}), "campaigns.days"),
    ):
        with pytest.raises(BotsieveError, match=fault):
            change(market, *arguments)
    assert len(market.read().settings(CampaignSettings).days) == 1


@pytest.mark.slow
def test_the_stores_page_shows_the_rise_until_it_is_called_a_campaign(market, open_page):
    page = open_page(market, "stores", month=MONTH, store="s1")
    assert "**Unexplained rise:** about" in text_of(page)
    press(page, "It was a campaign")
    assert "Unexplained rise" not in text_of(page)
    press(page, "Remove")
    assert "Unexplained rise" in text_of(page)
