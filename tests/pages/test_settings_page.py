import pytest

from botsieve.errors import BotsieveError
from botsieve.settings import change_settings
from botsieve.workspace.billing_settings import BillingSettings


def save(page, section):
    [button] = [each for each in page.button if each.form_id == f"settings {section}"]
    button.click().run()
    assert not page.exception


def box(boxes, label):
    return next(each for each in boxes if each.label == label)


@pytest.mark.slow
def test_only_what_was_changed_here_is_saved(workspace, open_page):
    page = open_page(workspace, "settings")
    change_settings(workspace, "billing", {"shared_address_visitors": 9})
    box(page.selectbox, "Currency").set_value("EUR")
    save(page, "billing")
    stored = workspace.read().settings(BillingSettings)
    assert (stored.currency, stored.shared_address_visitors) == ("EUR", 9)
    assert box(page.number_input, "Visitors behind a shared address").value == 9


@pytest.mark.slow
def test_a_refused_setting_leaves_the_other_tabs_standing(workspace, open_page):
    page = open_page(workspace, "settings")
    box(page.text_input, "Placeholder ranges").set_value("nowhere")
    save(page, "site")
    assert "placeholder" in page.error[0].value
    assert box(page.selectbox, "Currency").value == "SEK"


def test_a_country_that_has_no_such_code_is_refused(workspace):
    with pytest.raises(BotsieveError, match="The United Kingdom is GB"):
        change_settings(workspace, "site", {"home_country": "UK"})
