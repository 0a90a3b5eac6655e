"""Serve the real console on the loopback address, and drive it in Chromium."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

from pages.menu import MENU

ROOT = Path(__file__).parents[2]
PATIENCE_MS = 180_000
CHROMIUM_FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    # Only the maps need the emulated GPU, which would take a core to draw ordinary pages.
    "--disable-gpu-compositing",
    "--disable-gpu-rasterization",
    "--disable-accelerated-2d-canvas",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
]
_TAB = {"viewport": {"width": 1440, "height": 1000}, "reduced_motion": "reduce"}

expect.set_options(timeout=PATIENCE_MS)


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("BOTSIEVE_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextlib.contextmanager
def serving(workspace_path, command=(sys.executable, "-m", "streamlit", "run", "app.py"), cwd=ROOT):
    """Start the console as the README says, and give its address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    environment = os.environ | {
        "BOTSIEVE_WORKSPACE": str(workspace_path),
        "STREAMLIT_SERVER_PORT": str(port),
        "STREAMLIT_SERVER_HEADLESS": "true",
    }
    server = subprocess.Popen(command, cwd=cwd, env=environment)
    try:
        for _ in range(PATIENCE_MS // 100):
            assert server.poll() is None, "the console stopped"
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def open_tab(browser, url, outside, **options):
    """A tab with cookies of its own. Requests for other hosts are stopped and put in `outside`."""
    context = browser.new_context(**_TAB | options)
    context.set_default_timeout(PATIENCE_MS)

    def stop(route):
        outside.append(route.request.url)
        route.abort()

    context.route(lambda address: urlsplit(address).hostname not in ("127.0.0.1", None), stop)
    page = context.new_page()
    page.goto(url)
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    settle(page)
    return page


def settle(page):
    """Wait until the page's script has run, and see that it raised nothing."""
    page.wait_for_timeout(400)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    assert page.get_by_test_id("stException").all_inner_texts() == []


def menu_of(page):
    return page.get_by_test_id("stSidebarNavLink")


def tabs_of(page):
    return page.locator(".st-key-tabs").get_by_role("link")


def link_for(page, title):
    """The menu's entry or the tab that opens a page. A tab's entry is opened on the way."""
    homes = (entry for entry in MENU if title in (each.title for each in entry.pages))
    entry = next(homes, None)
    if not entry or len(entry.pages) == 1:
        return menu_of(page).get_by_text(title, exact=True)
    names = "|".join([entry.title, *(each.title for each in entry.pages)])
    listed = menu_of(page).get_by_text(re.compile(f"^({names})$"))
    if page.get_by_role("heading", level=1).inner_text() not in names.split("|"):
        listed.click()
        expect(page.get_by_role("heading", level=1)).to_have_text(re.compile(f"^({names})$"))
        settle(page)
    return tabs_of(page).get_by_text(title, exact=True) if tabs_of(page).count() else listed


def go_to(page, title):
    link_for(page, title).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(title)
    settle(page)


def download(page, button):
    """Press a download button, and give the path of the file."""
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return Path(started.value.path())
