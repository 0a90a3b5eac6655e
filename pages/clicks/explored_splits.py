"""The filter's clicks in figures, charts and lists of values. A press on any of them narrows."""

from typing import Any

import pandas as pd
import streamlit as st

from botsieve.filters.columns import Column
from botsieve.filters.terms import Filter, equal
from botsieve.insight.exploring import Exploration, columns_to_list, explore, readable
from botsieve.orders.conversions import has_orders
from botsieve.review.prices import money
from botsieve.views.overview import by_day
from botsieve.views.splits import by_group, by_hour
from botsieve.workspace import Period
from pages.clicks.filter_bar import narrow
from pages.widgets.deciding import fingerprint
from pages.widgets.exploring import pressable_chart
from pages.widgets.session import currency, current_workspace, worded

_LISTED_FIRST = (
    ("source",),
    ("store_name", "store_id"),
    ("host", "user_agent"),
    ("campaign", "crawler", "weekday"),
)
"""For each list at first, the columns of which the first that is in use is shown."""


@st.cache_resource(max_entries=16, show_spinner="Adding up the clicks")
def _explored(revision: str, period: Period, where: str, columns: tuple[str, ...]) -> Exploration:
    return explore(current_workspace().read(), period, where, columns)


def show_splits(period: Period, where: Filter) -> None:
    snapshot = current_workspace().read()
    columns, figures = columns_to_list(snapshot), st.container()
    listed = _pick_columns(columns)
    found = _explored(snapshot.revision, period, str(where), tuple(listed))
    if not found.total("clicks"):
        figures.info("No click of these days matches.", icon=":material/search_off:")
        return
    with figures:
        _figures(found)
        _charts(found, f"{period} {where}")
    for start in range(0, len(listed), 2):
        for place, name in zip(st.columns(2), listed[start : start + 2], strict=False):
            with place:
                _values(columns[name], found.values[name], where)


def _pick_columns(columns: dict[str, Column]) -> list[str]:
    first: list[str] = []
    for choices in _LISTED_FIRST:
        first += [name for name in choices if name in columns and name not in first][:1]
    linked = [name for name in st.query_params.get_all("by") if name in columns]
    key = f"by {linked}"
    return st.multiselect(
        "Commonest values of",
        columns,
        linked or first,
        format_func=lambda name: worded(columns[name].title),
        key=key,
        select_all=False,
        on_change=lambda: st.query_params.update(by=st.session_state[key]),
    )


def _figures(found: Exploration) -> None:
    stake = found.stake
    figures = [
        f"**{stake.text(currency())}**",
        f"{found.total('flagged'):,} flagged ({found.total('flagged') / stake.clicks:.1%})",
        f"{found.total('confirmed'):,} confirmed",
    ]
    if found.total("confirmed") and stake.amount:
        figures[-1] += f" ({money(found.days['confirmed_amount'].sum(), currency())})"
    if has_orders(current_workspace().read()):
        figures.append(str(found.conversions))
    st.markdown(" &nbsp;·&nbsp; ".join(figures))


def _charts(found: Exploration, key: str) -> None:
    charts = {
        "day": by_day(found.days),
        "hour": by_hour(found.hours),
        "country": by_group(found.countries, "country", limit=6),
    }
    for place, (column, figure) in zip(st.columns([4, 3, 3]), charts.items(), strict=True):
        with place:
            pressable_chart(figure.update_layout(height=200), column, key, narrow)


def _values(column: Column, rows: pd.DataFrame, where: Filter) -> None:
    """The table's key holds its values, so a press can only mean the row that was on screen."""
    key = f"values {fingerprint([column.name, str(where), *rows['value'].astype('str')])}"

    def press() -> None:
        for row, _ in st.session_state[key]["selection"]["cells"]:
            value = rows["value"].iloc[row]
            narrow(equal(column.name, None if pd.isna(value) else value))

    shown = readable(current_workspace().read(), column, rows)
    headings: dict[str, Any] = {
        "label": st.column_config.TextColumn(
            worded(column.title), width=122 if "orders" in shown else 260
        ),
        "clicks": st.column_config.NumberColumn("Clicks", format="%,d", width=60),
        "share": st.column_config.ProgressColumn(
            "Flagged", format="%.0f%%", max_value=100, width=80
        ),
        "money": st.column_config.NumberColumn(currency(), format="%,.0f", width=60),
        "orders": st.column_config.NumberColumn("Orders", format="%,d", width=55),
        "against_usual": st.column_config.TextColumn(
            "Of usual",
            help="Orders against those expected of these clicks, as a 95% interval. "
            "Only stores that report orders, and clicks old enough to have led to one, count.",
            width=80,
        ),
    }
    st.dataframe(
        shown[[name for name in headings if name in shown]],
        column_config=headings,
        hide_index=True,
        placeholder="",
        row_height=26,
        height=320 if len(rows) > 10 else "content",
        key=key,
        on_select=press,
        selection_mode="single-cell",
    )
