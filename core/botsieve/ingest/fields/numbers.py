"""Read amounts and coordinates with either decimal mark."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.fields.currencies import CURRENCY
from botsieve.ingest.vectors import Column, coded, map_distinct, only

DecimalMark = Literal["point", "comma"]

AMOUNT = pa.decimal128(18, 6)
_CURRENCY = rf"(?:{CURRENCY}|[Kk][Rr]\.|[:,.]-)?"
_AMOUNT = re.compile(
    rf"([+-]?){_CURRENCY}([+-]?)([0-9.,]*[0-9](?:[eE][+-]?[0-9]{{1,2}})?){_CURRENCY}"
)
# 1,234 is a little over one in Sweden and over a thousand in England.
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}(?:\1[0-9]{3})*")


def parse_amounts(texts: Column, decimal_mark: Callable[[str], DecimalMark]) -> Column:
    """Exact decimals, null where the text is no amount.

    `decimal_mark` is asked, with the text, only for the likes of 1,234 and 1.234.
    """
    encoded = coded(texts)
    distinct = encoded.dictionary
    is_usual = pc.match_substring_regex(distinct, r"^\d{1,11}(\.\d\d?|\.\d{4,6})?$")
    others = map_distinct(
        only(pc.invert(is_usual), distinct), lambda text: _amount(text, decimal_mark), AMOUNT
    )
    return pc.coalesce(only(is_usual, distinct).cast(AMOUNT), others).take(encoded.indices)


def find_decimal_mark(columns: Iterable[Column]) -> DecimalMark | None:
    """The mark shown by the first amount that can be read in one way only."""
    for texts in columns:
        for text in pc.unique(texts).drop_null().to_pylist():
            digits = _split(text)[1]
            marks = re.findall(r"[.,]", digits)
            if marks and not _GROUPED.fullmatch(digits):
                return "comma" if marks[-1] == "," else "point"
    return None


def currencies_beside(texts: Column) -> set[str]:
    distinct = coded(texts).dictionary
    marked = distinct.filter(pc.match_substring_regex(distinct, CURRENCY)).to_pylist()
    return {each for text in marked for each in currencies_in(text)}


def currencies_in(text: str) -> list[str]:
    """Text that is no amount, such as a spreadsheet's #DIV/0!, names no currency."""
    found = re.findall(CURRENCY, text)
    return found if found and _split(text)[1] else []


def parse_degrees(texts: Column) -> Column:
    """Floats, null where the text is no number. Degrees never reach a thousand."""
    # A failing cast is slow, as it builds an error for each value. Try a few first.
    with suppress(pa.ArrowInvalid):
        texts[:100].cast(pa.float64())
        return texts.cast(pa.float64())
    texts = pc.replace_substring(pc.replace_substring(texts, ",", "."), "\u2212", "-")
    texts = pc.utf8_trim(texts, "+° ")
    is_number = pc.match_substring_regex(texts, r"^-?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?$")
    return only(is_number, texts).cast(pa.float64())


def _split(text: str) -> tuple[str, str]:
    """The sign and the digits with their marks, less spaces and currency."""
    found = _AMOUNT.fullmatch(re.sub(r"[\s'\u2019]", "", text).replace("\u2212", "-"))
    return (found[1] or found[2], found[3]) if found else ("", "")


def _amount(text: str, decimal_mark: Callable[[str], DecimalMark]) -> Decimal | None:
    sign, digits = _split(text)
    marks = re.findall(r"[.,]", digits)
    if _GROUPED.fullmatch(digits) and (
        len(marks) > 1 or (decimal_mark(text) == "comma") != (marks[0] == ",")
    ):
        digits = digits.replace(marks[0], "")
    elif marks:
        whole, _, fraction = digits.rpartition(marks[-1])
        if len(marks) > 1 and (marks[0] == marks[-1] or not _GROUPED.fullmatch(whole)):
            return None
        digits = f"{whole.replace(marks[0], '')}.{fraction}"
    if not digits or Decimal(digits) >= 10**12 - 1:
        return None
    return Decimal(sign + digits).quantize(Decimal("0.000001"), ROUND_HALF_UP)
