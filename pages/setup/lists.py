"""The allow and deny lists."""

import streamlit as st

from botsieve.billing.previews.lines import STILL_CREDITED
from botsieve.billing.previews.standing import preview_removal
from botsieve.review.list_changes import remove_entry
from botsieve.review.lists import Entry, entries
from botsieve.workspace.period import local_time, now
from pages.widgets.deciding import show_notice
from pages.widgets.effect import accepted, effect_of, offers, propose, proposed
from pages.widgets.list_form import SCOPES, list_form
from pages.widgets.session import current_workspace, may
from pages.widgets.text import plain

PER_PAGE = 12
LISTS = {
    "allow": "Never flagged and never put on a block list. It wins over the deny list.",
    "deny": "All their clicks enter the queue. Nothing is removed until it is decided.",
}

snapshot = current_workspace().read()
zone = snapshot.site.time_zone


def confirm_removal(key: str, entry: Entry) -> None:
    effect, take_back = effect_of(preview_removal, entry.entry_id), False
    with st.container(border=True):
        if offers(effect, STILL_CREDITED):
            take_back = st.checkbox("Take its decisions back too", key=f"{key} take back")
            effect = effect_of(preview_removal, entry.entry_id, take_back=take_back)
        if accepted(key, effect, "Remove it"):
            remove_entry(current_workspace(), entry.entry_id, take_back=take_back)
            st.session_state.done = f"Took {entry} off the {entry.list} list. {effect.total}"
            st.rerun()


def show(entry: Entry) -> None:
    badges = f":gray-badge[{SCOPES[entry.scope]}]"
    badges += " :red-badge[Standing decision]" * entry.standing
    if entry.expires:
        ended = entry.expires < local_time(now(), zone).date()
        badges += f" :orange-badge[{'Ended' if ended else 'Until'} {entry.expires}]"
    added = f"{entry.added_by}, {local_time(entry.added_at, zone):%Y-%m-%d}: {entry.note}"
    key = f"remove {entry.entry_id}"
    with st.container(horizontal=True, wrap=False):
        st.markdown(
            f"**{plain(entry.value)}** {badges}  \n:small[:gray[{plain(added)}]]", width="stretch"
        )
        st.button(
            "Remove",
            disabled=not may("remove from list"),
            key=key,
            type="tertiary",
            icon=":material/delete:",
            on_click=propose,
            args=(key,),
        )
    if proposed(key):
        confirm_removal(key, entry)


show_notice()
both, form = st.columns([3, 2], gap="large")
with form.container(border=True):
    st.subheader("Add a source", anchor=False)
    list_form()
with both:
    for name, effect in LISTS.items():
        listed = [entry for entry in reversed(entries(snapshot)) if entry.list == name]
        with st.container(border=True, gap="xsmall"):
            st.subheader(f"{name.capitalize()} list", anchor=False)
            st.caption(effect if listed else f"{effect} Nothing is listed yet.")
            pages = -(-len(listed) // PER_PAGE)
            page = st.pagination(pages, key=f"{name} page") if pages > 1 else 1
            for entry in listed[PER_PAGE * (page - 1) : PER_PAGE * page]:
                show(entry)
