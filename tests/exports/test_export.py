import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal

import pandas as pd
import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

from billing.bills import NOVEMBER, close, decide, exported, november, table
from botsieve.clicks.features import PAPER_FEATURES
from botsieve.errors import BotsieveError
from botsieve.exports import tables
from botsieve.exports.export import export
from botsieve.exports.registry import EXPORTS
from botsieve.ingest.load import import_clicks
from botsieve.review.decisions import decide_user, undo
from botsieve.review.list_changes import add_entry
from builders import clicks, store

TABLES = [name for name, offer in EXPORTS.items() if ".csv" in offer.suffixes]
AWKWARD = ["007", "1234567890123456789", "=1+1", "-aB3", "-12", "@x", "<r>&</r>", 'å,"\nb']


def sheets(file):
    book = CalamineWorkbook.from_path(file)
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


@pytest.fixture
def awkward(workspace):
    lines = [f"10:0{minute} 192.0.2.1 007" for minute in range(len(AWKWARD))]
    store(workspace, "clicks", clicks(*lines, click_id=AWKWARD, price="0.125"))
    decide(workspace, AWKWARD, reason="+cmd;=A1")
    return workspace


def test_spam_holds_confirmed_clicks_only(workspace):
    november(workspace)
    decide(workspace, "ae", reason="Scraper", kind="crawler")
    decide(workspace, "b", "ham")
    undo(workspace, decide(workspace, "d"))
    first, second = table(workspace, "spam")
    assert second["click_id"] == "e"
    assert (
        first.items()
        >= {
            "click_id": "a",
            "time": "2025-11-03 10:00:00.000000Z",
            "ip": "192.0.2.1",
            "store_id": "007",
            "score": "0.9",
            "reason": "Scraper",
            "decided_by": "analyst-1",
            "amount": "0.100000",
        }.items()
    )
    assert table(workspace, "spam", None) == [first, second]
    assert table(workspace, "spam", "2025-10") == []


def test_the_stores_reconcile_in_decimal_money(workspace):
    november(workspace)
    decide(workspace, "ac")
    decide(workspace, "b", method="standing")
    bond, tjugo = pq.read_table(exported(workspace, "stores", suffix=".parquet")).to_pylist()
    assert list(bond.values()) == [
        *(NOVEMBER, "007", "Bond"),
        *(3, 1, 1, 1, 0, 0),
        *(Decimal("4.3"), 4, Decimal("0.3"), 0),
        *(0, 0, 0, "SEK"),
    ]
    assert (tjugo["billable_clicks"], tjugo["unpriced_clicks"], tjugo["amount_due"]) == (3, 1, 24)


@pytest.mark.slow
def test_flagged_follows_the_queue(workspace):
    november(workspace)
    add_entry(workspace, "allow", "address", "192.0.2.3", "Ours")
    add_entry(workspace, "deny", "address", "192.0.2.5", "Known")
    decide(workspace, "a", "ham")
    rows = table(workspace, "click-scores")
    assert len(rows) == 6
    assert [row["click_id"] for row in rows if row["flagged"] == "true"] == list("abf")


@pytest.mark.slow
def test_unscored_clicks_are_not_passed_off_as_scored(workspace, tmp_path):
    store(workspace, "clicks", clicks("10:00 192.0.2.1 a", day="2025-10-01"))
    with pytest.raises(BotsieveError, match="no scores yet"):
        table(workspace, "click-scores", None)
    november(workspace)
    said = export(workspace, "click-scores", tmp_path / "scores.csv")
    assert "Wrote 6 rows" in said
    assert "with no score yet are left out: 1." in said


def test_a_week_belongs_to_each_month_that_it_touches(workspace):
    mondays = [date(2025, 10, 20), date(2025, 10, 27), date(2025, 11, 24), date(2025, 12, 1)]
    weeks = pd.DataFrame({"user_id": "u", "period_start": mondays, "score": 0.5, "flagged": True})
    store(workspace, "user_scores", weeks)
    decide_user(workspace, "u", mondays[:2], "spam", "Grid")
    decide_user(workspace, "u", mondays[2:], "ham", "Courier")
    decide_user(workspace, "unscored", [date(2025, 11, 3)], "spam", "Tip")

    def listed(what, month):
        return [row["period_start"] for row in table(workspace, what, month)]

    assert listed("user-scores", NOVEMBER) == ["2025-10-27", "2025-11-24"]
    assert len(listed("user-scores", None)) == 4
    assert listed("crawlers", NOVEMBER) == ["2025-10-27", "2025-11-03"]


@pytest.mark.slow
def test_a_closed_month_keeps_its_features_when_late_clicks_come(workspace, tmp_path):
    def load(*times):
        lines = [f"{time},2025-11-03 10:00:0{time},192.0.2.1,a" for time in times]
        (tmp_path / "log.csv").write_text("\n".join(["click_id,time,ip,store_id", *lines]))
        import_clicks(workspace, [tmp_path / "log.csv"])

    empty_header = exported(workspace, "click-features", None).read_text().strip().split(",")
    load(1, 2)
    rows = table(workspace, "click-features")
    assert list(rows[0]) == empty_header
    assert {"click_id", *PAPER_FEATURES} <= rows[0].keys()
    assert [(row["click_id"], row["ip_clicks_10s"]) for row in rows] == [("1", "2"), ("2", "2")]
    close(workspace)
    load(3)
    assert table(workspace, "click-features") == rows
    assert [row["ip_clicks_10s"] for row in table(workspace, "click-features", None)] == ["3"] * 3


@pytest.mark.parametrize("what", TABLES)
def test_an_empty_workspace_gives_the_same_header_in_every_format(workspace, what):
    header = exported(workspace, what, None).read_text().strip().split(",")
    assert pq.read_schema(exported(workspace, what, None, ".parquet")).names == header
    assert sheets(exported(workspace, what, None, ".xlsx")) == {what: [header]}


def test_no_text_is_a_formula_in_csv_but_the_join_form_is_exact(awkward):
    rows = table(awkward, "spam")
    marked = [*AWKWARD[:2], "'=1+1", "'-aB3", "-12", "'@x", *AWKWARD[6:]]
    assert [row["click_id"] for row in rows] == marked
    assert rows[0]["reason"] == "'+cmd;'=A1"
    assert [row["click_id"] for row in table(awkward, "spam-ids")] == AWKWARD


def test_a_workbook_keeps_text_as_text_and_splits_long_lists(awkward, monkeypatch):
    monkeypatch.setattr(tables, "SHEET_ROWS", 4)
    file = exported(awkward, "spam", suffix=".xlsx")
    found = sheets(file)
    assert list(found) == ["spam 1", "spam 2"]
    rows = [dict(zip(sheet[0], row, strict=True)) for sheet in found.values() for row in sheet[1:]]
    assert [row["click_id"] for row in rows] == AWKWARD
    assert (rows[1]["time"], rows[1]["amount"]) == (datetime(2025, 11, 3, 10, 1), 0.125)
    with zipfile.ZipFile(file) as archive:
        assert b"<f>" not in archive.read("xl/worksheets/sheet1.xml")
        assert b"UTC" in archive.read("xl/styles.xml")


def test_parquet_keeps_types_and_the_zone(awkward):
    rows = pq.read_table(exported(awkward, "spam", suffix=".PARQUET")).to_pylist()
    assert [row["click_id"] for row in rows] == AWKWARD
    assert rows[0]["time"] == datetime(2025, 11, 3, 10, tzinfo=UTC)
    assert rows[0]["amount"] == Decimal("0.125")


@pytest.mark.slow
def test_a_failed_export_leaves_the_earlier_file_whole(workspace):
    november(workspace)
    file = exported(workspace, "spam", suffix=".xlsx")
    before = file.read_bytes()
    decide(workspace, "a", reason="x" * 40_000)
    with pytest.raises(BotsieveError, match="too long for an Excel cell"):
        exported(workspace, "spam", suffix=".xlsx")
    assert file.read_bytes() == before
    assert sorted(path.name for path in file.parent.iterdir()) == ["spam.xlsx", "workspace"]


@pytest.mark.slow
def test_simulated_exports_say_so(workspace):
    november(workspace)
    with workspace.write("test") as change:
        entry = {"table_name": "clicks", "imported_at": change.at, "imported_by": "test"}
        change.insert("imports", import_id=1, simulated=True, **entry)
    schema = pq.read_schema(exported(workspace, "spam", suffix=".parquet"))
    assert b"Simulated" in schema.metadata[b"botsieve"]
    assert list(sheets(exported(workspace, "click-features", suffix=".xlsx"))) == [
        "click-features (simulated)"
    ]
    assert "Simulated" in exported(workspace, "block-nginx", suffix=".conf").read_text()
    assert b"Simulated" in exported(workspace, "evidence", suffix=".html", store="20").read_bytes()


@pytest.mark.parametrize(
    ("what", "name", "options", "cause"),
    [
        ("ham", "a.csv", {}, "There is no export"),
        ("spam", "a.json", {}, "end it in .csv"),
        ("spam", "", {}, "is a folder"),
        ("spam", "a.csv", {"month": "11'"}, "is not a month"),
        ("spam", "a.csv", {"month": ""}, "is not a month"),
        ("spam", "a.csv", {"version": 1}, "Name the month"),
        ("spam", "a.csv", {"store": "20"}, "Only the evidence report"),
        ("evidence", "a.html", {"month": NOVEMBER}, "Name both"),
        ("evidence", "a.html", {"month": NOVEMBER, "store": "7"}, "has no store 7"),
    ],
)
def test_a_faulty_request_says_what_to_do(workspace, tmp_path, what, name, options, cause):
    with pytest.raises(BotsieveError, match=cause):
        export(workspace, what, tmp_path / name, **options)
