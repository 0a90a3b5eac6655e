from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botsieve.errors import BotsieveError
from botsieve.ingest.fields.numbers import parse_amounts, parse_degrees
from ingest.logs import cells, csv, rejections


def amounts(texts, mark="point"):
    return parse_amounts(pa.array(texts, pa.string()), lambda text: mark).to_pylist()


def prices(*texts):
    return csv(
        "time;ip;price", *(f"2025-11-03 10:00:0{n};192.0.2.7;{t}" for n, t in enumerate(texts))
    )


def test_amounts_as_spreadsheets_write_them():
    texts = [
        "1234.5",
        "1 234,50 kr",
        "$1,234.50",
        "1.234,5 €",
        "1'234.50",
        "SEK 1234,5",
        "1.2345e3",
    ]
    assert amounts(texts) == [Decimal("1234.5")] * len(texts)
    assert amounts(["free", "1.2.3", "12%", "1e99", "1,23,4"]) == [None] * 5


@given(st.lists(st.decimals(0, 10**9, places=2) | st.decimals(0, 10**4, places=6), max_size=10))
def test_an_amount_is_exact_with_either_mark(values):
    grouped = [f"{value:,f}" for value in values]
    assert amounts([f"{value:f}" for value in values]) == amounts(grouped) == values
    assert amounts([text.translate({44: ".", 46: ","}) for text in grouped], "comma") == values


@given(st.lists(st.text("0159.,-+eE €°", max_size=25), max_size=20))
def test_noise_gives_a_number_or_none(texts):
    assert len(amounts(texts)) == len(parse_degrees(pa.array(texts, pa.string()))) == len(texts)


def test_the_decimal_mark_is_settled_for_the_whole_file(read):
    assert cells(read(prices("1,250", "0,5")), "price") == [Decimal("1.25"), Decimal("0.5")]
    assert cells(read(prices("1,250", "0.5")), "price") == [1250, Decimal("0.5")]
    assert cells(read(prices("1,250"), decimal_mark="comma"), "price") == [Decimal("1.25")]
    with pytest.raises(BotsieveError, match=r"1,250 on line 2 .*decimal mark"):
        read(prices("1,250"))


def test_a_price_that_cannot_be_billed_rejects_its_row(read):
    reading = read(prices("2", "", "-1", "ask"))
    assert cells(reading, "price") == [2, None]
    assert [line for line, _ in rejections(reading)] == [4, 5]
