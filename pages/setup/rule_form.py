"""A rule's limits beside what they would do, and a form for some fields of a section."""

from typing import Any

import streamlit as st

from botsieve.causes.cause import Cause, Limits
from botsieve.causes.registry import CAUSES
from botsieve.insight.rule_preview import RulePreview, preview_rule
from botsieve.review.standing import standing_rules
from botsieve.settings import change_settings
from botsieve.wording import counted
from botsieve.workspace import Section
from pages.setup.standing import confirm_standing, standing_toggle
from pages.widgets.effect import settings_accepted
from pages.widgets.session import currency, current_workspace


@st.cache_resource(max_entries=32, show_spinner="Working out the effect")
def _cached_preview(key: str, month: str, cause: str, _limits: Limits) -> RulePreview:
    return preview_rule(current_workspace(), month, CAUSES[cause], _limits)


def rule_card(month: str, cause: Cause) -> None:
    assert cause.limits
    snapshot = current_workspace().read()
    saved, (switch, *names) = snapshot.settings(cause.limits), cause.limits.model_fields
    with st.container(border=True):
        st.subheader(cause.heading, anchor=False)
        left, middle, right = st.columns([4, 4, 3], gap="large")
        with left:
            entered = {switch: _field(saved, switch)}
            with st.container(horizontal=True):
                entered |= {name: _field(saved, name) for name in names}
        limits = saved.model_copy(update=entered)
        with middle.container(gap="xsmall"):
            key = f"{snapshot.revision} {limits.model_dump_json()}"
            _effect(month, _cached_preview(key, month, cause.name, limits))
            if limits != saved:
                if cause.name in standing_rules(snapshot):
                    st.caption("It is a standing decision: the next scoring confirms what joins.")
                st.button(
                    "Save these limits",
                    key=f"save {cause.name}",
                    type="primary",
                    icon=":material/save:",
                    disabled=not current_workspace().may("change settings"),
                    on_click=_save,
                    args=(saved.section, entered),
                )
        if cause.may_stand:
            with right:
                standing_toggle(cause.name)
            confirm_standing(cause.name)


def limits_form(section: type[Section], names: list[str]) -> None:
    workspace = current_workspace()
    saved = workspace.read().settings(section)
    with st.form(f"limits {section.section}", border=False):
        entered = {name: _field(saved, name) for name in names}
        barred = not workspace.may("change settings")
        asked = st.form_submit_button("Save", icon=":material/save:", disabled=barred)
    if settings_accepted(f"save {section.section}", saved.model_copy(update=entered), asked=asked):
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
        st.caption(f"Known to be valid among them: {counted(preview.ham, 'click')}.")


def _field(saved: Section, name: str) -> Any:
    """The key holds the saved value, so that the field follows a change made elsewhere."""
    field, value = type(saved).model_fields[name], getattr(saved, name)
    title, key = field.title or name, f"limit {saved.section}.{name} {value}"
    if isinstance(value, bool):
        return st.toggle(title, value, help=field.description, key=key)
    if isinstance(value, list):
        words = st.multiselect(
            title, value, value, help=field.description, key=key, accept_new_options=True, width=520
        )
        return [word.strip() for word in words if word.strip()]
    bounds = saved.model_json_schema()["properties"][name]
    least, most = (
        type(value)(bounds[end]) if end in bounds else None for end in ("minimum", "maximum")
    )
    return st.number_input(title, least, most, value, help=field.description, key=key)
