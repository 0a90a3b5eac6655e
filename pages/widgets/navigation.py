"""The menu in the sidebar, the tabs above a page, and old links."""

from functools import partial

import streamlit as st

from botsieve.workspace import Workspace
from pages.menu import HOME, MENU, MOVED, PAGES, Page, script_of
from pages.widgets.session import worded
from pages.widgets.text import link_to


def navigate(workspace: Workspace) -> tuple[st.Page, Page]:
    """Draw the menu, and give the page that was asked for.

    Streamlit marks an entry only while that very page is open, and tells which is open only once it
    has the menu. So the menu is made for the last page, and made again if this is another.
    """
    last = st.session_state.get("open page")
    script = st.navigation(_scripts(workspace, last), expanded=True)
    name = script.url_path or HOME
    if name != last:
        st.session_state["open page"] = name
        script = st.navigation(_scripts(workspace, name), expanded=True)
    return script, PAGES[MOVED.get(name, name)]


def hide_menu() -> None:
    """For someone who has not signed in, so that a link is not "page not found"."""
    st.navigation(_scripts(None, None), position="hidden")


def show_tabs(workspace: Workspace, page: Page) -> None:
    [entry] = [entry for entry in MENU if page in entry.pages]
    if len(offered := entry.offered(workspace)) > 1:
        with st.container(horizontal=True, gap="xsmall", key="tabs"):
            for each in offered:
                link_to(each.name, worded(each.title), None)


def lead_to(name: str) -> None:
    link = {key: st.query_params.get_all(key) for key in st.query_params}
    st.switch_page(script_of(name), query_params=link)


def _scripts(workspace: Workspace | None, current: str | None) -> list[st.Page]:
    scripts = []
    for entry in MENU:
        offered = entry.offered(workspace) if workspace else []
        shown = next((page for page in offered if page.name == current), next(iter(offered), None))
        for page in entry.pages:
            title = entry.title if page is shown and len(offered) > 1 else page.title
            scripts.append(
                st.Page(
                    script_of(page.name),
                    title=worded(title) if workspace else title,
                    icon=entry.icon,
                    default=page.name == HOME,
                    visibility="visible" if page is shown else "hidden",
                )
            )
    return scripts + [
        st.Page(partial(lead_to, new), title=PAGES[new].title, url_path=old, visibility="hidden")
        for old, new in MOVED.items()
    ]
