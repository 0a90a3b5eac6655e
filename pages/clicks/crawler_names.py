"""A category's case opens into its names, and each name's clicks can be decided apart."""

from typing import Any

import pandas as pd
import streamlit as st

from botsieve.review.cases import sources_in
from botsieve.review.prices import rounded
from botsieve.review.queue import STATUSES
from pages.clicks.queue import Case, open_case
from pages.widgets.deciding import fingerprint
from pages.widgets.session import currency, current_workspace
from pages.widgets.text import plain

_ROW_PX, _ROWS_SHOWN = 28, 5


def pick_name(month: str, case: Case) -> Case:
    """Draw the names, if the case has any. Gives the one in the link, or else the whole case."""
    names = sources_in(current_workspace(), month, case["case_id"])
    if names.empty:
        return case
    is_linked = names["case_id"] == st.query_params.get("case")
    with st.container(horizontal=True, vertical_alignment="center"):
        if is_linked.any():
            st.button(
                f"All of “{plain(case['title'])}”",
                type="tertiary",
                icon=":material/arrow_back:",
                on_click=open_case,
                args=(case["case_id"],),
            )
        else:
            st.caption("Tick a name to see and decide its clicks apart.")
    _table(case["case_id"], names, is_linked)
    return names[is_linked].to_dict("records")[0] if is_linked.any() else case


def _table(case_id: str, names: pd.DataFrame, is_linked: "pd.Series[bool]") -> None:
    ids, ticked = list(names["case_id"]), is_linked.to_numpy().nonzero()[0].tolist()
    key = f"names {fingerprint([*ids, str(ticked)])}"

    def follow() -> None:
        rows = st.session_state[key]["selection"]["rows"]
        open_case(ids[rows[0]] if rows else case_id)

    rows = names.assign(
        name=names["case_id"].str.partition(":")[2],
        amount=rounded(names["amount"]).where(names["unpriced"] < names["clicks"]),
        status=names["status"].map(STATUSES),
    )
    columns: dict[str, Any] = {
        "name": "Name",
        "clicks": st.column_config.NumberColumn("Clicks", format="%,d"),
        "amount": st.column_config.NumberColumn(currency(), format="%.2f"),
        "addresses": st.column_config.NumberColumn("Addresses", format="%,d"),
        "host": "Network",
        "status": "Status",
    }
    st.dataframe(
        rows[[column for column in columns if rows[column].notna().any()]],
        column_config=columns,
        hide_index=True,
        placeholder="",
        row_height=_ROW_PX,
        # Half a row shows that there are more.
        height=int(_ROW_PX * (_ROWS_SHOWN + 1.8)) if len(rows) > _ROWS_SHOWN else "auto",
        key=key,
        on_select=follow,
        selection_mode="single-row",
        selection_default={"selection": {"rows": ticked}},
    )
