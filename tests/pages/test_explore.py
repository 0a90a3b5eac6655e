import pytest

from botsieve.causes.own_rules import own_rules
from page_reading import press, text_of
from review.flagging import scored, visits


@pytest.fixture
def clicked(workspace):
    paid = visits(2, "192.0.2.9", None, start="2025-11-05 10:00", referrer="http://ptc.example/")
    scored(workspace, visits(3, user_id="u1"), paid, visits(4, start="2025-10-20 10:00"))
    return workspace


def test_a_link_to_find_clicks_shows_the_same_rows(clicked, open_page):
    page = open_page(clicked, "explore", store="s1", day="2025-11-05", ip="192.0.2.0/24")
    where = 'ip = "192.0.2.0/24" and store_id = "s1" and day = "2025-11-05"'
    assert page.text_input[1].value == where
    assert "**2 clicks" in text_of(page) and "Not flagged: 2" in text_of(page)
    page = open_page(clicked, "explore", user="u1", month="2025-10")
    assert "No click of these days matches" in text_of(page)


@pytest.mark.slow
def test_the_link_holds_the_days_and_the_filter_and_a_part_can_be_turned_round(clicked, open_page):
    link = {"from": "2025-10-01", "to": "2025-11-30", "where": "source = ptc.example"}
    page = open_page(clicked, "explore", **link)
    assert "**2 clicks, 4.00 SEK**" in text_of(page)
    press(page, "All but these")
    assert page.text_input[1].value == 'source != "ptc.example"'
    assert "**7 clicks, 14.00 SEK**" in text_of(page) and "7 flagged (100.0%)" in text_of(page)


def test_a_mistaken_filter_stays_in_its_box_beside_the_reason(clicked, open_page):
    page = open_page(clicked, "explore", where="contry = **SE**")
    assert page.text_input[1].value == "contry = **SE**"
    assert "The filter needs a value" in text_of(page)


@pytest.mark.slow
def test_a_rule_leaves_out_what_became_of_the_clicks(clicked, open_page):
    page = open_page(clicked, "explore", where="state = unflagged and source = ptc.example")
    press(page, "Save as a rule")
    boxes = {box.label: box.value for box in page.text_input[2:]}
    assert (boxes["Name"], boxes["Filter"]) == ("Clicks from ptc.example", 'source = "ptc.example"')
    assert not own_rules(clicked.read())
