import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from botsieve.errors import BotsieveError
from botsieve.workspace import Workspace
from builders import clicks, store


def test_staged_rows_count_only_once_they_are_listed(workspace):
    part = workspace.stage("clicks", "2025-11", clicks("10:00 a s1", "10:05 b s2"))
    assert workspace.read().value("SELECT count(*) FROM clicks") == 0
    with workspace.write("import") as change:
        change.list_parts([part])
    assert workspace.read().rows("SELECT ip, price FROM clicks") == [("a", None), ("b", None)]


def test_a_failed_write_leaves_nothing(workspace):
    part = workspace.stage("clicks", "2025-11", clicks("10:00 a s1"))
    with pytest.raises(ZeroDivisionError), workspace.write("import") as change:
        change.list_parts([part])
        raise ZeroDivisionError
    assert workspace.read().count("clicks") == 0
    assert workspace.read().rows("FROM audit") == []


def test_a_snapshot_outlives_the_replacement_of_its_files(workspace):
    store(workspace, "clicks", clicks("10:00 a s1"))
    before = workspace.read()
    newer = workspace.stage("clicks", "2025-11", clicks("10:00 b s1"))
    with workspace.write("import") as change:
        change.list_parts([newer], replacing=before.parts("clicks"))
    assert before.value("SELECT ip FROM clicks") == "a"
    assert workspace.read().value("SELECT ip FROM clicks") == "b"


def test_only_old_unlisted_files_are_swept(workspace):
    store(workspace, "clicks", clicks("10:00 a s1"))
    [listed] = workspace.read().parts("clicks")
    old, fresh = (workspace.stage("clicks", "2025-11", clicks("10:00 a s1")) for _ in range(2))
    for part in listed, old:
        os.utime(workspace.path / part.path, (time.time() - 2 * 86400,) * 2)
    with workspace.write("import") as change:
        change.list_parts([])
    kept = [(workspace.path / part.path).exists() for part in (listed, old, fresh)]
    assert kept == [True, False, True]


@pytest.mark.slow
def test_every_write_of_eight_people_at_once_is_in_the_audit_trail(workspace):
    def work(name):
        for _ in range(3):
            with Workspace(workspace.path, name).write("decide") as change:
                change.summary = name

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, "abcdefgh"))
    entries = workspace.read().frame("FROM audit WHERE actor = summary ORDER BY entry_id")
    assert entries["entry_id"].tolist() == list(range(1, 25))


def test_months_and_hours_are_reckoned_in_the_workspace_zone(workspace):
    store(workspace, "clicks", clicks("22:59 a s1", "23:00 b s1", day="2025-10-31"))
    snapshot = workspace.read()
    assert snapshot.rows("SELECT month_of(time), hour(local(time)) FROM clicks") == [
        ("2025-10", 23),
        ("2025-11", 0),
    ]
    november = snapshot.period("2025-11").bounds
    assert snapshot.rows(
        "SELECT ip FROM clicks WHERE time >= $start AND time < $end", **november
    ) == [("b",)]


def test_a_folder_name_with_a_quote_works(tmp_path):
    workspace = Workspace(tmp_path / "O'Brien på jobbet")
    store(workspace, "clicks", clicks("10:00 a s1"))
    assert workspace.read().value("SELECT count(*) FROM clicks") == 1


def test_a_newer_format_is_refused(workspace):
    with workspace.write("test") as change:
        change.execute("UPDATE format SET version = 99")
    with pytest.raises(BotsieveError, match=r"format 99.*Upgrade"):
        workspace.read()
