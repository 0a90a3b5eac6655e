"""The queue of cases, and the way through it. The case on screen is kept in the link."""

from typing import Any

import pandas as pd
import streamlit as st

from botsieve.review.cases import REFERENCE, case_holding
from botsieve.review.decisions import Outcome
from botsieve.review.prices import money
from botsieve.review.queue import STATUSES
from botsieve.wording import counted
from pages.widgets.deciding import fingerprint
from pages.widgets.session import currency, current_workspace
from pages.widgets.text import plain

Case = dict[Any, Any]
"""A row of `review.cases.cases`."""

_LISTED = 40
_SHOWS = {k: v for k, v in STATUSES.items() if k != "unflagged"} | {"open": "Open cases"}


def pick_case(month: str, queue: pd.DataFrame) -> Case | None:
    """Draw the queue, and give the case to show. None when none is left."""
    queue = queue.assign(number=range(1, len(queue) + 1)).set_index("case_id", drop=False)
    status = st.selectbox(
        "Show",
        _SHOWS,
        format_func=_SHOWS.__getitem__,
        key="show",
        label_visibility="collapsed",
        on_change=_leave,
    )
    if (current := _current(month, queue, status)) is None:
        return None
    listed = queue[(queue["status"] == status) | (queue.index == current)]
    with st.container(horizontal=True, gap="xxsmall"):
        _moves(month, current, list(listed.index))
    with st.container(height=470, border=False):
        _list(month, listed, current)
    return queue.loc[[current]].to_dict("records")[0]


def move_on(month: str, case_id: str, outcome: Outcome) -> None:
    """After a decision: go to the next case, and come back to this one if it is undone."""
    st.session_state[f"case of decision {outcome.decision_id} in {month}"] = case_id
    st.session_state["move on"] = "decided"


def _current(month: str, queue: pd.DataFrame, status: str) -> str | None:
    """The case in the link; but after a decision the next one, and after an undo its own.

    The link may name one source in a case, such as a crawler.
    """
    state = st.session_state
    undone = state.get(f"case of decision {state.pop('undone', None)} in {month}")
    linked: str | None = undone or st.query_params.get("case")
    asked = linked and case_holding(current_workspace(), month, linked)
    if linked and not asked and state.get("queue month", month) == month:
        st.toast(f"That case is not in the queue of {month}.", icon=":material/info:")
    state["queue month"], moving_on = month, state.pop("move on", None)
    if not asked or moving_on == "skipped" or (moving_on and queue["status"][asked] != status):
        ids = list(queue.index)
        place = ids.index(asked) + 1 if asked else 0
        wanted = set(queue.index[queue["status"] == status])
        onward = [each for each in ids[place:] + ids[:place] if each in wanted]
        asked = min(onward, key=_skipped(month).__contains__, default=None)
    elif linked and not moving_on:
        open_case(asked if linked.startswith(REFERENCE) else linked)
        return asked
    if asked:
        open_case(asked)
    else:
        _leave()
    return asked


def open_case(case_id: str) -> None:
    if st.query_params.get("case") != case_id:
        st.query_params["case"] = case_id


def _leave() -> None:
    st.query_params.pop("case", None)


def _skipped(month: str) -> set[str]:
    skipped: set[str] = st.session_state.setdefault(f"skipped in {month}", set())
    return skipped


def _skip(month: str, case_id: str) -> None:
    _skipped(month).add(case_id)
    st.session_state["move on"] = "skipped"


def _moves(month: str, case_id: str, order: list[str]) -> None:
    place = order.index(case_id)
    for label, shortcut, target in (("Back", "B", place - 1), ("Next", "N", place + 1)):
        st.button(
            label,
            key=f"{label} from {case_id}",
            shortcut=shortcut,
            size="small",
            disabled=not 0 <= target < len(order),
            on_click=open_case,
            args=(order[target % len(order)],),
        )
    st.button(
        "Skip",
        key=f"skip {case_id}",
        shortcut="K",
        size="small",
        help="Leave it open, and come back to it after the others.",
        on_click=_skip,
        args=(month, case_id),
    )


def _list(month: str, listed: pd.DataFrame, current: str) -> None:
    place = list(listed.index).index(current)
    first = max(0, place - 4)
    near = listed[first : first + _LISTED].to_dict("index")
    key, unit = f"queue {fingerprint([current, *near])}", currency()

    def caption(case: Case) -> str:
        prefix = "open_" if case["status"] == "open" else ""
        words = [counted(case[f"{prefix}clicks"], "click")] if case["clicks"] else []
        if case["unpriced"] < case["clicks"]:
            words.append(money(case[f"{prefix}amount"], unit))
        if prefix and case["case_id"] in _skipped(month):
            words.append("skipped")
        return " · ".join(words)

    if first:
        st.button(
            f"{first:,} above",
            type="tertiary",
            icon=":material/vertical_align_top:",
            on_click=open_case,
            args=(listed.index[max(0, first - _LISTED + 5)],),
        )
    st.radio(
        "Cases",
        list(near),
        index=place - first,
        format_func=lambda each: f":gray[{near[each]['number']}] {plain(near[each]['title'])}",
        captions=[caption(case) for case in near.values()],
        key=key,
        label_visibility="collapsed",
        on_change=lambda: open_case(st.session_state[key]),
    )
    if (below := len(listed) - first - len(near)) > 0:
        st.caption(f"And {below:,} smaller. Bulk decides many at once.")
