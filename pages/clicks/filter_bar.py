"""Explore's days and filter. Both live in the link, as `month` or `from` and `to`, and `where`."""

from datetime import date

import streamlit as st

from botsieve.errors import BotsieveError
from botsieve.filters.checking import checked, operators_of
from botsieve.filters.parsing import parse
from botsieve.filters.terms import Condition, Filter, Not, all_of, equal, opposite, parts_of
from botsieve.insight.exploring import columns_in_use
from botsieve.review.selection import period_of
from botsieve.workspace import Period
from botsieve.workspace.period import ALWAYS, days_of
from pages.widgets.session import current_workspace, pick_month, worded
from pages.widgets.text import plain, show_error

_OLD_PARAMETERS = {
    "ip": "ip",
    "user": "user_id",
    "store": "store_id",
    "click": "click_id",
    "day": "day",
}
_LONGEST_CHIP = 60
_HELP = """For example:

`referrer contains "ptc" and country != "SE"`

`publisher in ("a", "b") or (hour < 6 and hosting = true)`

`ip within 192.0.2.0/24 and user_id is empty`"""


def adopt_old_link() -> None:
    """A link to Find clicks names each thing by a parameter of its own, and asks for the rows."""
    link, named = st.query_params, []
    for parameter, column in _OLD_PARAMETERS.items():
        if value := link.pop(parameter, "").strip():
            named.append(equal(column, value))
    if named:
        _show(all_of(*named))
        link["view"] = "Clicks"


def narrow(part: Filter) -> None:
    _show(all_of(parse(st.query_params.get("where", "")), part))


def pick_days() -> Period:
    state = st.session_state
    month = pick_month()
    if state.get("explored month", month) != month:
        _set_days(())
    state["explored month"] = month
    first, last = days_of(month)
    days = _day_in_link("from") or first, _day_in_link("to") or last
    key = f"days {days}"
    st.date_input(
        "Days",
        days,
        ALWAYS.start,
        ALWAYS.end,
        format="YYYY-MM-DD",
        key=key,
        width=230,
        on_change=lambda: _set_days(state[key]),
    )
    return period_of(current_workspace().read(), None, *days)


def pick_view() -> str:
    """Not bound to the link by Streamlit, which would not let an old link choose the rows."""
    linked = "Clicks" if st.query_params.get("view") == "Clicks" else "Splits"
    key = f"view {linked}"
    return st.segmented_control(
        "View",
        ["Splits", "Clicks"],
        default=linked,
        required=True,
        key=key,
        label_visibility="collapsed",
        on_change=lambda: st.query_params.update(view=st.session_state[key]),
    )


def filter_box() -> Filter:
    """Stops the page, with the text left in its box, where the filter cannot be read."""
    text = st.query_params.get("where", "")
    key = f"where {text}"
    st.text_input(
        "Filter",
        text,
        key=key,
        placeholder='Press a value below, or type: referrer contains "ptc"',
        help=_HELP,
        icon=":material/filter_alt:",
        on_change=lambda: _show(st.session_state[key].strip()),
    )
    _condition_form()
    return checked(current_workspace().read(), text)


def filter_chips(where: Filter) -> None:
    """Each part of the filter, to be turned round or taken away."""
    parts = parts_of(where)
    for number, part in enumerate(parts):
        before, after, text = parts[:number], parts[number + 1 :], str(part)
        label = text if len(text) <= _LONGEST_CHIP else f"{text[:_LONGEST_CHIP]}…"
        with st.popover(plain(label), size="small", key=f"chip {number} {where}"):
            for action, icon, changed in (
                ("Remove", "close", all_of(*before, *after)),
                ("All but these", "swap_horiz", all_of(*before, opposite(part), *after)),
            ):
                st.button(
                    action,
                    key=f"{action} {number}",
                    icon=f":material/{icon}:",
                    type="tertiary",
                    on_click=_show,
                    args=(changed,),
                )


def _condition_form() -> None:
    snapshot = current_workspace().read()
    columns, link = columns_in_use(snapshot), st.query_params
    with st.popover("Add a condition", icon=":material/add:", key=f"add to {link.get('where')}"):
        name = st.selectbox("Column", columns, format_func=lambda n: worded(columns[n].title))
        operators = [each for each in operators_of(columns[name]) if each != "in"]
        operator = st.selectbox("Test", operators, format_func=lambda o: "is" if o == "=" else o)
        values = () if operator == "is empty" else (st.text_input("Value", on_change="ignore"),)
        condition = Condition(name, operator, values)
        negated = st.checkbox("All but these")
        if st.button("Add", type="primary"):
            try:
                narrow(checked(snapshot, Not(condition) if negated else condition))
            except BotsieveError as error:
                show_error(error)
            else:
                st.rerun()


def _show(where: Filter | str) -> None:
    if text := str(where):
        st.query_params["where"] = text
    else:
        st.query_params.pop("where", None)


def _set_days(days: tuple[date, ...]) -> None:
    if len(days) == 1:  # the last is still to be picked
        return
    for name in ("from", "to"):
        st.query_params.pop(name, None)
    st.query_params.update(dict(zip(("from", "to"), map(str, days), strict=False)))


def _day_in_link(name: str) -> date | None:
    text = st.query_params.get(name)
    try:
        day = date.fromisoformat(text) if text else None
    except ValueError:
        raise BotsieveError(f"The link's {name}={text} is not a day such as 2025-11-03.") from None
    return day and min(max(day, ALWAYS.start.date()), ALWAYS.end.date())
