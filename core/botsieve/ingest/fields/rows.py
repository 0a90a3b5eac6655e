"""A batch's cells under the names of their fields, rid of what saving a file adds to text."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.errors import BotsieveError
from botsieve.ingest.formats.batches import Batch
from botsieve.ingest.vectors import (
    Column,
    coded,
    map_distinct,
    may_contain,
    only,
    plain,
    recode,
    whole,
)

_EMPTY = pa.array(["", "-", "NULL", "null", "\\N", "#N/A", "N/A", "n/a", "NaN", "nan", "<NA>"])
# These are names too: NA is Namibia, and a store may be called None.
_EMPTY_UNLESS_NAME = pa.array([*_EMPTY.to_pylist(), "NA", "None", "none", "NaT"])
_CLOCK = r"^\d{1,2}[:.]\d\d([:.]\d\d([.,]\d+)?)?($|[\sA-Za-z+-])"
# 1200 as pandas writes a column with gaps, or as a spreadsheet shows a number: 1200.0, 1 200.
_FORMATTED_ID = r"^(\d+[.,]00?|[1-9]\d{0,2}([, ]\d{3})+)$"
_CODED = pa.dictionary(pa.int32(), pa.string())


@dataclass(frozen=True)
class Rows:
    """A batch's cells by field: trimmed, and null where empty."""

    file_name: str
    batch: Batch
    columns: Mapping[str, str]
    values: Mapping[str, Column]

    def __len__(self) -> int:
        return len(self.batch.lines)

    def __getitem__(self, field: str) -> Column:
        return plain(self.values[field]) if field in self.values else pa.nulls(len(self), "string")

    def coded(self, field: str) -> pa.DictionaryArray:
        return coded(self.values[field]) if field in self.values else pa.nulls(len(self), _CODED)

    def is_filled(self, field: str) -> Column:
        return self.values.get(field, pa.nulls(len(self))).is_valid()

    def blanks_and_headers(self, suspects: Column) -> tuple[Column, Column]:
        """Which of the suspect rows are blank, and which repeat the header."""
        blank, header = np.zeros((2, len(self)), bool)
        indices = np.flatnonzero(suspects)
        if not len(indices) or not self.columns:
            return pa.array(blank), pa.array(header)
        cells = self.batch.cells.take(indices)
        used = pa.array({name.lower() for name in self.columns.values()})
        blank[indices] = header[indices] = True
        names_in_row = np.zeros(len(self), int)
        for name, column in zip(cells.column_names, cells.columns, strict=True):
            text = pc.utf8_lower(pc.utf8_trim_whitespace(column)).fill_null("")
            blank[indices] &= pc.equal(text, "").to_numpy()
            names_in_row[indices] += pc.is_in(text, used).to_numpy()
            if name in self.columns.values():
                header[indices] &= pc.equal(text, name.lower()).to_numpy()
        # The rows below such a header would be read into the wrong fields, and look sound.
        for line in self.batch.lines[(names_in_row >= max(2, len(used) - 1)) & ~header]:
            raise BotsieveError(
                f"Line {line:,} of {self.file_name} is a header with other columns than the first. "
                "Split the file there, and import the parts together."
            )
        return pa.array(blank), pa.array(header)


def read_rows(
    file_name: str, batch: Batch, columns: Mapping[str, str], seldom_repeating: Collection[str]
) -> Rows:
    """`columns` names each field's column. A date is joined to its clock, as the field `time`."""
    values = {}
    for field, column in columns.items():
        cells, tidy = batch.cells[column], partial(_normalised, field)
        values[field] = tidy(whole(cells)) if field in seldom_repeating else recode(cells, tidy)
        if column.upper().endswith("E7") and field.endswith(("lat", "lon")):  # in ten-millionths
            values[field] = pc.binary_join_element_wise(plain(values[field]), "e-7", "")
    if "date" in values:
        values["time"] = _with_date(plain(values.pop("date")), values.get("time"))
    return Rows(file_name, batch, columns, values)


def _normalised(field: str, texts: pa.Array) -> pa.Array:
    texts = pc.utf8_trim_whitespace(texts)
    is_id = field.endswith("_id") or field in ("publisher", "campaign")
    if may_contain(texts, "=") and is_id:  # how exports keep Excel off an id
        texts = pc.replace_substring_regex(texts, r'^="(.*)"$', r"\1")
    is_name = field == "country" or field.endswith("name")
    empty = pc.is_in(texts, _EMPTY if is_name else _EMPTY_UNLESS_NAME)
    if empty.true_count:
        texts = only(pc.invert(empty), texts)
    # A store's name may be its id, so it must be one text however it was typed or saved.
    if may_contain(texts, "\N{NO-BREAK SPACE}", "\N{COMBINING RING ABOVE}"):
        texts = map_distinct(texts, lambda text: normalize("NFC", text).replace("\xa0", " "))
    if is_id and may_contain(texts, ".", ",", " "):
        formatted = only(pc.match_substring_regex(texts, _FORMATTED_ID), texts)
        texts = pc.coalesce(pc.replace_substring_regex(formatted, r"[.,]00?$|[, ]", ""), texts)
    return texts


def _with_date(dates: Column, times: Column | None) -> Column:
    if times is None:
        return dates
    times = plain(times)
    # Workbooks give a date cell a clock of its own, at midnight.
    days = pc.replace_substring_regex(dates, r"[ T]00:00(:00)?$", "")
    joined = pc.binary_join_element_wise(days, times, " ")
    return pc.if_else(pc.match_substring_regex(times, _CLOCK), joined, times)
