"""Who was behind one day of a store's traffic."""

from datetime import date
from typing import Any

import streamlit as st

from botsieve.filters.terms import all_of, equal
from botsieve.insight.store_traffic import StoreDay, StoreTraffic, store_day
from botsieve.review.prices import money
from botsieve.review.queue import STATUSES
from botsieve.views.store import hours_of_day
from botsieve.wording import counted
from pages.widgets.exploring import explore_link
from pages.widgets.session import currency, current_workspace, worded
from pages.widgets.text import link_to, plain

_MOST_CASES = 7


@st.cache_resource(max_entries=32, show_spinner=False)
def _cached_day(revision: str, store_id: str, day: date, expected: float) -> StoreDay:
    return store_day(current_workspace(), store_id, day, expected)


def show_day(month: str, store_id: str, traffic: StoreTraffic, day: date) -> None:
    days = traffic.days.set_index("day")
    totals = days.to_dict("index")[day]
    found = _cached_day(current_workspace().read().revision, store_id, day, totals["expected"])
    with st.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            "Day",
            list(days.index),
            index=list(days.index).index(day),
            format_func=lambda each: f"{each:%A} {each.day} {each:%B}",
            key=(key := f"day {store_id} {day}"),
            on_change=lambda: st.query_params.update(day=str(st.session_state[key])),
            label_visibility="collapsed",
            width=240,
        )
        st.markdown(
            f"**{counted(totals['clicks'], 'click')}**, where {totals['low']:,.0f} to "
            f"{totals['high']:,.0f} were expected. Flagged: {totals['flagged']:,}.",
            width="stretch",
        )
        that_day = all_of(equal("store_id", store_id), equal("day", day))
        explore_link("All its clicks", month, that_day)
    left, right = st.columns(2, gap="large")
    left.subheader("By hour", anchor=False)
    left.plotly_chart(hours_of_day(traffic.hours, day))
    with right:
        _cases(month, found)
    left, right = st.columns(2, gap="large")
    with left:
        _slices(found)
    with right:
        _addresses(found)


def _cases(month: str, found: StoreDay) -> None:
    st.subheader("Cases", anchor=False)
    with st.container(gap=None):
        for case in found.cases.head(_MOST_CASES).to_dict("records"):
            link_to(
                "review",
                label=f"{plain(case['title'])} :gray[· {_standing(case)}]",
                icon=":material/arrow_forward:",
                query_params={"month": month, "case": case["case_id"]},
            )
    if found.cases.empty:
        st.caption(worded("No click on this store is flagged that day."))
    elif len(rest := found.cases[_MOST_CASES:]):
        st.caption(
            f"And {counted(rest['clicks'].sum(), 'click')} in {counted(len(rest), 'smaller case')}."
        )


def _standing(case: dict[Any, Any]) -> str:
    """Such as "55 clicks: 52 confirmed, 3 open · 104.00 SEK credited"."""
    statuses, confirmed = case["statuses"], case["confirmed"]
    parts = [f"{count:,} {STATUSES[status].lower()}" for status, count in statuses.items()]
    whole = STATUSES[next(iter(statuses))]
    text = counted(case["clicks"], "click") + (
        f": {', '.join(parts)}" if parts[1:] else f" · {whole}"
    )
    return text + f" · {money(confirmed.amount, currency())} credited" * bool(confirmed.amount)


def _slices(found: StoreDay) -> None:
    if not found.slices:
        return
    st.subheader("Furthest above their norm", anchor=False)
    for tab, (name, rows) in zip(st.tabs(list(found.slices)), found.slices.items(), strict=True):
        tab.dataframe(
            rows.round(),
            hide_index=True,
            column_config={
                "name": name,
                "clicks": _number("Clicks"),
                "expected": _number("Expected"),
            },
        )


def _addresses(found: StoreDay) -> None:
    st.subheader("Busiest addresses", anchor=False)
    st.dataframe(
        found.addresses.dropna(axis="columns", how="all")
        if len(found.addresses)
        else found.addresses,
        hide_index=True,
        placeholder="",
        column_config={
            "ip": "Address",
            "network": "Network",
            "country": "Country",
            "clicks": _number("Clicks"),
            "flagged": _number("Flagged"),
        },
    )


def _number(title: str) -> Any:
    return st.column_config.NumberColumn(title, format="localized")
