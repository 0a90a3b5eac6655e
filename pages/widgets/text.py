"""Text on a page. Streamlit reads Markdown nearly everywhere, so users' text passes `plain`."""

import re
from typing import Any, NoReturn

import streamlit as st

from pages.menu import script_of

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Links, icons and arrows are picked out after escapes are resolved; a word joiner parts them.
_PICKED_OUT = re.compile(r"(?<=:)(?=//|[a-zA-Z+_-])|(?<=www)(?=\.)|(?<=@)|(?<=[-<>])(?=[->=])")


def plain(text: object) -> str:
    """Markdown that shows exactly this text."""
    parted = _PICKED_OUT.sub("\u2060", str(text))
    return _PUNCTUATION.sub(r"\\\1", parted).replace("\n", "  \n")


def show_error(error: object) -> None:
    st.error(plain(error), icon=":material/error:")


def link_to(
    page: str,
    label: str,
    icon: str | None,
    query_params: dict[str, Any] | None = None,
    **looks: Any,
) -> None:
    """Inside the sample the link says so, in case it is opened in another tab."""
    sample = {"sample": "1"} if st.session_state.get("in_sample") else {}
    link = (query_params or {}) | sample
    st.page_link(script_of(page), label=label, icon=icon, query_params=link, **looks)


def dead_end(message: str, page: str, action: str) -> NoReturn:
    """An empty state: say why there is nothing here, link to what to do next, and stop."""
    with st.container(border=True):
        st.markdown(message)
        link_to(page, label=action, icon=":material/arrow_forward:")
    st.stop()
