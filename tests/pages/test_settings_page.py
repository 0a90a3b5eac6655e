import pytest

from botsieve.errors import BotsieveError
from botsieve.review.settings import ReviewSettings
from botsieve.settings import change_settings
from botsieve.workspace.billing_settings import BillingSettings
from page_reading import press, text_of
from review.flagging import scored, visits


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


@pytest.mark.slow
def test_another_zone_is_saved_only_after_its_effect_is_shown(workspace, open_page, botsieve):
    scored(workspace, visits(3, start="2025-11-30 23:10"), visits(2))
    said = botsieve(workspace, "settings", "set", "site.time_zone", "UTC", "--preview")
    assert "2025-12: Moved to 2025-11: 3 clicks, 6.00 SEK." in said
    page = open_page(workspace, "settings")
    box(page.selectbox, "Time zone").set_value("UTC")
    save(page, "site")
    assert "Moved from 2025-12" in text_of(page)
    assert workspace.read().site.time_zone == "Europe/Stockholm"
    press(page, "Save it")
    assert (workspace.read().site.time_zone, workspace.read().months("clicks")) == (
        "UTC",
        ["2025-11"],
    )


@pytest.mark.slow
def test_automatic_confirmation_is_previewed_here_too(workspace, open_page):
    scored(workspace, visits(4, score=1.0))
    page = open_page(workspace, "settings")
    box(page.toggle, ReviewSettings.model_fields["automatic"].title).set_value(True)
    save(page, "review")
    assert "The bills change by -8.00 SEK" in text_of(page)
    assert not workspace.read().settings(ReviewSettings).automatic
    press(page, "Save it")
    assert workspace.read().settings(ReviewSettings).automatic


def test_a_country_that_has_no_such_code_is_refused(workspace):
    with pytest.raises(BotsieveError, match="The United Kingdom is GB"):
        change_settings(workspace, "site", {"home_country": "UK"})
