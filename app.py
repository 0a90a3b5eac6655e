"""The console and the HTTP API in one process: `streamlit run app.py`. This file only connects."""

import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import Mount

from botsieve.api.guard import Guard, check_listening
from botsieve.api.server import PREFIX, create_api
from botsieve.errors import BotsieveError
from botsieve.workspace import Workspace
from botsieve.workspace.access.roles import NotAllowed
from pages.menu import HOME
from pages.widgets import frame
from pages.widgets.navigation import hide_menu, navigate, show_tabs
from pages.widgets.session import current_workspace, is_empty, worded
from pages.widgets.sign_in import sign_in_page, sign_in_setup
from pages.widgets.text import show_error

WIDGETS = Path(__file__).parent / "pages/widgets"


def console() -> None:
    # A Material icon as the tab's icon would be fetched from Google.
    st.set_page_config(page_title="Botsieve", page_icon=WIDGETS / "icon.svg", layout="wide")
    st.logo(WIDGETS / "logo.svg", size="large")
    try:
        workspace = current_workspace()
    except NotAllowed as refusal:
        hide_menu()
        sign_in_page(refusal)
        return
    script, page = navigate(workspace)
    title = "Welcome" if page.name == HOME and is_empty() else worded(page.title)
    st.set_page_config(page_title=f"{title} · Botsieve")
    try:
        frame.surround(title)
        show_tabs(workspace, page)
        if page.purpose:
            workspace.require(page.purpose)
        script.run()
    except BotsieveError as error:
        show_error(error)


def _as_message(error: Exception) -> bool:
    """No traceback for a user's error in a callback or a fragment, which run outside `console`."""
    if isinstance(error, BotsieveError):
        show_error(error)
    return isinstance(error, BotsieveError)


@asynccontextmanager
async def _open_browser(_: st.App) -> AsyncIterator[None]:
    if not (st.get_option("server.headless") or sign_in_setup()):
        address = f"http://localhost:{st.get_option('server.port')}"
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    yield


try:
    check_listening(st.get_option("server.address"), sign_in_setup())
except BotsieveError as error:
    sys.exit(f"Error: {error}")

app = st.App(
    console,
    routes=[Mount(PREFIX, create_api(Workspace, sign_in_setup()))],
    middleware=[Middleware(Guard, sign_in_setup())],
    on_script_error=_as_message,
    lifespan=_open_browser,
)
