"""Say which of a file's columns is which: for logs, rates and challenge results."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from botsieve.ingest.fields.column_names import Fields
from botsieve.ingest.fields.tables import TableFile
from botsieve.ingest.options import ImportOptions
from botsieve.ingest.sources.uploads import save_as

_TITLES = {
    "ip": "Address",
    "url": "URL",
    "asn": "AS number",
    "host": "Network's operator",
    "range": "Network's range",
    "hosting": "From a data centre",
    "date": "Date, if apart from the time",
    "request": "Request line",
    "label": "Spam label",
    "price": "Price per click",
    "lat": "Latitude",
    "lon": "Longitude",
    "place_lat": "Place's latitude",
    "place_lon": "Place's longitude",
    "landing_url": "Landing page",
    "converted": "Led to an order",
    "converted_at": "Order's time",
    "valid_from": "First day",
    "valid_to": "Last day",
}
_FIELDS_A_ROW = 5


def field_title(field: str) -> str:
    return _TITLES.get(field, field.replace("_", " ").capitalize().replace("Utm", "UTM"))


def pick_columns(
    key: str,
    fields: Fields,
    names: list[str],
    matched: Mapping[str, str],
    *,
    state: str = "recognised",
    caption: str | None = None,
    expanded: bool = False,
    a_row: int = _FIELDS_A_ROW,
) -> dict[str, str]:
    """The column that the user wants for each field. `state` says how `matched` came about."""
    ordered = list(dict.fromkeys([*(group[0] for group in fields.required), *fields.aliases]))
    keys = {field: f"{key} {field} {names}" for field in ordered}
    used = {st.session_state.get(key, matched.get(field)) for field, key in keys.items()}
    used -= {"", None}
    chosen = {}
    with st.expander(
        f"Columns: {len(used)} of {len(names)} "
        + (state if used == set(matched.values()) else "chosen"),
        expanded=expanded or bool(fields.missing(matched)),
        icon=":material/view_column:",
    ):
        if caption:
            st.caption(caption)
        for number, field in enumerate(ordered):
            if number % a_row == 0:
                cells = st.columns(a_row)
            column = cells[number % a_row].selectbox(
                field_title(field),
                ["", *names],
                ["", *names].index(matched.get(field, "")),
                format_func=lambda name: name or "–",
                key=keys[field],
            )
            if column:
                chosen[field] = column
    return chosen


@contextmanager
def small_table(
    uploaded: UploadedFile, fields: Fields, *, all_count: bool = True, **options: Any
) -> Iterator[tuple[Path, ImportOptions]]:
    """An upload as a file, and the `ImportOptions` with which to read it as the user wants.

    Where `all_count`, a column that stands for no field is put before the user.
    """
    with TemporaryDirectory() as folder:
        file = save_as(Path(folder), uploaded.name, uploaded)
        names = TableFile(file, fields, ImportOptions(), "UTC").first_cells.column_names
        matched = fields.match(names, {})
        unread = all_count and len(matched) < len(names)
        chosen = pick_columns(uploaded.file_id, fields, names, matched, expanded=unread, a_row=2)
        yield file, ImportOptions(mapping=dict.fromkeys(matched, "") | chosen, **options)
