"""Unexplained rises, and the campaign days that explain them."""

from datetime import date

import streamlit as st

from botsieve.causes.rises.campaigns import CampaignSettings, add_campaign, remove_campaign
from botsieve.causes.rises.unexplained import UnexplainedRise, unexplained_rises
from botsieve.clicks.sections import has_sections
from botsieve.wording import counted
from pages.widgets.session import current_workspace, worded
from pages.widgets.text import link_to, plain

_ICON = ":material/trending_up:"


def point_to_rises(month: str) -> None:
    if rises := unexplained_rises(current_workspace().read(), month):
        label = f"{counted(len(rises), 'unexplained rise')}, not flagged"
        _link(month, rises[0], label)


def list_rises(month: str) -> None:
    if rises := unexplained_rises(current_workspace().read(), month):
        listing = st.expander(f"{counted(len(rises), 'unexplained rise')} in {month}", icon=_ICON)
        with listing, st.container(gap=None):
            for rise in rises:
                _link(month, rise, plain(rise))


def show_store_rises(month: str, store_id: str) -> None:
    workspace = current_workspace()
    for number, rise in enumerate(unexplained_rises(workspace.read(), month)):
        if rise.store_id != store_id:
            continue
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"{_ICON} **Unexplained rise:** {rise.text}. Its visitors came for this alone, but "
                "otherwise behave like people, so they are not flagged."
                + " Ask the store about it."
                * (not has_sections(workspace.read())),
                width="stretch",
            )
            if st.button(
                "It was a campaign",
                key=f"campaign {month} {store_id} {rise.first_day} {number}",
                disabled=not workspace.may("change campaign days"),
            ):
                add_campaign(workspace, store_id, rise.first_day, rise.last_day)
                st.rerun()


def campaign_days(store_id: str, day: date) -> None:
    workspace = current_workspace()
    barred = not workspace.may("change campaign days")
    campaigns = workspace.read().settings(CampaignSettings).of_store(store_id)
    with st.popover(f"Campaign days ({len(campaigns)})", icon=":material/campaign:"):
        st.caption(
            worded("Days on which a mailing or a campaign led to this store. A rise then is ")
            + "flagged only if it comes from data centres or odd browsers. Flags go with the next "
            "scoring."
        )
        for number, each in enumerate(campaigns):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"{each.first_day} to {each.last_day}", width="stretch")
                if st.button("Remove", key=f"remove {each} {number}", disabled=barred):
                    remove_campaign(workspace, store_id, each.first_day, each.last_day)
                    st.rerun()
        with st.form(f"campaign {store_id} {day}", border=False):
            with st.container(horizontal=True):
                first, last = (
                    st.date_input(title, day, format="YYYY-MM-DD")
                    for title in ("First day", "Last day")
                )
            if st.form_submit_button("Add", icon=":material/add:", disabled=barred):
                add_campaign(workspace, store_id, first, last)
                st.rerun()


def _link(month: str, rise: UnexplainedRise, label: str) -> None:
    link_to(
        "stores",
        label=label,
        icon=_ICON,
        query_params={"month": month, "store": rise.store_id, "day": str(rise.first_day)},
    )
