import csv

import pandas as pd
import pytest

from botsieve.errors import BotsieveError

LOG = "When;Visitor;Store\n03/04/2025 10:00;192.0.2.7;Söder\n=1+1;192.0.2.8;\x1b[2J\n"
OPTIONS = ["--map", "time=When", "--map", "ip=Visitor", "--day-order", "day-first", "--zone", "UTC"]


@pytest.fixture
def imported(botsieve, workspace, tmp_path):
    (tmp_path / "log.csv").write_text(LOG, encoding="utf-8")
    return botsieve(workspace, "import", "clicks", tmp_path / "log.csv", *OPTIONS)


def test_an_import_is_reported_listed_and_taken_back(botsieve, workspace, imported):
    assert "2 rows read = 1 loaded + 0 duplicates + 1 rejected + 0 skipped" in imported
    assert "From 2025-04-03 10:00 to 2025-04-03 10:00 UTC." in imported
    assert "log.csv, line 3: The time cannot be read: =1+1" in imported
    assert r"192.0.2.8, \x1b[2J" in botsieve(workspace, "import", "rejected", 1)

    botsieve(workspace, "import", "take-back", 1)
    assert botsieve(workspace, "import", "list").endswith("log.csv  (taken back)\n")
    assert workspace.read().count("clicks") == 0


def test_rejected_rows_are_saved_as_text_in_each_format(botsieve, workspace, imported, tmp_path):
    for suffix in (".csv", ".xlsx", ".parquet"):
        botsieve(workspace, "import", "rejected", 1, "--output", tmp_path / f"bad{suffix}")
    with (tmp_path / "bad.csv").open(encoding="utf-8-sig") as file:
        [row] = csv.DictReader(file)
    assert (row["line"], row["text"][:5]) == ("3", "'=1+1")
    for frame in (
        pd.read_excel(tmp_path / "bad.xlsx", engine="calamine"),
        pd.read_parquet(tmp_path / "bad.parquet"),
    ):
        assert (frame["line"][0], frame["text"][0][:15]) == (3, "=1+1, 192.0.2.8")
    with pytest.raises(BotsieveError, match=r"end it in \.csv"):
        botsieve(workspace, "import", "rejected", 1, "--output", tmp_path / "bad.txt")


def test_requests_go_into_their_own_table(botsieve, workspace, tmp_path):
    (tmp_path / "app.csv").write_text("utc_time,user_id,lat,lon\n2025-11-03 10:00,u1,59.3,18.1\n")
    botsieve(workspace, "import", "requests", tmp_path / "app.csv")
    assert (workspace.read().count("requests"), workspace.read().count("clicks")) == (1, 0)
    with pytest.raises(BotsieveError, match="--map takes FIELD=COLUMN"):
        botsieve(workspace, "import", "requests", tmp_path / "app.csv", "--map", "time")


@pytest.mark.slow
def test_a_column_is_kept_and_unmatched_orders_are_listed(workspace, botsieve, tmp_path):
    clicks, orders = tmp_path / "clicks.csv", tmp_path / "orders.csv"
    clicks.write_text("click_id,time,ip,ja4\nc1,2025-11-03 10:00:01,192.0.2.1,t13d\n")
    orders.write_text("order_id,time,click_id\n1,2025-11-03 11:00,c1\n2,2025-11-03 11:00,c2\n")
    assert "again with --keep COLUMN" in botsieve(workspace, "import", "clicks", clicks)
    assert "Columns kept: ja4" in botsieve(workspace, "import", "clicks", clicks, "--keep", "ja4")
    assert "not used: ja4" in botsieve(workspace, "import", "clicks", clicks, "--keep", "")

    said = botsieve(workspace, "import", "orders", orders)
    assert "1 by click id and 0 by user. 1 unmatched." in said
    assert "botsieve import unmatched 4" in said
    assert "2, 2025-11-03 10:00:00 UTC: No click has" in botsieve(workspace, "import", "unmatched")
    botsieve(workspace, "import", "unmatched", 4, "--output", tmp_path / "lost.csv")
    assert '"c2"' in (tmp_path / "lost.csv").read_text()
