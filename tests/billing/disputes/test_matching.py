"""Store 1's clicks, at Stockholm's 11:00 and on. c is removed, x is store 2's, and y October's."""

import io
import shutil
from decimal import Decimal

import pandas as pd
import pytest
from fastapi.testclient import TestClient

from billing.bills import NOVEMBER, close, decide, table
from botsieve import BotsieveError, ImportOptions, Workspace, import_clicks
from botsieve.api.server import create_api
from botsieve.exports.store_match import export_match, match_store_list
from botsieve.workspace.privacy import PrivacySettings
from builders import slow_but_first
from page_reading import words_of

CLICKS = """click_id,time,ip,store_id,store_name,price
007,2025-11-03T10:00:00Z,192.0.2.1,1,Bond,1
B,2025-11-03T10:00:40Z,192.0.2.1,1,Bond,2
c,2025-11-03T10:30:00Z,198.51.100.3,1,Bond,4
d,2025-11-20T10:00:00Z,2001:db8::4,1,Bond,8
x,2025-11-03T10:45:00Z,203.0.113.9,2,Tjugo,16
y,2025-10-31T22:59:59Z,192.0.2.8,1,Bond,32
"""


def stocked(workspace):
    (file := workspace.path.parent / "clicks.csv").write_text(CLICKS)
    import_clicks(workspace, file)
    decide(workspace, "c", method="automatic")
    return workspace


@pytest.fixture(scope="module")
def shop(empty_folder, tmp_path_factory):
    return stocked(Workspace(shutil.copytree(empty_folder, tmp_path_factory.mktemp("shop") / "w")))


@pytest.fixture
def match(shop, tmp_path):
    def run(text, workspace=shop, encoding="utf-8", options=None, **more):
        (file := tmp_path / "theirs.csv").write_text(text, encoding)
        return match_store_list(workspace, file, NOVEMBER, "bond", options, **more)

    return run


def seen(match):
    """Each matched click with its line of the list."""
    lines = match.lines.dropna(subset=["click_id", "list_line"])
    return dict(zip(lines["click_id"], lines["list_line"], strict=True))


def counts(match):
    return {name: stake.clicks for name, stake in match.totals.items() if stake.clicks}


def log_line(clock, ip, url):
    return f'{ip} - - [03/Nov/2025:{clock} +0000] "GET {url} HTTP/1.1" 200 5 "-" "Firefox"\n'


def test_ids_match_as_a_spreadsheet_leaves_them_and_only_this_stores(match):
    found = match("Click ID;Order\n7;1\nb;2\nb;3\nc;4\nx;5\nnone of ours;6\ny;7\nTotal;28\n")
    assert seen(found) == {"007": 2, "B": 3, "c": 5}
    assert counts(found) == {
        "billed, seen": 2,
        "billed, not seen": 1,
        "not billed, seen": 1,
        "not ours": 2,
        "repeat": 1,
        "other bill": 1,
    }
    unknown = found.lines[found.lines["result"] == "not ours"].set_index("list_line")
    assert unknown.loc[6].equals(unknown.loc[7]), "another store's id looks like no id at all"


@pytest.mark.parametrize(
    "text",
    slow_but_first(
        [
            "time,ip\n2025-11-03 11:00:42,192.0.2.1\n",
            "Besök i november\n\nDatum;Klockslag;IP-adress\n2025-11-03;11:00:42;192.0.2.1\n",
            "timestamp,client_ip\n1762164042,192.0.2.0\n",
            "visit_time\tvisit_ip\n2025-11-03T05:00:42-05:00\t192.0.xxx.xxx\n",
            "Session start\n2025-11-03 11:00:42\n",
            "click_id,time\ntheir own,2025-11-03 11:00:42\n",
            "Landing page,Sessions\n/p/1?utm_source=x&clickId=B,1\n",
            '{"ts": "2025-11-03T10:00:42Z", "ip": "::ffff:192.0.2.1"}\n',
            log_line("10:00:42", "192.0.2.1", "/p/1") + log_line("10:00:43", "192.0.2.1", "/a.css"),
        ]
    ),
)
def test_one_visit_matches_the_nearer_of_two_clicks(match, text):
    assert list(seen(match(text, encoding="cp1252"))) == ["B"]


def test_a_workbook_is_read(shop, tmp_path):
    visits = pd.DataFrame({"Time": [pd.Timestamp("2025-11-03 11:00:42")], "IP": ["192.0.2.1"]})
    visits.to_excel(file := tmp_path / "theirs.xlsx", index=False)
    assert seen(match_store_list(shop, file, NOVEMBER, "1")) == {"B": 2}


def test_address_and_tolerance_must_both_fit_and_other_days_are_not_held_against_us(match):
    text = """time,ip
        2025-11-03 11:02:40,192.0.2.1
        2025-11-03 11:30:00,192.0.2.77
        2025-11-03 11:45:00,203.0.113.9
        2025-11-01 00:00:01,192.0.2.8
    """
    assert counts(match(text)) == {
        "billed, seen": 1,
        "billed, not seen": 1,
        "billed, not covered": 1,
        "not billed, not seen": 1,
        "not ours": 2,
        "other bill": 1,
    }
    assert "It covers 2025-11-01 to 2025-11-03." in match(text).notes
    assert seen(match(text, tolerance_s=119)) == {}


def test_a_list_in_another_zone_is_pointed_out(match):
    times = "03 10:00:01,192.0.2.1", "03 10:30:02,198.51.100.3", "20 10:00:03,2001:DB8:0::4"
    text = "time,ip\n" + "".join(f"2025-11-{each}\n" for each in times)
    assert "seem to be 1 hour behind ours" in str(match(text))
    assert list(seen(match(text, options=ImportOptions(zone="UTC")))) == ["007", "c", "d"]


def test_days_with_addresses_match_on_the_day(match):
    assert seen(match("date,ip\n2025-11-03,198.51.100.3\n2025-11-19,2001:db8::4\n")) == {"c": 2}


@pytest.mark.parametrize(
    ("text", "options", "error"),
    [
        ("", {}, "no row with a click id or a time"),
        ("ip,name\n192.0.2.1,Anna\n", {}, "no column for click_id or time"),
        ("time\nyesterday\n", {}, "without a readable id or time: 1"),
        ("click_id\n1.23457E+15\n", {}, "without a readable id or time: 1"),
        ("click_id\nx\n", {}, "No id in theirs.csv is that of a click on this store"),
        ("date\n2025-11-03\n", {}, "has days, but no times of day"),
        ("time\n03/11/2025 11:00\n", {}, "Give the day order"),
        ("click_id\nB\n", {"tolerance_s": -1}, "The tolerance must be from 0"),
    ],
)
def test_a_list_that_cannot_be_matched_says_why(match, text, options, error):
    with pytest.raises(BotsieveError, match=error):
        match(text, **options)


@pytest.mark.slow
def test_hashed_addresses_match_in_a_closed_month(match, workspace):
    with workspace.write("change settings") as change:
        change.save_settings(PrivacySettings(hash_identities=True))
    close(stocked(workspace))
    decide(workspace, "B", method="automatic")
    found = match("time,ip\n2025-11-03 11:00:42,192.0.2.1\n2025-11-03 11:30,192.0.2.7\n", workspace)
    assert seen(found) == {"B": 2}
    assert counts(found)["billed, seen"] == 1
    cut_short = match("time,ip\n2025-11-03 11:00:42,192.0.2.0\n", workspace)
    assert list(cut_short.lines["matched_by"].dropna()) == ["time"]
    assert "cannot be compared" in str(cut_short)


@pytest.mark.slow
def test_the_report_and_the_lines_reconcile_with_the_bill_and_leak_nothing(match, shop, tmp_path):
    found = match("click_id,time\nB,2025-11-03 11:00\n=x,2025-11-30 11:00\nx,2025-11-03 11:45\n")
    for name in "report.html", "lines.csv":
        export_match(shop, found, tmp_path / name)
    report, lines = (tmp_path / "report.html").read_text(), pd.read_csv(tmp_path / "lines.csv")
    for row in "in the store's list 1 2.00 SEK", "not in the store's list 2 9.00 SEK":
        assert f"Billed, and {row}" in words_of(report)
    for secret in "192.0.2.", "203.0", "Tjugo", "16.00":
        assert secret not in report + lines.to_csv()

    [bill] = [row for row in table(shop, "stores") if row["store_id"] == "1"]
    billed = lines[lines["result"].str.startswith("billed")]
    assert lines["click_id"].count() == int(bill["gross_clicks"])
    assert len(billed) == int(bill["billable_clicks"])
    assert billed["amount"].sum() == Decimal(bill["billable_amount"])


@pytest.mark.slow
def test_the_command_and_the_api_match_too(shop, botsieve, tmp_path):
    (file := tmp_path / "theirs.csv").write_text("when,ip\n2025-11-03 10:00:42,192.0.2.1\n")
    flags = ["--month", NOVEMBER, "--store", "1", "--zone", "UTC", "--map", "time=when"]
    said = botsieve(shop, "match", file, *flags, "-o", tmp_path / "1.html")
    assert "Billed, and in the store's list: 1 click, 2.00 SEK" in said
    assert "Against the store's own list" in (tmp_path / "1.html").read_text()

    def post(**more):
        return TestClient(create_api(lambda: shop, None)).post(
            "/matches",
            params={"month": NOVEMBER, "store": "1"} | more,
            files={"file": file.read_bytes()},
            data={"options": '{"zone": "UTC", "mapping": {"time": "when"}}'},
        )

    assert post().json()["results"]["billed, seen"] == {"lines": 1, "amount": "2.000000"}
    assert pd.read_csv(io.StringIO(post(format="csv").text))["list_line"].count() == 1
    assert "has no store 9" in post(store="9").text
    assert post(format="../x").status_code == 400
