import ipaddress
import shutil
from decimal import Decimal

import pandas as pd
import pytest

from botsieve import ImportOptions, import_clicks, read_files
from botsieve.ingest.history import find_import, take_back
from botsieve.settings import change_settings


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "logs").mkdir()
    for day in (1, 2, 3):
        write(folder, day)
    return folder


def write(folder, day, rows=2):
    (folder / f"{day}.csv").write_text("time,ip\n" + f"2025-11-0{day} 10:00:05,192.0.2.1\n" * rows)


def spared(report):
    return next((remark[-8:-1] for remark in report.remarks if "not read again" in remark), None)


def test_files_that_were_read_before_are_not_read_again(workspace, folder):
    import_clicks(workspace, folder)
    write(folder, 3, rows=3)
    write(folder, 4)
    report = import_clicks(workspace, folder)
    assert (report.read, report.loaded, report.duplicates, spared(report)) == (9, 3, 6, "2 files")
    assert [file.name for file in report.files] == ["1.csv", "2.csv", "3.csv", "4.csv"]
    assert find_import(workspace.read(), 2).report.file_names == "3.csv, 4.csv"
    moved = import_clicks(workspace, shutil.copytree(folder, folder.with_name("moved")))
    assert (moved.duplicates, spared(moved)) == (9, "3 files")


@pytest.mark.slow
def test_they_are_once_rows_may_be_missing_or_would_be_read_otherwise(workspace, folder):
    import_clicks(workspace, folder / "1.csv", ImportOptions(zone="Europe/Stockholm"))
    import_clicks(workspace, folder)
    take_back(workspace, 1)
    assert import_clicks(workspace, folder).loaded == 2
    assert not spared(import_clicks(workspace, folder, ImportOptions(from_start=True)))
    change_settings(workspace, "import", {"secret_parameters": ["code"]})
    assert not spared(import_clicks(workspace, folder))


def test_a_frame_is_read_as_its_file_is(workspace, tmp_path):
    frame = pd.DataFrame(
        {
            "ip": [ipaddress.ip_address("192.0.2.1"), "192.0.2.2", 3221225987],
            "store_id": [7.0, None, 8.0],
            "product": pd.Categorical(["å", None, "b"]),
            "cpc": [Decimal("1.234"), pd.NA, Decimal("2.5")],
        },
        pd.date_range("2025-11-03 10:00:05", periods=3, freq="h", tz="Asia/Tokyo", name="time"),
    )
    frame.astype({"store_id": "Int64"}).to_csv(file := tmp_path / "clicks.csv")
    assert read_files(workspace, "clicks", frame).rows == read_files(workspace, "clicks", file).rows
    assert import_clicks(workspace, frame).loaded == import_clicks(workspace, file).duplicates == 3
