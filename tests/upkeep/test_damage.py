import os
import shutil
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from billing.bills import exported
from botsieve.cli import app
from botsieve.errors import BotsieveError
from botsieve.ingest.load import import_clicks
from botsieve.models.registry import load_model, starter_card, store_model
from botsieve.scoring import score_month
from botsieve.upkeep.backup import backup, restore
from botsieve.upkeep.damage import restore_damaged, verify, write_off
from botsieve.upkeep.erasure import erase
from botsieve.workspace import Workspace
from botsieve.workspace.access.people import people, set_role
from botsieve.workspace.storage.checksums import Damaged
from botsieve.workspace.storage.swap import outdate_snapshots, remove
from builders import clicks, store
from upkeep.released import FOLDER
from upkeep.shop import BOT_IP, NOVEMBER, OCTOBER, click_log, saved
from upkeep.traces import traces


def cut(file):
    file.write_bytes(file.read_bytes()[:-100])


def zeroed(file):
    content = file.read_bytes()
    third = len(content) // 3
    file.write_bytes(content[:4] + bytes(third) + content[4 + third :])


def rotted(file):
    """As a failing disk does it, which leaves the file's time alone."""
    zeroed(file)
    os.utime(file, (1, 1))


def part_of(workspace, table="clicks", month=NOVEMBER):
    return next(part.path for part in workspace.read().parts(table) if part.month == month)


@pytest.fixture
def small(workspace):
    store(workspace, "clicks", clicks("10:00 192.0.2.1 s1", "10:01 192.0.2.2 s1"))
    return workspace


@pytest.mark.parametrize("damage", [cut, zeroed, rotted, Path.unlink])
def test_damage_is_named_and_never_backed_up(small, damage, tmp_path):
    assert verify(small).startswith("The workspace is whole: the catalogue and 1 file")
    damage(small.path / (path := part_of(small)))
    result = CliRunner().invoke(app, ["--workspace", str(small.path), "verify"])
    assert (result.exit_code, result.stdout.split()[0]) == (1, path)
    with pytest.raises(Damaged, match=path):
        backup(small, tmp_path / "b.zip")
    assert not (tmp_path / "b.zip").exists()
    for _ in "the snapshot from before", "a new one":
        with pytest.raises(Damaged, match=f"{path}.*--damaged-only"):
            small.read().frame("FROM clicks")
        outdate_snapshots(small.path)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["models/m1/model.ubj", "key", "key-id", "erasures.json"])
def test_models_the_key_and_the_record_of_erasures_are_checked_too(small, name, tmp_path):
    starter = load_model(small, starter_card("users").model_id)
    own = {"model_id": "m1", "starter": False, "typical": {"action_share:/from/192.0.2.1": 0.5}}
    store_model(small, type(starter)(starter.card.model_copy(update=own), starter.predictor))
    erase(small, ips=["192.0.2.1"])  # which rewrites the model's card
    backup(small, tmp_path / "b.zip")
    zeroed(small.path / name)
    with pytest.raises(Damaged, match=f"damaged: {name} "):
        backup(small, tmp_path / "later.zip")
    restore(small, tmp_path / "b.zip", replace=True)
    verify(small)


@pytest.mark.slow
@pytest.mark.parametrize("damage", [cut, zeroed])
@pytest.mark.parametrize("number", [1, 2])
def test_a_backup_of_damaged_files_is_not_restored(small, damage, number, tmp_path):
    """An earlier release packed them as they were, so the ZIP file itself is sound."""
    shutil.unpack_archive(FOLDER / f"format-{number}.zip", folder := tmp_path / "unpacked")
    damage(file := next(folder.glob("data/closed_clicks/*/*")))
    archive = Path(shutil.make_archive(str(tmp_path / "b"), "zip", folder))
    for attempt in lambda: verify(small, archive), lambda: restore(small, archive, replace=True):
        with pytest.raises(BotsieveError, match=f"not a whole Botsieve backup.*{file.name}"):
            attempt()
    assert small.read().count("clicks") == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "lost", ["data/clicks/*/*", "data", "revision", "catalogue.duckdb", "locks", "key", "key-id"]
)
def test_a_restore_works_whatever_is_lost(small, lost, botsieve, tmp_path):
    set_role(small, "left@example.com", "admin")
    backup(small, tmp_path / "b.zip")
    set_role(small, "left@example.com", None)
    erase(small, ips=["192.0.2.1"])
    remove(next(small.path.glob(lost)))
    said = botsieve(small, "restore", tmp_path / "b.zip", "--replace")
    assert small.read().value("SELECT count(*) FROM clicks") == 2
    assert traces(small.path, "192.0.2.1") == []
    assert bool(people(small.read())) == ("check them" in said) == (lost == "catalogue.duckdb")
    assert "is whole" in botsieve(small, "verify")


def test_a_lost_revision_costs_nothing(small):
    (small.path / "revision").unlink()
    assert small.read().count("clicks") == 2


@pytest.mark.slow
def test_a_backup_without_the_key_says_so_and_does_not_take_it_away(small, tmp_path):
    erase(small, ips=["192.0.2.1"])
    (small.path / "key").rename(tmp_path / "key")
    assert "The key is not at" in backup(small, tmp_path / "b.zip")
    (tmp_path / "key").rename(small.path / "key")
    restore(small, tmp_path / "b.zip", replace=True)
    assert erase(small, ips=["192.0.2.2"]).rows["clicks"] == 1


@pytest.mark.slow
def test_damaged_files_are_put_back_and_later_work_is_kept(shop, botsieve, tmp_path):
    bill = exported(shop, "stores", NOVEMBER).read_bytes()
    backup(shop, tmp_path / "b.zip")
    assert "is whole" in botsieve(shop, "verify", tmp_path / "b.zip")
    set_role(shop, "later@example.com", "admin")
    closed, october = part_of(shop, "closed_clicks"), part_of(shop, month=OCTOBER)
    (shop.path / closed).unlink()
    zeroed(shop.path / october)
    said = botsieve(shop, "restore", tmp_path / "b.zip", "--damaged-only")
    assert said == "Put back 2 damaged files from b.zip.\n"
    assert exported(shop, "stores", NOVEMBER).read_bytes() == bill
    assert people(shop.read()) == {"later@example.com": "admin"}

    erase(shop, ips=[BOT_IP])
    (shop.path / part_of(shop)).unlink()
    with pytest.raises(BotsieveError, match="no sound copy of the rest: data/clicks"):
        restore_damaged(shop, tmp_path / "b.zip")
    assert traces(shop.path, BOT_IP) == []


@pytest.mark.slow
def test_with_no_backup_lost_logs_are_written_off_but_bills_are_not(shop, botsieve, tmp_path):
    (shop.path / part_of(shop, month=OCTOBER)).unlink()
    assert "348 rows of clicks in 2025-10" in botsieve(shop, "verify", "--write-off")
    import_clicks(shop, [saved(click_log(OCTOBER), tmp_path / "again.csv")])
    score_month(shop)
    assert shop.read().count("clicks") == shop.read().count("click_scores") == 696

    (shop.path / part_of(shop, "closed_clicks")).unlink()
    with pytest.raises(BotsieveError, match="only a backup can bring back"):
        write_off(shop)


def test_a_file_that_an_erasure_took_is_not_called_damage(small):
    before = small.read()
    erase(small, ips=["192.0.2.1"])
    with pytest.raises(BotsieveError, match="while they were being read"):
        before.frame("FROM clicks")


@pytest.mark.slow
def test_a_damaged_workspace_of_format_1_is_not_upgraded(tmp_path):
    with zipfile.ZipFile(FOLDER / "format-1.zip") as archive:
        archive.extractall(tmp_path / "old")
    cut(file := next(tmp_path.glob("old/data/clicks/*/*")))
    with pytest.raises(Damaged, match=file.name):
        Workspace(tmp_path / "old").read()
    restore(old := Workspace(tmp_path / "old"), FOLDER / "format-1.zip", replace=True)
    assert old.read().count("clicks") == 696
