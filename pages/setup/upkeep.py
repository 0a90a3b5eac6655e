"""Erase a person, apply retention, and see when the workspace was last backed up."""

import streamlit as st

from botsieve.errors import BotsieveError
from botsieve.insight.audit import audit_entries
from botsieve.upkeep.backup import backup_state
from botsieve.upkeep.erasure import (
    NOBODY_FOUND,
    apply_retention,
    digests_of,
    erase_digests,
    retention_limit,
)
from botsieve.workspace.period import local_time
from pages.widgets.jobs import begin, follow
from pages.widgets.session import current_workspace
from pages.widgets.text import link_to, plain, show_error

ERASING, RETENTION = "Erasing", "Applying retention"

workspace = current_workspace()
snapshot = workspace.read()


def latest_erasures() -> None:
    entries = audit_entries(snapshot, actions=["erase"]).head(5).to_dict("records")
    lines = [f"{e['time']:%Y-%m-%d %H:%M}, {e['actor']}: {e['summary']}" for e in entries]
    st.caption(plain("\n".join(lines) or "Nobody has been erased."))


left, right = st.columns([3, 2])
with left.container(border=True):
    st.subheader("Erase a person", anchor=False)
    st.markdown(
        "Their address, user id and trail are removed from every table and file, in closed months "
        "too. Their clicks keep their ids and amounts, so no bill changes."
    )
    with st.form("erase", border=False, clear_on_submit=True, enter_to_submit=False):
        with st.container(horizontal=True):
            ip = st.text_input("Address", placeholder="192.0.2.7", autocomplete="off").strip()
            user_id = st.text_input("User id", autocomplete="off").strip()
        sure = st.checkbox("I know that this cannot be undone, not even from a backup")
        asked = st.form_submit_button("Erase", icon=":material/person_remove:", type="primary")
    try:
        if asked and not (sure and (ip or user_id)):
            raise BotsieveError(
                "Nothing was erased. Give an address or a user id, and tick the box."
            )
        if asked:
            digests = digests_of(workspace, [ip] * bool(ip), [user_id] * bool(user_id))
            begin(ERASING, erase_digests, digests=digests)
    except BotsieveError as error:
        show_error(error)
    if (job := follow(ERASING, show_result=False)) and job.state == "done":
        if job.message.startswith(NOBODY_FOUND):
            st.warning(plain(job.message), icon=":material/warning:")
        else:
            st.success(plain(job.message), icon=":material/check_circle:")
    latest_erasures()

with right.container(border=True):
    st.subheader("Retention", anchor=False)
    if limit := retention_limit(snapshot):
        day = local_time(limit, snapshot.site.time_zone)
        st.markdown(
            f"Each run, here or from cron, erases the addresses, user ids and trails from before "
            f"{day:%Y-%m-%d}."
        )
        if st.popover("Run it now", icon=":material/auto_delete:").button("Erase them for good"):
            begin(RETENTION, apply_retention)
    else:
        st.markdown("Addresses, user ids and trails are kept for good.")
    follow(RETENTION)
    link_to("settings", label="Change it under Privacy", icon=":material/settings:")

with right.container(border=True):
    st.subheader("Backup", anchor=False)
    st.markdown("Backups are made and restored on the server, while the console stays open.")
    st.code("botsieve backup /srv/backups", language="sh")
    st.caption(plain(backup_state(snapshot)))
