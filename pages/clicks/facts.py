"""What the log shows of some clicks' visitors: in a line, beside ordinary ones, line by line."""

from typing import Any

import pandas as pd
import streamlit as st

from botsieve.insight.comparison import compared, one_ordinary, ordinary_visits, readable_lines
from botsieve.review.facts.orders import orders_behind
from botsieve.review.facts.summary import deciding_facts
from botsieve.review.facts.visits import Visits, visits_behind
from botsieve.views.comparison import comparison_table
from pages.widgets.session import current_workspace
from pages.widgets.text import plain

_COLOURS = {"spam": "red", "person": "blue"}
_KEY = (
    "Counted from the log. :red[Red] speaks for a bot and :blue[blue] for a person. Assets are "
    "the images, styles and scripts that a browser loads with a page. The referrer is the page "
    "whose link was followed."
)
ORDERS_KEY = (
    "Expected is what as many of the same stores' clicks led to this month. Only stores that "
    "report orders count, and clicks old enough to have led to one. The range is a 95% interval."
)
_COLUMNS: dict[str, Any] = {
    "local_time": st.column_config.DatetimeColumn("Time", format="D MMM HH:mm:ss"),
    "ip": "Address",
    "method": st.column_config.TextColumn("Method", width=62),
    "status": st.column_config.NumberColumn("Status", format="%d", width=54),
    "url": st.column_config.TextColumn("URL", width=270),
    "referrer": st.column_config.TextColumn("Referrer", width=230),
    "store": "Store",
    "product": "Product",
    "user_agent": "User agent",
    "protocol": "Protocol",
}


def visits_of(clicks: pd.DataFrame) -> Visits | None:
    return visits_behind(current_workspace().read(), clicks)


def show_facts(clicks: pd.DataFrame) -> None:
    if visits := visits_of(clicks):
        facts = [
            f":{_COLOURS[fact.speaks_for]}[{plain(fact.text)}]"
            if fact.speaks_for
            else plain(fact.text)
            for fact in deciding_facts(visits)
        ]
        sample = " :small[:gray[(from a sample)]]" * visits.is_sample
        st.markdown(f"**{', '.join(facts)}**{sample}", help=_KEY, width="content")
    if orders := orders_behind(current_workspace().read(), clicks):
        few = orders.conversions.interval[1] < 1
        colour = _COLOURS["spam"] if few else _COLOURS["person"] if orders.buying_clicks else "gray"
        st.markdown(
            f":{colour}[:material/shopping_cart: {plain(str(orders))}]",
            help=ORDERS_KEY,
            width="content",
        )


def show_comparison(month: str, visits: Visits) -> None:
    ordinary = _ordinary(month)
    headings = ["This visitor" if visits.addresses == 1 else "These visitors"]
    if ordinary:
        headings.append(f"Ordinary visitors ({ordinary.addresses:,} of this month's)")
    st.html(comparison_table(compared(visits, ordinary), headings))
    if not ordinary:
        st.caption("The workspace holds no ordinary visitors of this month to compare with.")


def show_lines(month: str, visits: Visits) -> None:
    lines = readable_lines(visits)
    _table(lines, height=200)
    if len(lines) < len(visits.lines):
        st.caption(f"The first {len(lines):,} of {len(visits.lines):,} lines.")
    if ordinary := _ordinary(month):
        st.markdown(":small[**An ordinary visitor**]")
        _table(readable_lines(one_ordinary(ordinary)), height=150)


def _ordinary(month: str) -> Visits | None:
    with st.spinner("Looking at the month's ordinary visitors"):
        return ordinary_visits(current_workspace().read(), month)


def _table(lines: pd.DataFrame, height: int) -> None:
    st.dataframe(
        lines,
        column_config=_COLUMNS,
        hide_index=True,
        height=height if len(lines) > 4 else "content",
        row_height=24,
        placeholder="",
    )
