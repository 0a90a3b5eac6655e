"""Download the month's lists and reports."""

from typing import Literal

import streamlit as st

from botsieve.billing.adjustments import with_waiting_adjustments
from botsieve.billing.ledger import billing_months, open_books
from botsieve.exports.definition import Export, Option
from botsieve.exports.registry import EXPORTS
from botsieve.review.closed_months import closings
from pages.widgets.billing import (
    download_button,
    pick_billing_month,
    pick_format,
    show_totals,
)
from pages.widgets.session import current_workspace
from pages.widgets.text import plain

workspace = current_workspace()
snapshot = with_waiting_adjustments(workspace.read())

with st.container(horizontal=True, vertical_alignment="bottom"):
    months = sorted({*billing_months(snapshot), *snapshot.months("requests")})
    month = pick_billing_month(snapshot, months)
    suffix = pick_format()
    version = None
    if kept := [old.version for old in closings(snapshot, month) if old.reopened_at]:
        version = st.selectbox(
            "Version", [None, *kept[::-1]], format_func=lambda n: str(n or "Current"), width=120
        )
    every_month = st.toggle("All months, as of now")

books = open_books(workspace, None) if every_month else open_books(workspace, month, version)
bills = workspace.may("see statement")
st.caption(
    books.about
    + " Its exports change until it is closed." * (bills and not every_month and not books.closing)
)
if bills and books.month and books.clicks:
    show_totals(books)


def hindrance(export: Export) -> str | None:
    if export.needs_whole_logs and not workspace.may("export all traffic"):
        return "An extract cannot give this."
    if export.needs_month and not books.month:
        return "This is for one month."
    if export.most_clicks_in_browser and books.clicks > export.most_clicks_in_browser:
        return f"Too large for the browser. Run `botsieve export {export.name}`."
    return export.hindrance(books)


def pick(export: Export, option: Option, choices: dict[str, str]) -> str | None:
    return st.selectbox(
        option.label,
        choices,
        format_func=choices.__getitem__,
        # Under one key, a box that was empty once would go on having nothing chosen.
        key=f"{option.name} of {export.name}" + " (empty)" * (not choices),
        placeholder="None to choose from",
    )


def offer(export: Export) -> None:
    hindered = hindrance(export)
    alignment: Literal["bottom", "center"] = "bottom" if export.options else "center"
    with st.container(horizontal=True, vertical_alignment=alignment, wrap=False):
        chosen = {
            option.name: pick(export, option, {} if hindered else option.choices(books))
            for option in export.options
            if option.choices
        }
        disabled = bool(hindered) or not all(chosen.values())
        download_button(books, export.name, suffix, options=chosen, disabled=disabled)
        if not export.options:
            st.caption(hindered or export.description, width="stretch")
    if export.options:
        st.caption(hindered or export.description)


groups = list(dict.fromkeys(export.group for export in EXPORTS.values() if export.group))
left, right = st.columns(2)
for place, group in enumerate(groups):
    with (left if place < len(groups) / 2 else right).container(border=True):
        st.subheader(group, anchor=False)
        offered = [export for export in EXPORTS.values() if export.group == group]
        for export in offered:
            offer(export)
        for note in filter(None, dict.fromkeys(export.note(books) for export in offered)):
            st.caption(f":material/info: {plain(note)}")
