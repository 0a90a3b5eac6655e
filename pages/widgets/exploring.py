"""Ways into Explore: links, and charts whose bars can be pressed."""

from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from botsieve.filters.terms import Filter
from botsieve.views.splits import filter_of_bar
from pages.menu import script_of
from pages.widgets.text import link_to
from pages.widgets.trail import NO_TOOLBAR


def explore_link(label: str, month: str, where: Filter | str, **options: Any) -> None:
    """With `view="Clicks"` it leads to the rows. The other options are those of a link."""
    link = {"month": month, "where": str(where), "view": options.pop("view", None)}
    given = {name: value for name, value in link.items() if value}
    link_to("explore", label, options.pop("icon", ":material/search:"), given, **options)


def open_explore(month: str, where: Filter) -> None:
    st.switch_page(script_of("explore"), query_params={"month": month, "where": str(where)})


def pressable_chart(
    figure: go.Figure, column: str, key: str, then: Callable[[Filter], None]
) -> None:
    """A press calls `then` with the bar's filter. The bars are days, hours or countries."""
    key = f"{column} chart {key}"

    def press() -> None:
        for point in st.session_state[key]["selection"]["points"][:1]:
            then(filter_of_bar(figure, column, point["x"]))

    st.plotly_chart(figure, key=key, on_select=press, selection_mode="points", config=NO_TOOLBAR)
