import contextlib
import os

import pytest
from playwright.sync_api import sync_playwright

from browser.driving import CHROMIUM_FLAGS, find_chromium, open_tab, serving


@pytest.fixture(scope="session")
def chromium():
    if not (program := find_chromium()):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Install Chromium (apt install chromium), or name it in BOTSIEVE_CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)


@pytest.fixture
def console(chromium):
    """`console(workspace, "/review")` opens a tab. Tabs on one workspace share one server."""
    servers, outside = {}, []
    with contextlib.ExitStack() as stack:

        def visit(workspace, path="/", **serving_options):
            if workspace.path not in servers:
                server = serving(workspace.path, **serving_options)
                servers[workspace.path] = stack.enter_context(server)
            page = open_tab(chromium, servers[workspace.path] + path, outside)
            stack.callback(page.context.close)
            return page

        yield visit
    assert outside == [], "the console reached outside the machine"
