import math

import pytest

from behaviour.sites import chrome
from botsieve.behaviour.browsers import browser_of

IPHONE = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 "
    "(KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1"
)
CUBOT = (
    "Mozilla/5.0 (Linux; Android 9; CUBOT X19) AppleWebKit/537.36 Chrome/120.0.0.0 Safari/537.36"
)


@pytest.mark.parametrize(
    ("agent", "name", "year"),
    [
        (chrome(120), "Chrome 120", 2023),
        (IPHONE, "Mobile Safari 17", 2023),
        ("Mozilla/5.0 (Windows NT 5.1; rv:8.0) Gecko/20100101 Firefox/8.0", "Firefox 8", 2011),
        ("Mozilla/4.0 (compatible; MSIE 6.0; Windows NT 5.1)", "IE 6", 2001),
    ],
)
def test_a_browser_has_its_name_and_year(agent, name, year):
    browser = browser_of(agent)
    assert (browser.name, int(browser.released), browser.is_tool) == (name, year, False)


def test_a_version_newer_than_the_table_has_no_age():
    assert math.isnan(browser_of(chrome(190)).released)


@pytest.mark.parametrize(
    "agent", ["", "GRequests/0.10", "Mozilla/5.0", f"{chrome(120)} a@b.example"]
)
def test_a_program_is_a_tool(agent):
    assert browser_of(agent).is_tool


@pytest.mark.parametrize(
    "agent", [CUBOT, "Dalvik/2.1.0 (Linux; U; Android 8.0.0)", "Shop/3 CFNetwork/976 Darwin/18"]
)
def test_a_phone_or_its_app_is_no_tool(agent):
    assert not browser_of(agent).is_tool


def test_chrome_never_ran_on_windows_7_after_version_109():
    assert browser_of(chrome(120, "Windows NT 6.1")).is_impossible
    assert not browser_of(chrome(109, "Windows NT 6.1")).is_impossible
