"""Tables as people save them."""

import bz2
import gzip
import io
import json
import unicodedata
from csv import writer
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botsieve.errors import BotsieveError
from botsieve.ingest.fields.column_names import Fields
from botsieve.ingest.fields.tables import read_table
from botsieve.ingest.formats.detection import open_source
from botsieve.ingest.sources import files
from ingest.logs import cells, csv, rejections, workbook

HEADER = ["time", "ip", "store_id", "store_name", "price"]
ROWS = [
    [datetime(2025, 11, 3, 10, 0, 1), "192.0.2.7", 7, "Åhléns, Växjö", 1.5],
    [datetime(2025, 11, 3, 10, 0, 2), "2001:db8::1", 8, "Söder", 2.25],
]
CLEAN = csv(
    ",".join(HEADER),
    '2025-11-03 10:00:01,192.0.2.7,7,"Åhléns, Växjö",1.5',
    "2025-11-03 10:00:02,2001:db8::1,8,Söder,2.25",
)
SWEDISH = csv(
    "Time;IP;Store ID;STORE NAME;Price per click (SEK)",
    "2025-11-03 10:00:01;192.0.2.7;7;Åhléns, Växjö;1,5",
    "2025-11-03 10:00:02;2001:db8::1;8;Söder;2,25",
)
FRAME = pd.DataFrame(ROWS, columns=HEADER)
SAVED = {
    "semicolons and decimal commas": SWEDISH,
    "tabs": SWEDISH.replace(";", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "title": "Clicks, November\nMade 2025-12-01\n\n" + CLEAN,
    "Excel's separator line": "sep=;\n" + SWEDISH,
    "empty rows": SWEDISH.replace("\n", "\n;;;;\n\n"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.strip(),
    "spaces after commas": CLEAN.replace(",7,", ", 7, "),
    "trailing delimiters": CLEAN.replace("5\n", "5,\n"),
    "ids as floats": CLEAN.replace(",7,", ",7.0,"),
    "decomposed letters": unicodedata.normalize("NFD", CLEAN),
    "no-break spaces": CLEAN.replace(", V", ",\xa0V"),
    "Windows-1252": SWEDISH.encode("cp1252"),
    "UTF-16": SWEDISH.replace(";", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "two gzip members": gzip.compress(CLEAN[:60].encode()) + gzip.compress(CLEAN[60:].encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "bzip2": bz2.compress(CLEAN.encode()),
    "Parquet": FRAME.to_parquet(),
    "Parquet, gzipped": gzip.compress(FRAME.to_parquet()),
    "Parquet with a zone": FRAME.assign(time=FRAME["time"].dt.tz_localize("CET")).to_parquet(),
    "JSON Lines": FRAME.to_json(orient="records", lines=True, date_format="iso"),
    "workbook": workbook(Clicks=[HEADER, *ROWS]),
    "workbook with a cover": workbook(Cover=[["Report"]], Clicks=[["Title"], [], HEADER, *ROWS]),
    "workbook of two sheets": workbook(One=[HEADER, ROWS[0]], Two=[HEADER, ROWS[1]]),
}


@pytest.fixture(scope="module")
def clean(read):
    reading = read(CLEAN)
    assert cells(reading, *HEADER) == [
        ("2025-11-03 09:00:01", "192.0.2.7", "7", "Åhléns, Växjö", Decimal("1.5")),
        ("2025-11-03 09:00:02", "2001:db8::1", "8", "Söder", Decimal("2.25")),
    ]
    return reading


@pytest.mark.parametrize("way", SAVED)
def test_the_result_is_that_of_the_clean_file_ids_included(read, clean, way):
    reading = read(SAVED[way])
    assert reading.rows.to_pylist() == clean.rows.to_pylist()
    assert reading.report.read == 2


def test_the_papers_columns_need_no_mapping(read):
    names = "ftgid,store_name,product_id,product_name,pris_id,category_id,top_category_id"
    reading = read(
        csv(
            f"tidpunkt,from_ip_int,{names},spam_removed_id",
            "2025-11-03 10:00:00,3221225991,1,Shop,2,Kettle,3,4,5,9041",
        )
    )
    assert cells(reading, "ip", "store_id", "label") == [("192.0.2.7", "1", 1)]
    assert cells(reading, "product_name", "offer_id", "price") == [("Kettle", "3", None)]
    assert cells(reading, "category_id", "top_category_id") == [("4", "5")]


def test_a_price_per_click_goes_before_a_plain_price(read):
    reading = read(csv("time,ip,price,cpc", "2025-11-03 10:00,192.0.2.7,4990,2"))
    assert cells(reading, "price") == [2]
    assert "Columns not used: price." in reading.report.notes


def test_names_stay_the_text_that_they_are(read):
    names = ["=1+1", "<b>x</b>", "[a](b)", "O'Brien", "None"]
    rows = [[f"2025-11-03 10:00:0{n}", "192.0.2.7", name] for n, name in enumerate(names)]
    header = ["time", "ip", "store"]
    for content in (csv(*map(",".join, [header, *rows])), workbook(Clicks=[header, *rows])):
        assert cells(read(content), "store_name") == names


def test_late_surprises_are_read_and_ids_stay_text(read):
    plain = (f"{n},2025-11-03 10:00:00,192.0.2.7,Shop" for n in range(1000, 31_000))
    ids = ["007", "1234567890123456789", "A-1"]
    late = (f'{name},2025-11-03 11:00:00,192.0.2.7,"Bok, Papper"' for name in ids)
    reading = read(csv("click_id,time,ip,store", *plain, *late))
    assert reading.report.loaded == 30_003
    assert cells(reading, "click_id", "store_name")[-3:] == [(i, "Bok, Papper") for i in ids]


def test_a_number_format_does_not_change_an_id(read):
    ids = ['="1794"', "1 794", "1,794", "1794.0", "1794,00", "1.794", "0,794"]
    rows = (f"2025-11-03 10:00:0{n};192.0.2.7;{name}" for n, name in enumerate(ids))
    assert cells(read(csv("time;ip;ftgid", *rows)), "store_id") == ["1794"] * 5 + ids[5:]


def test_an_id_that_a_spreadsheet_rounded_is_rejected(read):
    time = "2025-11-03 10:00"
    rows = [
        ["click_id", "time", "ip"],
        [1, time, "192.0.2.7"],
        [1234567890123456789, time, "192.0.2.7"],
    ]
    reading = read(workbook(Clicks=rows))
    assert cells(reading, "click_id") == ["1"]
    assert reading.report.rejections == {"A spreadsheet has rounded the id; export it as text": 1}


@pytest.mark.parametrize("block_bytes", [40, 10**6])
def test_each_row_is_loaded_or_rejected_with_its_line(read, monkeypatch, block_bytes):
    monkeypatch.setattr(files, "BLOCK_BYTES", block_bytes)
    content = csv(
        "time,ip,store",
        '2025-11-03 10:00:01,192.0.2.1,"Two',
        'lines"',
        "2025-11-03 10:00:02,192.0.2.2",
        "2025-11-03 10:00:03,192.0.2.3,Shop,extra",
        '2025-11-03 10:00:04,192.0.2.4,"Never closed',
        "time,ip,store",
        '2025-11-03 10:00:05,192.0.2.5,24" screens',
        "yesterday,192.0.2.6,Shop",
    )
    reading = read(content.replace("\n", "\r\n"))
    assert cells(reading, "store_name") == ["Two\nlines", '24" screens']
    assert rejections(reading) == [
        (4, "The row does not fit the header: 2 columns, not 3"),
        (5, "The row does not fit the header: 4 columns, not 3"),
        (6, "A quotation mark is opened and not closed"),
        (9, "The time cannot be read: yesterday"),
    ]
    assert reading.report.skips == {"repeated headers": 1}


def test_joined_files_whose_columns_differ_are_refused(read):
    row = "2025-11-03 10:00,192.0.2.7,1,2"
    with pytest.raises(BotsieveError, match=r"Line 3 of log\.csv is a header with other columns"):
        read(csv("time,ip,store_id,price", row, "time,ip,price,store_id", row))


def test_replaced_characters_are_counted_and_the_encoding_can_be_given(read):
    content = SWEDISH.encode("cp1252")
    assert read(content, encoding="utf-8").report.replaced_characters == 5
    assert cells(read(SWEDISH.encode("cp850"), encoding="cp850"), "store_name")[1] == "Söder"
    with pytest.raises(BotsieveError, match=r"Cannot read log\.csv as hex"):
        read(content, encoding="hex")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["Магазин бытовой техники", "Книжный магазин"]),
        ("cp1250", ["Sklep Żółć łąka", "Księgarnia Świat książki"]),
        ("cp932", ["東京の本屋さん", "家電の店"]),
        ("cp1252", ["Åhléns"]),
        ("cp1252", ["Gävle Båt", "Skåne 5€"]),
        ("utf-16-be", ["Blåbär"]),
    ],
)
def test_the_encoding_is_told_from_a_few_names(read, encoding, names):
    text = csv("time,ip,store", *(f"2025-11-03 10:00,192.0.2.7,{name}" for name in names))
    mark = "\ufeff" * encoding.startswith("utf")
    assert cells(read((mark + text).encode(encoding)), "store_name") == names


def test_a_letter_cut_in_two_by_the_end_of_the_sample_is_still_utf8(save, monkeypatch):
    content = CLEAN.encode()
    monkeypatch.setattr(files, "_HEAD_BYTES", content.rindex("ö".encode()) + 1)
    assert files.detect_encoding(save(content)) == "utf_8"


@pytest.mark.parametrize("agent", ["Mozilla (a; b; c; d; e)", "a|b|c|d|e|f"])
def test_marks_in_the_cells_below_a_title_are_not_taken_for_the_delimiter(read, agent):
    rows = [f"2025-11-03 10:00,192.0.2.7,{agent}"] * 20
    assert cells(read(csv("Report", "time,ip,ua", *rows)), "user_agent") == [agent] * 20


def test_quotations_may_follow_a_space_and_stray_marks_swallow_no_rows(read):
    row = "2025-11-03 10:00, 192.0.2.7, "
    stores = ['"a, ""b"", "', '"Stray', "Between", 'Inches 24"', '"Last"']
    reading = read(csv("time, ip, store", *(row + store for store in stores)))
    assert cells(reading, "store_name") == ['a, "b",', "Between", 'Inches 24"', "Last"]
    assert rejections(reading) == [(3, "A quotation mark is opened and not closed")]


def test_a_nul_in_a_cell_is_text(read):
    assert cells(read(csv("time,ip,store", "2025-11-03 10:00,192.0.2.7,a\0b")), "store_id") == [
        "a\0b"
    ]


def test_a_late_fault_has_its_line_number(save):
    content = csv("id,one", '1,"two', 'lines"', *["2,b"] * 150_000, "3,c,extra", "4,d")
    [batch] = open_source(save(content), {"id", "one"}.__contains__).batches()
    assert [row.line for row in batch.unreadable] == [150_004]
    assert batch.lines[[0, 1, -1]].tolist() == [2, 4, 150_005]


def test_the_first_foreign_letter_may_come_late(read):
    rows = ["2025-11-03 10:00,192.0.2.7," + "x" * 2000] * 1000 + [
        "2025-11-03 11:00,192.0.2.7,Söder"
    ]
    assert cells(read(csv("time,ip,store", *rows).encode("cp1252")), "store_name")[-1] == "Söder"


def test_an_unquoted_comma_is_not_hidden_by_an_empty_last_cell(read):
    rows = (f"2025-11-03 10:00,192.0.2.7,{end}" for end in ("2,7", "2,", "1,50,"))
    assert rejections(read(csv("time,ip,price,store_id", *rows))) == [
        (4, "The row does not fit the header: 5 columns, not 4")
    ]


def test_one_stray_byte_is_pointed_out_and_garbles_nothing_once_the_encoding_is_named(read):
    content = CLEAN.encode() + b"2025-11-03 10:00:03,192.0.2.7,9,Caf\xe9,1\n"
    assert "Windows-1252" in str(read(content).report)
    reading = read(content, encoding="utf-8")
    assert cells(reading, "store_name") == ["Åhléns, Växjö", "Söder", "Caf\ufffd"]
    assert reading.report.replaced_characters == 1


def test_json_keys_may_come_and_go(read):
    objects = [
        {"time": 1762178645, "ip": "192.0.2.7", "click_id": 1234567890123456789},
        {"ip": "192.0.2.7", "time": "2025-11-03T15:00:00Z", "click_id": "b", "label": True},
    ]
    reading = read(csv(*map(json.dumps, objects), '{"time": "2025-11-03'))
    assert cells(reading, "click_id", "label") == [("1234567890123456789", None), ("b", 1)]
    assert rejections(reading) == [(3, "The line is not a whole JSON object")]


def test_a_small_table_is_read_whole_or_not_at_all(save):
    fields = Fields({"day": "from", "rate": ""})

    def rates(*lines):
        return read_table(save(csv("From;Rate", *lines)), fields, dates=["day"], amounts=["rate"])

    assert rates("", "24/11/2025;1,50 kr", "Total;1,50").to_dict("index") == {
        3: {"day": date(2025, 11, 24), "rate": Decimal("1.5")}
    }
    with pytest.raises(BotsieveError, match="line 3: soon in the column From is not a date"):
        rates("2025-11-24;1", "soon;2")


cell = st.text('ab,;"\n\t|é', max_size=6)


@given(st.lists(st.tuples(cell, cell), max_size=12), st.sampled_from(",;\t|"), st.integers(30, 300))
def test_what_the_csv_module_writes_is_read_back(save, rows, delimiter, block_bytes):
    rows = [
        (str(n), a, b)
        for n, (a, b) in enumerate(rows)
        if delimiter not in a + b or "\n" not in a + b
    ]
    text = io.StringIO()
    writer(text, delimiter=delimiter).writerows([("id", "one", "two"), *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "BLOCK_BYTES", block_bytes)
        batches = list(
            open_source(save(text.getvalue()), {"id", "one", "two"}.__contains__).batches()
        )
    assert [tuple(row.values()) for batch in batches for row in batch.cells.to_pylist()] == rows
    assert not any(batch.unreadable for batch in batches)


def test_a_picture_is_no_table(read):
    with pytest.raises(BotsieveError, match="is not a table or a log") as refusal:
        read(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\x08\x06\n\0\x1f\x15\xc4\x89")
    assert refusal.value.option == "encoding"
