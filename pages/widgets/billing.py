"""What the billing pages share: a month's figures, and downloads."""

from functools import partial

import streamlit as st

from botsieve.billing.ledger import Books
from botsieve.billing.statements import add_up, store_totals
from botsieve.exports.definition import Export
from botsieve.exports.export import export_bytes, file_name
from botsieve.exports.registry import EXPORTS
from botsieve.review.prices import money, rounded
from botsieve.workspace import Snapshot
from pages.widgets.session import pick_among, worded
from pages.widgets.text import dead_end

FORMATS = {"CSV": ".csv", "CSV for Excel": ".excel.csv", "Excel": ".xlsx", "Parquet": ".parquet"}
AMOUNT = "%,.2f"


def pick_billing_month(snapshot: Snapshot, months: list[str]) -> str:
    """As `pick_month`, but a month that only carries adjustments can be chosen too."""
    if not months:
        dead_end("There are no logs in this workspace yet.", "import_logs", "Import logs")
    return pick_among(months, (snapshot.months("clicks") or months)[-1])


def show_totals(books: Books) -> None:
    totals, currency = add_up(store_totals(books), books.currency), books.currency
    how = (
        f"{totals.removed_before_import:,} before import, {totals.removed_by_standing_rule:,} by "
        f"standing rule and {totals.removed_after_analysis:,} after analysis."
    )
    figures = {
        "Gross clicks": (f"{totals.gross_clicks:,}", None),
        "Removed": (f"{totals.removed:,}", how),
        "Billable clicks": (f"{totals.billable_clicks:,}", None),
        "Credit": (money(totals.credit, currency), "For the clicks removed since the import."),
        "Due": (
            money(totals.amount_due, currency),
            f"The billable clicks, and {money(totals.adjustment_amount, currency)} in adjustments.",
        ),
    }
    with st.container(horizontal=True):
        for label, (figure, hint) in figures.items():
            st.metric(label, figure, help=hint, border=True)


def show_stores(books: Books) -> None:
    columns = {
        "store_id": st.column_config.TextColumn("Id"),
        "store_name": st.column_config.TextColumn(worded("Store")),
        "gross_clicks": st.column_config.NumberColumn("Gross", format="%,d"),
        "removed_before_import": st.column_config.NumberColumn("Before import", format="%,d"),
        "removed_by_standing_rule": st.column_config.NumberColumn("By rule", format="%,d"),
        "removed_after_analysis": st.column_config.NumberColumn("After analysis", format="%,d"),
        "billable_clicks": st.column_config.NumberColumn("Billable", format="%,d"),
        "credit": st.column_config.NumberColumn("Credit", format=AMOUNT),
        "adjustment_amount": st.column_config.NumberColumn("Adjustments", format=AMOUNT),
        "amount_due": st.column_config.NumberColumn("Due", format=AMOUNT),
        "currency": st.column_config.TextColumn("Currency"),
    }
    exact = store_totals(books)[list(columns)]
    amounts = ("credit", "adjustment_amount", "amount_due")
    stores = exact.assign(**{name: rounded(exact[name]) for name in amounts})
    st.dataframe(stores, column_config=columns, hide_index=True, placeholder="")


def download_button(
    books: Books,
    what: str | Export,
    suffix: str,
    *,
    options: dict[str, str | None] | None = None,
    disabled: bool = False,
) -> None:
    """The file is made when the button is pressed. `suffix` counts only for a table."""
    offer, options = EXPORTS[what] if isinstance(what, str) else what, options or {}
    suffix = suffix if suffix in offer.suffixes else offer.suffixes[0]
    st.download_button(
        offer.title,
        partial(export_bytes, books, offer, suffix, options),
        file_name=file_name(books, offer.name, suffix, options),
        on_click="ignore",
        icon=":material/download:",
        type="primary" if what == "spam" else "secondary",
        disabled=disabled,
        width=220,
    )


def pick_format() -> str:
    chosen = st.segmented_control("Format", list(FORMATS), default="CSV", required=True)
    return FORMATS[chosen]
