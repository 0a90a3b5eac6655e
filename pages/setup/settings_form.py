"""A form for any section of the settings, drawn from its fields."""

from typing import Any

import streamlit as st

from botsieve.errors import BotsieveError
from botsieve.settings import as_typed, change_settings, choices, wanted_settings
from botsieve.workspace import Section
from pages.widgets.effect import settings_accepted
from pages.widgets.session import current_workspace
from pages.widgets.text import show_error


def settings_form(section: type[Section]) -> None:
    """Only what was changed here is saved, so that a colleague's changes stay."""
    workspace, key = current_workspace(), f"settings {section.section}"
    stored = workspace.read().settings(section).model_dump(mode="json")
    shown = st.session_state.get(f"{key} shown", stored)
    with st.form(key, border=False):
        entered = {name: setting_field(section, name, value) for name, value in shown.items()}
        barred = not workspace.may("change settings")
        saved = st.form_submit_button("Save", icon=":material/save:", disabled=barred)
    changes = {
        name: value
        for name, value in entered.items()
        if value not in (shown[name], as_typed(shown[name]))
    }
    try:
        if changes and settings_accepted(
            key, wanted_settings(workspace, section.section, changes), asked=saved
        ):
            stored = change_settings(workspace, section.section, changes).model_dump(mode="json")
            st.session_state[f"{key} saved"] = True
    except BotsieveError as error:
        show_error(error)
        return
    st.session_state[f"{key} shown"] = stored
    if stored != shown:
        st.rerun()
    if st.session_state.pop(f"{key} saved", False):
        st.toast("Saved.", icon=":material/check:")


def setting_field(section: type[Section], name: str, value: Any) -> Any:
    field, setting = section.model_fields[name], f"{section.section}.{name}"
    title, hint, key = field.title or name, field.description, f"{setting} {value}"
    if known := choices(setting):
        labels = {each: each for each in (value if isinstance(value, list) else [value])} | known
        named = labels.__getitem__
        options = sorted(labels, key=named)
        if isinstance(value, list):
            return st.multiselect(title, options, value, named, help=hint, key=key)
        return st.selectbox(title, options, options.index(value), named, help=hint, key=key)
    if isinstance(value, bool):
        return st.toggle(title, value, help=hint, key=key)
    if isinstance(value, int | float):
        return st.number_input(title, value=value, help=hint, key=key)
    if isinstance(value, str):
        return st.text_input(title, value, help=hint, key=key)
    return st.text_input(title, as_typed(value), help=hint, key=key)
