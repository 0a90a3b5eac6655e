"""The queue, and one case beside it. The case on screen is kept in the link."""

from typing import Any

import pandas as pd
import streamlit as st

from botsieve.review.cases import unflagged_neighbours
from botsieve.review.decisions import Outcome, counted
from botsieve.review.queue import CAUSES, queued_clicks
from botsieve.review.rates import money
from botsieve.review.standing import RULE_KINDS
from pages.widgets.clicks import (
    STATUSES,
    cause_names,
    click_table,
    clicks_bar,
    currency,
    show_context,
    show_reasons,
    stake,
)
from pages.widgets.deciding import fingerprint, show_notice, undo_button
from pages.widgets.list_form import list_form
from pages.widgets.picking import Picker
from pages.widgets.session import current_workspace
from pages.widgets.text import plain

Case = dict[Any, Any]

_LISTED = 40
_COLOURS = {"open": "orange", "confirmed": "red", "cleared": "blue", "resting": "blue"}
_SCOPES = {"address": "address", "subnet": "range", "network": "asn", "user": "user"}


def review_cases(month: str, queue: pd.DataFrame) -> None:
    queue = queue.assign(number=range(1, len(queue) + 1)).set_index("case_id", drop=False)
    left, right = st.columns([1, 3.1], gap="medium")
    with left:
        present = [status for status in STATUSES if (queue["status"] == status).any()]
        status = st.selectbox(
            "Show",
            ["open", *(status for status in present if status != "open")],
            format_func=lambda status: f"{STATUSES[status]} cases".replace(
                " before cases", " before"
            ),
            key="show",
            label_visibility="collapsed",
            on_change=lambda: st.query_params.pop("case", None),
        )
        current = _current(month, queue, status)
        listed = queue[(queue["status"] == status) | (queue.index == current)]
        _queue(month, listed, current)
    with right:
        if current is None:
            _all_done()
        else:
            _case(month, queue.loc[[current]].to_dict("records")[0])


def _current(month: str, queue: pd.DataFrame, status: str) -> str | None:
    """The case in the link; but after a decision the next open one, and after an undo its own."""
    state = st.session_state
    asked = state.get(f"case of decision {state.pop('undone', None)}") or st.query_params.get(
        "case"
    )
    if asked and asked not in queue.index:
        st.toast(f"That case is not in the queue of {month}.", icon=":material/info:")
        asked = None
    moving_on = state.pop("move on", None)
    if not asked or moving_on == "skipped" or (moving_on and queue["status"][asked] != status):
        ids = list(queue.index)
        place = ids.index(asked) + 1 if asked else 0
        wanted = set(queue.index[queue["status"] == status])
        onward = [each for each in ids[place:] + ids[:place] if each in wanted]
        asked = next((each for each in onward if each not in _skipped(month)), None)
        asked = asked or next(iter(onward), None)
    if asked:
        _open(asked)
    else:
        st.query_params.pop("case", None)
    return asked


def _open(case_id: str) -> None:
    if st.query_params.get("case") != case_id:
        st.query_params["case"] = case_id


def _skipped(month: str) -> set[str]:
    skipped: set[str] = st.session_state.setdefault(f"skipped in {month}", set())
    return skipped


def _skip(month: str, case_id: str) -> None:
    _skipped(month).add(case_id)
    st.session_state["move on"] = "skipped"


def _queue(month: str, listed: pd.DataFrame, current: str | None) -> None:
    if current is None:
        return
    place = list(listed.index).index(current)
    first = max(0, place - 4)
    near = listed[first : first + _LISTED].to_dict("index")
    key, unit = f"queue {fingerprint([current, *near])}", currency()

    def caption(case: Case) -> str:
        prefix = "open_" if case["status"] == "open" else ""
        words = [counted(case[f"{prefix}clicks"], "click")] * bool(case["clicks"])
        words += [money(case[f"{prefix}amount"], unit)] * (case["unpriced"] < case["clicks"])
        return " · ".join(words + ["skipped"] * (case["case_id"] in _skipped(month)))

    with st.container(horizontal=True, gap="xxsmall"):
        _moves(month, current, list(listed.index))
    with st.container(height=540, border=False):
        if first:
            st.button(
                f"{first:,} above",
                type="tertiary",
                icon=":material/vertical_align_top:",
                on_click=_open,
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
            on_change=lambda: _open(st.session_state[key]),
        )
        if (below := len(listed) - first - len(near)) > 0:
            st.caption(f"And {below:,} smaller. Bulk decides many at once.")


def _all_done() -> None:
    with st.container(border=True):
        st.subheader("No open cases", anchor=False)
        st.markdown("Do the spot check to learn how much was missed, and then close the month.")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.page_link("pages/close.py", label="Close the month", icon=":material/arrow_forward:")
            undo_button()
        show_notice()


def _case(month: str, case: Case) -> None:
    case_id = case["case_id"]
    whole = queued_clicks(current_workspace(), month)
    whole = whole[whole["case_id"] == case_id]
    # While some clicks wait, the case is those. After that, all can be decided anew.
    waiting, billable = whole[whole["status"] == "open"], whole[whole["status"] != "removed"]
    clicks = next(part for part in (waiting, billable, whole) if len(part))
    picker = Picker(f"{month} {case_id}", clicks["click_id"])

    def chosen() -> pd.DataFrame:
        return clicks[~clicks["click_id"].isin(picker.ticked()) & (clicks["status"] != "removed")]

    def decided(outcome: Outcome) -> None:
        picker.forget()
        st.session_state[f"case of decision {outcome.decision_id}"] = case_id
        st.session_state["move on"] = "decided"

    _heading(month, case, whole, clicks)
    clicks_bar(
        month,
        clicks,
        lambda _: case["title"],
        chosen=chosen,
        then=decided,
        grounds=f"flagged by {cause_names(case['causes']).lower()}",
        kind=RULE_KINDS.get("declared_crawler" if case["kind"] == "crawler" else case_id[10:]),
    )
    if left_out := len(picker.ticked()):
        st.caption(
            f":material/content_cut: {counted(left_out, 'click')} left out, to stay as they are. "
            f"Your decision takes {stake(chosen())}."
        )
    evidence, table = st.tabs(["Evidence", "Clicks"], key="case tab")
    with table:
        st.caption("Tick a click to leave it out of your decision. Click a cell for its reasons.")
        click_table(picker, clicks)
    with evidence:
        reasons, context = st.columns([1.15, 1], gap="medium")
        with context.container(gap="xsmall"):
            show_context(month, clicks, case_id)
        with reasons.container(gap="xsmall"):  # last, since it takes longest
            st.markdown("**Reasons**")
            show_reasons(clicks)


def _heading(month: str, case: Case, whole: pd.DataFrame, clicks: pd.DataFrame) -> None:
    status, source = case["status"], case["case_id"].partition(":")[2]
    badges = [f":{_COLOURS.get(status, 'gray')}-badge[{STATUSES[status]}]"]
    badges += [f":gray-badge[{CAUSES[cause]}]" for cause in case["causes"]]
    facts = [f"**{stake(clicks)}**"]
    for column, unit in (("ip", "addresses"), ("host", "networks"), ("country", "countries")):
        values = clicks[column].dropna().unique()
        if len(values) > 1 or (len(values) and values[0] != source):
            facts.append(plain(values[0]) if len(values) == 1 else f"{len(values):,} {unit}")
    others = whole.drop(clicks.index)["status"].value_counts()
    notes = [f"{count:,} more: {STATUSES[str(name)].lower()}." for name, count in others.items()]
    if neighbours := _neighbours(
        current_workspace().read().revision, month, case["case_id"], whole
    ):
        place = "this address" if case["addresses"] == 1 else "these addresses"
        notes.append(f"Not in the case: {counted(neighbours, 'unflagged click')} from {place}.")

    with st.container(gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.subheader(plain(case["title"]), anchor=False, width="content")
            st.markdown(" ".join(badges), width="stretch")
            _source_actions(month, case["kind"], source)
        st.markdown(" · ".join(facts) + f" &nbsp; :gray[{' '.join(notes)}]" * bool(notes))


@st.cache_data(max_entries=64, show_spinner=False)
def _neighbours(revision: str, month: str, case_id: str, _clicks: pd.DataFrame) -> int:
    return unflagged_neighbours(current_workspace(), month, _clicks)


def _source_actions(month: str, kind: str, source: str) -> None:
    if field := {"address": "ip", "visitor": "ip", "subnet": "ip", "user": "user"}.get(kind):
        link = {"month": month, field: source}
        st.page_link(
            "pages/find.py", label="All clicks", icon=":material/search:", query_params=link
        )
    if kind in _SCOPES:
        with st.popover("Allow or deny", icon=":material/list_alt:", type="tertiary"):
            list_form(_SCOPES[kind], source)


def _moves(month: str, case_id: str, order: list[str]) -> None:
    place = order.index(case_id)
    st.button(
        "Skip",
        key=f"skip {case_id}",
        shortcut="K",
        size="small",
        help="Leave it open, and come back to it after the others.",
        on_click=_skip,
        args=(month, case_id),
    )
    for label, shortcut, target in (("Back", "B", place - 1), ("Next", "N", place + 1)):
        st.button(
            label,
            key=f"{label} from {case_id}",
            shortcut=shortcut,
            size="small",
            disabled=not 0 <= target < len(order),
            on_click=_open,
            args=(order[target % len(order)],),
        )
