"""The calls for notebooks and scripts, and the notebook in the docs."""

import json
import re
from decimal import Decimal
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import botsieve as library
from billing.bills import NOVEMBER, close, decide, november
from botsieve import BotsieveError
from botsieve.api.server import create_api
from review.flagging import scored, tally, visits

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.slow
def test_the_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in json.loads((DOCS / "notebook.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["workspace"].read().simulated
    assert names["bills"]["credit"].sum() == names["queue"]["amount"][0] > 0


@pytest.mark.slow
def test_each_documented_view_has_its_columns_and_the_ledger_is_the_bill(workspace, botsieve):
    rows = re.findall(
        r"^\| (`\w+`.*?) \| .*? \| (.*) \|$", (DOCS / "notebooks.md").read_text(), re.M
    )
    assert len(rows) == 8
    for views, columns in rows:
        named = re.findall(r"`(\w+)`", columns) if columns.startswith("`") else []
        for view in re.findall(r"`(\w+)`", views):
            assert set(named) <= set(library.sql(workspace, f"FROM {view}"))
    november(workspace)
    decide(workspace, "a")
    close(workspace)
    decide(workspace, "b")
    due = "SELECT sum(amount) FROM ledger WHERE status = $status"
    assert library.sql(workspace, due, status="billable").iloc[0, 0] == Decimal("24.2")
    stores = library.export_frame(workspace, "stores")
    assert library.sql(workspace, "FROM statements ORDER BY ALL").equals(stores)
    assert list(stores["amount_due"]) == [Decimal("0.2"), 24, Decimal("-0.2")]
    said = botsieve(workspace, "sql", "SELECT click_id FROM queue WHERE status = 'open'")
    assert said == 'click_id\n"d"\n'
    assert "00:00:00" in botsieve(workspace, "sql", "SELECT *, [ip], time - time FROM clicks")


@pytest.mark.parametrize(
    "query",
    ["DELETE FROM audit", "SELECT 1; DROP VIEW clicks", "COPY clicks TO 'x'", "FROM no", ""],
)
def test_sql_takes_one_query_and_changes_nothing(workspace, query):
    with pytest.raises(BotsieveError, match=r"read-only|query failed"):
        library.sql(workspace, query)
    assert library.sql(workspace, "FROM clicks").empty


@pytest.mark.slow
def test_a_script_decides_whole_cases_until_a_strict_closing_goes_through(workspace, botsieve):
    scored(workspace, visits(5), visits(4, "198.51.100.7"))
    month = ["--month", NOVEMBER]
    first, second = json.loads(botsieve(workspace, "cases", *month, "--json"))
    assert (first["case_id"], first["open_amount"]) == ("address:192.0.2.1", "10.000000")
    decide(workspace, library.queued_clicks(workspace, NOVEMBER)["click_id"][:1], "ham")
    for _ in range(2):
        botsieve(workspace, "decide", "spam", *month, "--case", first["case_id"], "--reason", "Bot")
    with pytest.raises(BotsieveError, match="4 undecided clicks"):
        botsieve(workspace, "close", *month, "--yes", "--strict")

    api = TestClient(create_api(lambda: workspace, None))
    listed = api.get("/cases", params={"month": NOVEMBER}).json()["items"]
    assert [case["status"] for case in listed] == ["confirmed", "open"] and listed[1] == second
    ruling = {"month": NOVEMBER, "case_id": second["case_id"], "verdict": "ham", "reason": "Ours"}
    assert api.post("/decisions/cases", json=ruling).json()["decided"] == 4
    assert api.post("/decisions/cases", json=ruling | {"case_id": "x"}).status_code == 404
    assert tally(workspace) == {"confirmed": 4, "cleared": 5}
    assert "Closed 2025-11" in library.close_month(workspace, NOVEMBER, strict=True)


def test_a_suspects_trail_and_a_filters_clicks_come_as_frames(built_small):
    suspect = library.user_queue(built_small, NOVEMBER).iloc[0]
    requests = library.trail(built_small, suspect["user_id"], suspect["week"])
    assert len(requests) == suspect["requests"] and requests["time"].is_monotonic_increasing
    flagged = library.find_clicks(built_small, "flagged = true", NOVEMBER)
    assert list(flagged["click_id"]) == list(
        library.queued_clicks(built_small, NOVEMBER)["click_id"]
    )
    assert "referrer" in flagged
