"""Seconds in a real browser, from asking for something until the page has drawn it."""

import time
from pathlib import Path

import pandas as pd
from playwright.sync_api import Locator, Page, sync_playwright

from tests.browser.driving import CHROMIUM_FLAGS, find_chromium, link_for, open_tab, serving

_PAGES = [
    *("Overview", "Explore", "Stores", "Close the month", "Exports", "Audit trail", "Import"),
    *("This month", "Trend"),
    *("Models", "Rules", "Allow and deny", "Rates", "Access", "Upkeep", "Review"),
]
_BUTTONS = {"Open the next case": "Skip", "Confirm a case": "Confirm spam"}
_IS = "state => document.querySelector('.stApp').dataset.testScriptState === state"


def step_seconds(workspace: Path) -> pd.DataFrame:
    """Each step in a server that has just started, and again after a decision."""
    with serving(workspace) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        page = open_tab(browser, f"{address}/settings", [])
        rounds = {
            visit: {step: _seconds(page, _target(page, step)) for step in (*_PAGES, *_BUTTONS)}
            for visit in ("first", "again")
        }
    return pd.DataFrame(rounds)


def _target(page: Page, step: str) -> Locator:
    if step in _BUTTONS:
        return page.get_by_role("button", name=_BUTTONS[step]).locator("visible=true").first
    return link_for(page, step)


def _seconds(page: Page, target: Locator) -> float:
    for _ in range(2):  # an emulated GPU may still be drawing the last step's map
        page.wait_for_timeout(500)
        target.click(trial=True)
    start = time.perf_counter()
    target.click()
    page.wait_for_timeout(100)  # for the run to begin
    page.wait_for_function(_IS, arg="notRunning")
    return time.perf_counter() - start
