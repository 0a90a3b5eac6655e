import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from billing.bills import NOVEMBER, decide, exported, november
from botsieve.cli import app
from botsieve.exports.registry import EXPORTS
from botsieve.review.closed_months import is_closed


@pytest.mark.slow
def test_rates_close_export_and_reopen(botsieve, workspace, tmp_path):
    november(workspace)
    decide(workspace, "a")
    (tmp_path / "rates.csv").write_text("store_id,rate\n20,32\n")
    assert "Imported 1 rate " in botsieve(workspace, "rates", tmp_path / "rates.csv")
    shown = botsieve(workspace, "checklist", "--month", NOVEMBER)
    assert "WARNING Logs" in shown
    assert "2 undecided clicks (8.20 SEK) will be billed." in shown
    assert "56.20 SEK is due" in botsieve(workspace, "close", "--month", NOVEMBER, "--yes")
    botsieve(workspace, "reopen", "--month", NOVEMBER, "--reason", "Wrong rates")
    decide(workspace, "b")
    spam = ("export", "spam", "--month", NOVEMBER, "--output", tmp_path / "new" / "spam.csv")
    assert "Wrote 2 rows" in botsieve(workspace, *spam)
    assert "Wrote 1 row " in botsieve(workspace, *spam, "--version", 1)


@pytest.mark.slow
def test_closing_asks_first(workspace):
    november(workspace)
    for answer, closed in (("", False), ("n\n", False), ("y\n", True)):
        command = ["--workspace", str(workspace.path), "close", "--month", NOVEMBER]
        assert (CliRunner().invoke(app, command, input=answer).exit_code == 0) == closed
        assert is_closed(workspace.read(), NOVEMBER) == closed


def test_every_export_and_column_is_documented(botsieve, workspace):
    manual = (Path(__file__).parents[2] / "docs/billing.md").read_text(encoding="utf-8")
    help_text = re.sub(r"(?<=-)\n\s+", "", botsieve(workspace, "export", "--help"))
    for what, offer in EXPORTS.items():
        assert what in help_text
        assert f"`{what}`" in manual
        if ".csv" in offer.suffixes and what not in ("click-features", "clicks"):
            section = manual.split(f"### `{what}`\n")[1].split("\n#")[0]
            columns = exported(workspace, what, None).read_text().strip().split(",")
            assert [column for column in columns if f"`{column}`" not in section] == []


@pytest.mark.slow
def test_a_list_entry_is_previewed_billed_and_taken_back(botsieve, workspace):
    november(workspace)
    slip = ("lists", "add", "deny", "--range", "192.0.2.0/8", "--note", "Bots", "--standing")
    assert "by -24.30 SEK" in botsieve(workspace, *slip, "--preview")
    assert "Confirmed 5 clicks" in botsieve(workspace, *slip)
    allow = ("lists", "add", "allow", "--ip", "192.0.2.1", "--note", "Ours")
    assert "still credited: 2 clicks" in botsieve(workspace, *allow)
    assert "Cleared 2 clicks" in botsieve(workspace, *allow, "--bill")
    assert "still credited: 3 clicks" in botsieve(workspace, "lists", "remove", 1, "--preview")
    assert "by +24.00 SEK" in botsieve(workspace, "lists", "remove", 1, "--take-back")
