"""A table whose ticks belong to ids, and so survive a refresh that moves or replaces rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from pages.widgets.deciding import fingerprint


@dataclass(frozen=True)
class Picker:
    """Made before the table is drawn, so that what stands above the table can know the ticks."""

    name: str
    ids: "pd.Series[str]"

    def ticked(self) -> set[str]:
        """In a callback, this is what the person had ticked when they pressed."""
        if state := st.session_state.get(self._key):
            return set(self.ids.iloc[state["selection"]["rows"]])
        return set(st.session_state.get(self._memory, ())) & set(self.ids)

    def pointed_at(self) -> str | None:
        """The row in which a cell was clicked."""
        state = st.session_state.get(self._key)
        cells = state["selection"].get("cells") if state else None
        return str(self.ids.iloc[cells[0][0]]) if cells else None

    def forget(self) -> None:
        st.session_state.pop(self._memory, None)
        st.session_state[f"{self._memory} round"] = self._round + 1

    def draw(self, rows: pd.DataFrame, columns: Mapping[str, Any], height: int = 360) -> None:
        """The columns that `rows` lack, or that are empty throughout, are left out."""
        ticked = st.session_state[self._memory] = self.ticked()
        columns = {k: v for k, v in columns.items() if k in rows and rows[k].notna().any()}
        st.dataframe(
            rows[list(columns)],
            column_config=columns,
            hide_index=True,
            placeholder="",
            height=height if len(rows) > 10 else "auto",
            key=self._key,
            on_select="rerun",
            selection_mode=["multi-row", "single-cell"],
            selection_default={
                "selection": {"rows": self.ids.isin(ticked).to_numpy().nonzero()[0].tolist()}
            },
        )

    @property
    def _memory(self) -> str:
        return f"ticked in {self.name}"

    @property
    def _round(self) -> int:
        return int(st.session_state.get(f"{self._memory} round", 0))

    @property
    def _key(self) -> str:
        # The browser reports positions. Under this key they can only ever mean these ids.
        return f"table {fingerprint([self.name, str(self._round), *self.ids])}"
