"""Earlier decisions: what became of each, its evidence, and a way to take it back."""

from typing import Any

import pandas as pd
import streamlit as st

from botsieve.errors import BotsieveError
from botsieve.review.overruling import AlreadyDecided
from botsieve.wording import counted
from pages.widgets.deciding import Once, take_back
from pages.widgets.session import may
from pages.widgets.text import plain

_Entry = dict[Any, Any]

_VERDICTS = {
    "spam": ":red-badge[:material/block: Confirmed]",
    "ham": ":blue-badge[:material/check: Cleared]",
}


def show_history(decisions: pd.DataFrame, limit: int = 5) -> None:
    """Rows of `review.history.history`. A decision is taken back only where all of it is shown."""
    asked, warning = st.session_state.pop("asked to take back", (None, ""))
    for entry in decisions.head(limit).fillna("").to_dict("records"):
        number = entry["decision_id"]
        with st.container(horizontal=True, vertical_alignment="top", wrap=False, gap="xsmall"):
            st.markdown(
                _described(entry),
                help=plain("\n".join(filter(None, [entry["facts"], *entry["reasons"]]))) or None,
                width="stretch",
            )
            if not entry["undone_by"] and not _is_share(entry) and may("undo"):
                st.button(
                    "Take back",
                    key=f"take back {number}" + " when warned" * (number == asked),
                    type="tertiary",
                    icon=":material/undo:",
                    on_click=_take_back,
                    args=(number, Once[str](), number == asked),
                )
        if number == asked:
            st.warning(
                plain(f"{warning} Press again to take it back all the same."),
                icon=":material/warning:",
            )
    if len(decisions) > limit:
        st.caption(f"And {len(decisions) - limit:,} earlier.")


def _is_share(entry: _Entry) -> bool:
    return bool(entry["own_clicks"] < entry["clicks"] or entry["weeks"] < entry["all_weeks"])


def _described(entry: _Entry) -> str:
    size, unit = (entry["weeks"], "week") if entry["weeks"] else (entry["own_clicks"], "click")
    badges = _VERDICTS[entry["verdict"]]
    if entry["undone_by"]:
        badges += f" :gray-badge[Undone by {plain(entry['undone_by'])}]"
    elif overruled := entry["overruled"]:
        how_far = f" on {overruled:,} of {size:,}" * (overruled < size)
        badges += f" :orange-badge[Overruled by {plain(entry['overruled_by'])}{how_far}]"
    what = f"{counted(size, unit)} in {entry['months']}"
    if _is_share(entry):
        what += f", as part of a decision on {entry['clicks'] or entry['all_weeks']:,}"
        what += f" ({entry['subject']})" * bool(entry["subject"])
    elif entry["subject"]:
        what = f"{entry['subject']}, {what}"
    who = entry["decided_by"] + ", by standing decision" * (entry["method"] == "standing")
    why = " · ".join(filter(None, [entry["kind"].capitalize(), entry["reason"]]))
    return (
        f"{badges} {plain(what)}  \n"
        f":small[:gray[{plain(who)}, {entry['decided_at']:%Y-%m-%d %H:%M}: {plain(why)}]]"
    )


def _take_back(decision_id: int, once: Once[str], warned: bool) -> None:
    try:
        take_back(decision_id, once, overrule=warned)
    except BotsieveError as error:
        if isinstance(error, AlreadyDecided) and error.by:
            st.session_state["asked to take back"] = decision_id, str(error)
        else:
            st.session_state.refusal = str(error)
