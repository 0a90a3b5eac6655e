import shutil
import zipfile
from datetime import datetime
from pathlib import Path

import pytest

from botsieve.errors import BotsieveError
from botsieve.settings import change_settings
from botsieve.upkeep import erasure
from botsieve.upkeep.backup import backup, restore
from botsieve.upkeep.erasure import apply_retention, erase
from botsieve.workspace import Workspace
from builders import clicks, store
from upkeep.shop import BOT, BOT_IP
from upkeep.traces import contents, traces


@pytest.fixture
def backups(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups"


@pytest.fixture
def small(workspace):
    store(workspace, "clicks", clicks("10:00 192.0.2.1 s1", "10:01 192.0.2.2 s1"))
    return workspace


def less_audit(workspace):
    return contents(workspace.path) | {"audit": []}


def test_a_backup_restores_whole_into_a_new_folder(shop, workspace, backups, botsieve):
    said = botsieve(shop, "backup", backups)
    assert said.startswith("Backed up 696 clicks, 221 requests and ")
    [file] = backups.iterdir()
    assert file.stat().st_mode & 0o077 == 0
    botsieve(workspace, "restore", file)
    assert less_audit(workspace) == less_audit(shop)
    assert contents(workspace.path)["audit"][:3] == contents(shop.path)["audit"][:3]


@pytest.mark.slow
def test_a_backup_is_of_one_moment_though_others_write(small, backups, tmp_path):
    def replace_everything(share, activity):
        if activity == "Writing the backup":
            part = small.stage("clicks", "2025-11", clicks("10:00 192.0.2.3 s1"))
            with small.write("test") as change:
                change.list_parts([part], replacing=change.parts("clicks"))

    before = less_audit(small)
    backup(small, backups / "b.zip", progress=replace_everything)
    restore(restored := Workspace(tmp_path / "new"), backups / "b.zip")
    assert less_audit(restored) == before != less_audit(small)


@pytest.mark.slow
def test_a_workspace_in_use_is_replaced_only_on_request_and_can_be_had_back(small, backups):
    backup(small, backups / "b.zip")
    store(small, "clicks", clicks("11:00 192.0.2.3 s1"))
    with pytest.raises(BotsieveError, match="--replace"):
        restore(small, backups / "b.zip")
    said = restore(small, backups / "b.zip", replace=True)
    assert small.read().value("SELECT count(*) FROM clicks") == 2
    restore(small, Path(said.rpartition("kept in ")[2].removesuffix(".")), replace=True)
    assert small.read().value("SELECT count(*) FROM clicks") == 3


@pytest.mark.slow
def test_an_erasure_is_applied_again_even_over_a_damaged_catalogue(shop, backups):
    backup(shop, backups / "b.zip")
    erase(shop, ips=[BOT_IP], user_ids=[BOT])
    erased = less_audit(shop)
    (shop.path / "catalogue.duckdb").write_bytes(b"damaged" * 4000)
    with pytest.raises(BotsieveError, match="restore a backup"):
        backup(shop, backups / "b.zip")
    assert "Applied 1 later erasure again" in restore(shop, backups / "b.zip", replace=True)
    assert traces(shop.path, BOT_IP, "3405803783", "zq-trawler", "zq-trawler%40") == []
    assert less_audit(shop) == erased


@pytest.mark.parametrize("lost", [False, True])
@pytest.mark.slow
def test_a_new_folder_learns_of_erasures_from_the_old_or_from_newer_backups(
    small, backups, tmp_path, lost
):
    with small.write("test") as change:
        change.summary = "Asked about 2001:DB8:0::7, who has no clicks."
    backup(small, backups / "older.zip")
    erase(small, ips=["192.0.2.1", "2001:db8::7"])
    if lost:
        backup(small, backups / "newer.zip")
        shutil.rmtree(small.path)
    restore(restored := Workspace(tmp_path / "new"), backups / "older.zip")
    assert traces(restored.path, "192.0.2.1", "2001:db8") == []
    assert traces(restored.path, "192.0.2.2") != []


@pytest.mark.slow
def test_retention_is_applied_again_but_never_that_of_another_workspace(
    small, backups, tmp_path, monkeypatch
):
    monkeypatch.setenv("BOTSIEVE_KEY_FILE", str(tmp_path / "shared-key"))
    monkeypatch.setattr(erasure, "now", lambda: datetime(2100, 1, 1))
    other = Workspace(shutil.copytree(small.path, tmp_path / "other"))
    backup(other, backups / "other.zip")
    backup(small, backups / "older.zip")
    change_settings(small, "privacy", {"keep_months": 1})
    apply_retention(small)
    backup(small, backups / "newer.zip")
    restore(small, backups / "older.zip", replace=True)
    restore(other, backups / "other.zip", replace=True)
    assert traces(small.path, "192.0.2.1") == []
    assert other.read().value("SELECT min(ip) FROM clicks") == "192.0.2.1"


@pytest.mark.slow
def test_a_folder_stands_for_its_backup_only_while_it_has_one(small, tmp_path):
    backup(small, tmp_path / "nightly")
    (own := tmp_path / "project" / "data").mkdir(parents=True)
    (own / "notes.txt").write_text("Not Botsieve's")
    restore(restored := Workspace(own.parent), tmp_path / "nightly")
    assert restored.read().count("clicks") == 2
    assert len(list(restored.path.glob("safety-copies/*/data/notes.txt"))) == 1
    backup(small, tmp_path / "nightly" / "later.zip")
    with pytest.raises(BotsieveError, match=r"holds 2 backups\. Name one"):
        restore(restored, tmp_path / "nightly", replace=True)


def cut(file):
    file.write_bytes(file.read_bytes()[:-100])


def flipped(file):
    file.write_bytes(file.read_bytes().replace(b"PAR1", b"PAR2"))


def without_rows(file):
    with zipfile.ZipFile(file) as whole:
        kept = {name: whole.read(name) for name in whole.namelist() if "clicks" not in name}
    with zipfile.ZipFile(file, "w") as rest:
        for name, content in kept.items():
            rest.writestr(name, content)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (cut, "not a whole Botsieve backup"),
        (flipped, "Bad CRC"),
        (without_rows, "data/clicks.* is missing"),
        (Path.unlink, "There is no file"),
    ],
)
def test_a_damaged_backup_changes_nothing(small, backups, damage, message):
    backup(small, backups / "b.zip")
    damage(backups / "b.zip")
    before = contents(small.path), set(small.path.iterdir())
    with pytest.raises(BotsieveError, match=message):
        restore(small, backups / "b.zip", replace=True)
    assert (contents(small.path), set(small.path.iterdir())) == before


def test_a_backup_goes_neither_into_the_workspace_nor_over_another_file(small, backups):
    (backups / "thesis.zip").write_text("Years of work")
    for output, message in ((small.path, "outside"), (backups / "thesis.zip", "not a backup")):
        with pytest.raises(BotsieveError, match=message):
            backup(small, output)
    assert (backups / "thesis.zip").read_text() == "Years of work"
