"""A change's months, clicks and money, and the press that then makes it."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

import pandas as pd
import streamlit as st

from botsieve.billing.previews.effect import Effect
from botsieve.billing.previews.settings import preview_settings
from botsieve.review.closed_months import digest
from botsieve.review.prices import money
from botsieve.workspace import Section
from pages.widgets.session import current_workspace
from pages.widgets.text import plain


def propose(key: str) -> None:
    """Let a change wait for its second press. A tab has one such change at a time."""
    st.session_state["proposed"] = key


def proposed(key: str) -> bool:
    return st.session_state.get("proposed") == key


def withdraw(key: str) -> None:
    if proposed(key):
        del st.session_state["proposed"]


def effect_of(preview: Callable[..., Effect], *arguments: Any, **options: Any) -> Effect:
    """Call a preview in this tab's workspace, once for as long as nothing is written."""
    workspace = current_workspace()
    key = digest(workspace.read().revision, preview.__name__, arguments, options)
    return _cached(key, lambda: preview(workspace, *arguments, **options))


def offers(effect: Effect, event: str) -> bool:
    return any(line.event == event for line in effect.lines)


def accepted(key: str, effect: Effect, label: str) -> bool:
    """Show the effect, and say whether its button was pressed.

    The button belongs to this very effect. If the data changes under it, the press counts for
    nothing and the new effect is shown.
    """
    _show(effect)
    with st.container(horizontal=True):
        pressed = st.button(label, key=f"accept {key} {digest(effect)}", type="primary")
        if proposed(key):
            st.button("Cancel", key=f"cancel {key}", on_click=withdraw, args=(key,))
    if pressed:
        withdraw(key)
    return pressed


def settings_accepted(key: str, wanted: Section, *, asked: bool) -> bool:
    """Whether to save now: when asked, or at the second press where there is an effect to weigh."""
    if asked:
        propose(key)
    if not proposed(key):
        return False
    if (effect := effect_of(preview_settings, wanted)).details:
        return accepted(key, effect, "Save it")
    withdraw(key)
    return asked


@st.cache_resource(max_entries=32, show_spinner="Working out the effect")
def _cached(key: str, _work: Callable[[], Effect]) -> Effect:
    return _work()


def _show(effect: Effect) -> None:
    st.markdown(plain("\n".join(effect.first_details)))
    rows = [
        {
            "Month": line.month.replace("-", "\u2011"),
            "What happens": plain(line.event),
            "Clicks": plain(line.stake.text(effect.currency)),
            "Bills": "" if line.due is None else _unbroken(line.due, effect.currency),
        }
        for line in effect.lines
    ]
    if rows:
        st.table(pd.DataFrame(rows), border="horizontal", hide_index=True)
    st.markdown(f"**{plain(effect.total)}**")
    for remark in effect.remarks:
        st.caption(plain(remark))


def _unbroken(due: Decimal, currency: str) -> str:
    return plain(money(due, currency, signed=True)).replace(" ", "\xa0")
