"""Stored amounts never change currency, and are rounded in one way."""

import pytest

from billing.bills import NOVEMBER, close, november, set_rates
from botsieve.billing.closing import reopen_month
from botsieve.errors import BotsieveError
from botsieve.settings import change_settings
from botsieve.workspace.billing_settings import BillingSettings
from builders import clicks, store

UNPRICED = clicks("10:00 192.0.2.1 s1")


@pytest.mark.parametrize(
    ("storing", "cause"),
    [
        (november, "clicks have prices in SEK"),
        (lambda workspace: set_rates(workspace, "store_id,rate\ns1,1\n"), "rates are in SEK"),
        pytest.param(close, "closed in SEK", marks=pytest.mark.slow),
    ],
)
def test_the_currency_stays_once_an_amount_is_stored(workspace, storing, cause):
    store(workspace, "clicks", UNPRICED)
    storing(workspace)
    with pytest.raises(BotsieveError, match=cause):
        change_settings(workspace, "billing", {"currency": "EUR"})
    change_settings(workspace, "billing", {"currency": "sek", "shared_address_visitors": 9})


def test_it_can_change_while_no_click_has_a_price(workspace):
    store(workspace, "clicks", UNPRICED)
    assert change_settings(workspace, "billing", {"currency": "EUR"}).currency == "EUR"


@pytest.mark.slow
def test_a_month_that_an_earlier_release_left_in_another_currency_is_not_reopened(workspace):
    november(workspace)
    close(workspace)
    with workspace.write("test") as change:
        change.save_settings(BillingSettings(currency="EUR"))
    with pytest.raises(BotsieveError, match="was closed in SEK"):
        reopen_month(workspace, NOVEMBER, "Again")


@pytest.mark.slow
def test_a_page_rounds_as_the_stores_report_does(workspace, open_page):
    store(workspace, "clicks", UNPRICED.assign(price="34.555"))
    page = open_page(workspace, "close")
    assert page.metric[-1].value == "34.56 SEK"
    assert page.dataframe[-1].value["amount_due"].tolist() == [34.56]
