from datetime import date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from billing.bills import NOVEMBER, november, set_rates
from botsieve.billing.rates import import_rates, list_rates, unpriced_clicks
from botsieve.errors import BotsieveError
from botsieve.review import prices
from botsieve.review.prices import money, with_amounts

HEADER = "store_id,category_id,valid_from,valid_to,rate\n"
DAYS = [date(2025, 11, day) for day in range(1, 7)]


def amounts(workspace, *rows):
    frame = pd.DataFrame(rows, columns=["time", "store_id", "category_id", "price"]).reset_index()
    typed = """SELECT index, time, store_id::VARCHAR AS store_id,
        category_id::VARCHAR AS category_id, price::DECIMAL(18, 6) AS price FROM given"""
    query = f"SELECT amount FROM ({with_amounts(workspace.read(), typed)}) ORDER BY index"
    return [amount for (amount,) in workspace.read().rows(query, given=frame)]


def test_a_price_goes_before_a_rate_and_days_are_local(workspace):
    set_rates(workspace, HEADER + "a,,2025-11-01,2025-11-30,1.10\n")
    assert amounts(
        workspace,
        (datetime(2025, 10, 31, 22, 59), "a", "x", None),
        (datetime(2025, 10, 31, 23, 0), "a", "x", None),
        (datetime(2025, 11, 30, 22, 59), "a", None, None),
        (datetime(2025, 11, 30, 23, 0), "a", "x", None),
        (datetime(2025, 11, 5), "a", "x", "0"),
        (datetime(2025, 11, 5), "b", "x", None),
    ) == [None, Decimal("1.1"), Decimal("1.1"), None, 0, None]


@pytest.mark.slow
@pytest.mark.parametrize("many_spans", [0, 99])
@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dictionaries(
        st.tuples(st.sampled_from(["a", ""]), st.sampled_from(["x", ""]), st.sampled_from(DAYS)),
        st.none() | st.integers(0, 3),
        min_size=1,
        max_size=8,
    )
)
def test_the_most_specific_and_then_the_newest_rate_holds(
    workspace, monkeypatch, many_spans, lengths
):
    monkeypatch.setattr(prices, "_MANY_SPANS", many_spans)  # each of the two joins
    rates = [
        (store, category, first, "" if days is None else first + timedelta(days), number)
        for number, ((store, category, first), days) in enumerate(lengths.items())
    ]
    set_rates(workspace, HEADER + "\n".join(",".join(map(str, r)) for r in rates), replace=True)
    asked = [(day, store, category) for day in DAYS for store in "ab" for category in "xy"]

    def obvious(day, store, category):
        fitting = [
            (bool(s), bool(c), first, rate)
            for s, c, first, last, rate in rates
            if s in ("", store) and c in ("", category) and first <= day <= (last or day)
        ]
        return max(fitting)[-1] if fitting else None

    rows = [(pd.Timestamp(day), store, category, None) for day, store, category in asked]
    assert amounts(workspace, *rows) == [obvious(*click) for click in asked]


def test_a_table_as_a_swedish_spreadsheet_saves_it(workspace, tmp_path):
    text = "Prislista\r\n\r\nButik;Kategori;Valid from;Klickpris\r\n007;Kök;2025-11-01;1,25 kr\r\n"
    (tmp_path / "a.csv").write_bytes(text.encode("cp1252"))
    with xlsxwriter.Workbook(tmp_path / "b.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Store ID", "Category", "From", "Rate (SEK)"])
        sheet.write_row(1, 0, ["007", "Kök", None, 1.25])
        sheet.write_datetime(1, 2, date(2025, 11, 1), book.add_format({"num_format": "d/m/yy"}))
    for name in ("a.csv", "b.xlsx"):
        import_rates(workspace, tmp_path / name, replace=True)
        assert workspace.read().rows("FROM rates") == [
            ("007", "Kök", date(2025, 11, 1), None, Decimal("1.25"))
        ]


def test_a_later_file_adds_and_corrects(workspace):
    set_rates(workspace, HEADER + "a,,2025-01-01,,1\nb,,2025-01-01,,2\n")
    said = set_rates(workspace, HEADER + "b,,2025-01-01,,3\nb,,2026-01-01,,4\n")
    assert said == "Imported 2 rates from rates.csv, in place of 1. No bill changes."
    assert list_rates(workspace.read())["rate"].tolist() == [1, 3, 4]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "a,,2025-01-01,,1\na,,2025-01-01,,2\n", "line 3: line 2 has another rate"),
        (HEADER + "a,,2025-02-01,2025-01-01,1\n", "before it begins"),
        (HEADER + "a,,2025-01-01,,-1\n", "zero or more"),
        (HEADER + "a,,2025-01-01,,\n", "zero or more"),
        (HEADER + "a,,soon,,1\n", "is not a date"),
        ("store_id,rate,currency\na,1,EUR\n", "amounts in EUR"),
        ("store_id,fee\na,1\n", "no column for rate"),
        (HEADER, "holds no rates"),
    ],
)
def test_a_faulty_table_changes_nothing(workspace, text, cause):
    set_rates(workspace, HEADER + "z,,2025-01-01,,9\n")
    with pytest.raises(BotsieveError, match=cause):
        set_rates(workspace, text, replace=True)
    assert list_rates(workspace.read())["rate"].tolist() == [9]


def test_unpriced_clicks_and_unknown_stores_are_pointed_out(workspace):
    november(workspace)
    assert "No click has the store id 7." in set_rates(workspace, "store_id,rate\n7,1\n")
    unpriced = unpriced_clicks(workspace.read(), NOVEMBER)
    assert unpriced[["store_id", "clicks"]].values.tolist() == [["20", 1]]
    set_rates(workspace, "store_id,rate\n20,1\n")
    assert unpriced_clicks(workspace.read(), NOVEMBER).empty


@pytest.mark.parametrize(
    ("amount", "text"),
    [
        (Decimal("1234.565"), "1,234.57 SEK"),
        (Decimal("-0.001"), "0.00 SEK"),
        (None, "no price"),
        (pd.NA, "no price"),
        (float("nan"), "no price"),
    ],
)
def test_money(amount, text):
    assert money(amount, "SEK") == text


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("store no,valid_from,rate\n233,2025-11-24,9.50\n", "does not know: store no"),
        ("store,valid_from,expiry,rate\n233,2025-11-24,2025-11-30,9.50\n", "does not know: expiry"),
        ("store,rate\n233,€1.50\n", "amounts in €, and this workspace bills in SEK"),
        ("store,rate\n233,1.50 USD\n", "amounts in USD"),
        ("store,rate\n233,#DIV/0!\n", "line 2: #DIV/0! in the column rate is not an amount"),
        ("store,Rate in EUR\n233,1.50\n", "amounts in EUR"),
    ],
)
def test_a_table_that_would_misprice_clicks_changes_no_rate(workspace, table, cause):
    with pytest.raises(BotsieveError, match=cause):
        set_rates(workspace, table)
    assert list_rates(workspace.read()).empty


def test_the_pages_own_table_loads(workspace):
    set_rates(
        workspace,
        "Store,Category,First day,Last day,Rate in SEK\n"
        "233,All,2025-11-24,2025-11-30,9.50\nAll,All,2025-01-01,9999-12-31,1\n",
    )
    assert workspace.read().rows("SELECT store_id, valid_to, rate FROM rates ORDER BY rate") == [
        (None, None, 1),
        ("233", date(2025, 11, 30), Decimal("9.5")),
    ]
