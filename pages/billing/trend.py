"""Invalid clicks and credits over the months. Printed, the page is the report and nothing else."""

from dataclasses import replace
from functools import partial

import streamlit as st

from botsieve.billing.ledger import billing_months, open_books
from botsieve.billing.tallies import Split
from botsieve.billing.trend import ranking, split_by
from botsieve.exports.registry import EXPORTS
from botsieve.exports.trend_report import MOST_MONTHS, summed_months, trend_report, trend_sheet
from botsieve.review.prices import rounded
from pages.widgets.billing import AMOUNT, download_button
from pages.widgets.session import current_workspace, worded
from pages.widgets.text import dead_end

ONLY_THE_SHEET = """<style>@media print {
    [data-testid=stSidebar], [data-testid=stHeader],
    [data-testid=stMainBlockContainer] > div > :not(:has(.trend)) { display: none !important; }
    [data-testid=stMainBlockContainer] { padding: 0 !important; }
    html, body, .stApp { background: #fff !important; color-scheme: light !important; }
}</style>"""
COUNTS = {
    "gross_clicks": "Gross clicks",
    "general_clicks": "General",
    "sophisticated_clicks": "Sophisticated",
    "later_clicks": "Found later",
}
AMOUNTS = {"credit": "Credit", "later_amount": "Later credit"}

books = open_books(current_workspace(), None)
if not (known := billing_months(books.snapshot)):
    dead_end("There are no clicks in this workspace yet.", "import_logs", "Import logs")

with st.container(horizontal=True, vertical_alignment="bottom"):
    last = st.selectbox("Up to", known[::-1], key="until", bind="query-params", width=140)
    lengths = range(MOST_MONTHS, 0, -1)
    length = st.selectbox("Months", lengths, key="months", bind="query-params", width=100)
    wanted = known[: known.index(last) + 1][-length:]
    report = replace(EXPORTS["trend-report"], make=partial(trend_report, months=wanted))
    download_button(books, replace(report, title="This report"), ".html")
    download_button(books, replace(EXPORTS["trend"], title="All months as a table"), ".excel.csv")

    st.caption("Print this page, and only the report comes out.", width="content")

with st.spinner("Adding up the months"):
    sheet = trend_sheet(books, wanted)
st.html(ONLY_THE_SHEET + sheet, width=1000)


def show_all(split: Split, title: str) -> None:
    months = summed_months(books, wanted)
    rows = ranking(books.snapshot, split_by(books, split, months), months).to_pandas()
    number = st.column_config.NumberColumn
    columns = {
        "name": st.column_config.TextColumn(title),
        "rate": number("Invalid", format="percent"),
        "rates": st.column_config.BarChartColumn("By month", y_min=0),
        **{name: number(heading, format="%,d") for name, heading in COUNTS.items()},
        **{name: number(heading, format=AMOUNT) for name, heading in AMOUNTS.items()},
    }
    shown = rows.assign(**{name: rounded(rows[name]) for name in AMOUNTS})[list(columns)]
    with st.expander(f"Every {title.lower()}", width=1000):
        st.dataframe(shown.fillna({"name": "Not recorded"}), column_config=columns, hide_index=True)


show_all("store", worded("Store"))
show_all("source", "Source")
