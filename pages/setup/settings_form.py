"""A form for any section of the settings, drawn from its fields."""

from typing import Any

import streamlit as st

from botsieve.settings import as_typed, change_settings
from botsieve.workspace import Section
from pages.widgets.session import current_workspace


def settings_form(section: type[Section]) -> None:
    workspace = current_workspace()
    stored = workspace.read().settings(section).model_dump(mode="json")
    with st.form(f"settings {section.section}", border=False):
        entered = {name: _field(section, name, value) for name, value in stored.items()}
        barred = not workspace.may("change settings")
        if st.form_submit_button("Save", icon=":material/save:", disabled=barred):
            change_settings(workspace, section.section, entered)
            st.toast("Saved.", icon=":material/check:")


def _field(section: type[Section], name: str, value: Any) -> Any:
    field = section.model_fields[name]
    title, hint, key = field.title or name, field.description, f"{section.section}.{name}"
    if isinstance(value, bool):
        return st.toggle(title, value, help=hint, key=key)
    if isinstance(value, int | float):
        return st.number_input(title, value=value, help=hint, key=key)
    if isinstance(value, str):
        return st.text_input(title, value, help=hint, key=key)
    return st.text_input(title, as_typed(value), help=hint, key=key)
