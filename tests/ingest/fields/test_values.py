"""Values that look sound, and mean something else."""

import io
import os
import subprocess
import sys
from decimal import Decimal
from functools import partial

import pytest
import xlsxwriter

from botsieve.errors import BotsieveError
from botsieve.settings import change_settings
from ingest.logs import cells, combined, csv, rejections

WHEN = "2025-11-03 10:00:05"


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Cost (micros)", "1340000"),
        ("cpc_micros", "1340000"),
        ("Price in öre", "134"),
        ("Price (SEK)", "1.34"),
        ("price", "1.34 kr"),
    ],
)
def test_a_prices_unit_is_honoured(read, heading, cell):
    reading = read(csv(f"time,ip,{heading}", f"{WHEN},192.0.2.1,{cell}"))
    assert cells(reading, "price") == [Decimal("1.34")]


@pytest.mark.parametrize(
    ("headings", "row"),
    [("cpc", "€1.50"), ("cpc", "1.50 EUR"), ("CPC (EUR)", "1.50"), ("cpc,currency", "1.50,eur")],
)
def test_another_currency_is_refused_by_name(read, workspace, headings, row):
    table = csv(f"time,ip,{headings}", f"{WHEN},192.0.2.1,{row}")
    with pytest.raises(BotsieveError, match=r"(?i)amounts in (€|EUR), .* bills in SEK"):
        read(table)
    change_settings(workspace, "billing", {"currency": "EUR"})
    assert cells(read(table, workspace=workspace), "price") == [Decimal("1.5")]


def test_a_placeholder_is_no_user(read):
    users = ["00000000-0000-0000-0000-000000000000", "undefined", "Anonymous", "0", "007"]
    rows = (f"{user},{WHEN},192.0.2.{n},view" for n, user in enumerate(users))
    reading = read(csv("user_id,time,ip,action", *rows), "requests")
    assert set(cells(reading, "user_id")) == {"007", *(f"192.0.2.{n}" for n in range(4))}
    assert "placeholder" in reading.report.remarks[0]
    assert cells(read(csv("user_id,time,action", f"0,{WHEN},view"), "requests"), "user_id") == ["0"]


@pytest.mark.parametrize(
    ("headings", "row", "point"),
    [
        ("geom", "POINT (18.1 59.3)", (59.3, 18.1)),
        ("latitudeE7,longitudeE7", "593000000,-181000000", (59.3, -18.1)),
        ("lat,lon", "4.9E-324,4.9E-324", (None, None)),
        ("url", "/find?location=denver", (None, None)),
        ("url", "/find?location=10115", (None, None)),
        ("url", "/find?location=59.3%2C18.1", (59.3, 18.1)),
        ("url", "/find?location=s0000000zz", (0.000169, 0.000338)),
        ("url", "/find?geohash=s000", (0.087891, 0.175781)),
    ],
)
def test_a_position_is_read_and_a_word_is_none(read, headings, row, point):
    reading = read(csv(f"user,time,{headings}", f"u,{WHEN},{row}"), "requests")
    assert cells(reading, "lat", "lon") == [pytest.approx(point, abs=1e-6)]


def test_any_rounded_id_rejects_its_row(read):
    reading = read(csv("time,ip,sku", f"{WHEN},192.0.2.1,7.31235E+12", f"{WHEN},192.0.2.1,7"))
    assert rejections(reading) == [
        (2, "A spreadsheet has rounded the id; export it as text: 7.31235E+12")
    ]


def test_an_ipv6_port_is_dropped_where_only_one_reading_fits(read):
    written = ["2001:db8::7:51234", "2001:db8:1:2:3:4:5:6:443", "2001:db8::7:443"]
    reading = read("".join(combined(ip, second) for second, ip in enumerate(written)))
    assert cells(reading, "ip") == ["2001:db8::7", "2001:db8:1:2:3:4:5:6", "2001:db8::7:443"]


def test_a_stray_cell_far_from_the_table_is_named(read):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        book.add_worksheet().write("CQ1048576", "x")
    with pytest.raises(BotsieveError, match="column CQ and row 1,048,576"):
        read(content.getvalue())


@pytest.mark.slow
def test_an_import_needs_no_unicode_locale(workspace, save):
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    log = save(combined(agent="Googlebot/2.1") * 3 + combined(ip="Åke's"))
    run = partial(
        subprocess.check_output,
        env=os.environ | plain | {"BOTSIEVE_WORKSPACE": str(workspace.path)},
    )
    command = [sys.executable, "-c", "from botsieve.cli import main; main()", "import"]
    run([*command, "clicks", log])
    assert workspace.read().value("SELECT crawler FROM clicks") == "Googlebot"
    assert "Åke's" in run([*command, "rejected", "1"]).decode()
