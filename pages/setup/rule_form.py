"""A rule's limits beside what they would do, and a form for some fields of a section."""

from typing import Any

import streamlit as st

from botsieve.causes.rules import RULES
from botsieve.causes.settings import RuleSettings
from botsieve.insight.rule_preview import RulePreview, only_rule, preview_rule
from botsieve.settings import change_settings
from botsieve.wording import counted
from botsieve.workspace import Section
from pages.setup.standing import standing_toggle
from pages.widgets.session import currency, current_workspace


@st.cache_resource(max_entries=32, show_spinner="Working out the effect")
def _cached_preview(revision: str, month: str, cause: str, limits: str) -> RulePreview:
    return preview_rule(current_workspace(), month, cause, RuleSettings.model_validate_json(limits))


def rule_card(month: str, cause: str) -> None:
    snapshot, (title, names) = current_workspace().read(), RULES[cause]
    saved = snapshot.settings(RuleSettings)
    with st.container(border=True):
        st.subheader(title, anchor=False)
        left, middle, right = st.columns([4, 4, 3], gap="large")
        with left:
            entered = {cause: _field(saved, cause)}
            with st.container(horizontal=True):
                entered |= {name: _field(saved, name) for name in names}
        limits = saved.model_copy(update=entered)
        with middle.container(gap="xsmall"):
            tried = only_rule(limits, cause).model_dump_json()
            _effect(month, _cached_preview(snapshot.revision, month, cause, tried))
            if limits != saved:
                st.button(
                    "Save these limits",
                    key=f"save {cause}",
                    type="primary",
                    icon=":material/save:",
                    disabled=not current_workspace().may("change settings"),
                    on_click=_save,
                    args=(saved.section, entered),
                )
        with right:
            standing_toggle(cause)


def limits_form(section: type[Section], names: list[str]) -> None:
    workspace = current_workspace()
    saved = workspace.read().settings(section)
    with st.form(f"limits {section.section}", border=False):
        entered = {name: _field(saved, name) for name in names}
        barred = not workspace.may("change settings")
        if st.form_submit_button("Save", icon=":material/save:", disabled=barred):
            _save(section.section, entered)
            st.rerun()


def _save(section: str, entered: dict[str, Any]) -> None:
    change_settings(current_workspace(), section, entered)


def _effect(month: str, preview: RulePreview) -> None:
    st.markdown(f"In {month} it flags **{preview.flagged.text(currency())}**.")
    if preview.joining.clicks:
        st.markdown(
            f":orange[:material/add:] Joining the queue: {preview.joining.text(currency())}"
        )
    if preview.leaving.clicks:
        st.markdown(f":blue[:material/remove:] Leaving it: {preview.leaving.text(currency())}")
    if preview.ham:
        st.caption(f"Known to be ham among them: {counted(preview.ham, 'click')}.")


def _field(saved: Section, name: str) -> Any:
    """The key holds the saved value, so that the field follows a change made elsewhere."""
    field, value = type(saved).model_fields[name], getattr(saved, name)
    title, key = field.title or name, f"limit {saved.section}.{name} {value}"
    if isinstance(value, bool):
        return st.toggle(title, value, help=field.description, key=key)
    bounds = saved.model_json_schema()["properties"][name]
    least, most = (
        type(value)(bounds[end]) if end in bounds else None for end in ("minimum", "maximum")
    )
    return st.number_input(title, least, most, value, help=field.description, key=key)
