import pytest

from botsieve.errors import BotsieveError
from botsieve.models.registry import find_card, starter_card
from botsieve.upkeep.backup import backup, restore
from botsieve.workspace import Workspace
from botsieve.workspace.storage import migrations
from botsieve.workspace.storage.swap import outdate_snapshots
from builders import clicks, store

CARD = "models/m1/card.json"
RELEASED, NOW = migrations.STEPS, migrations.present_format()


def add_column(database, swap):
    database.execute("ALTER TABLE audit ADD COLUMN weight INTEGER DEFAULT 2")
    swap.replacement(swap.root / CARD).write_text("format 2")


def use_column(database, swap):
    database.execute("UPDATE audit SET weight = weight + 1")


def fail(database, swap):
    raise ZeroDivisionError


@pytest.fixture
def release(workspace, monkeypatch):
    """Gives the workspace a click and a model's file, and installs a release with these steps."""
    store(workspace, "clicks", clicks("10:00 192.0.2.1 s1"))
    (workspace.path / CARD).parent.mkdir(parents=True)
    (workspace.path / CARD).write_text("format 1")

    def install(*steps):
        monkeypatch.setattr(migrations, "STEPS", [*RELEASED, *steps])
        outdate_snapshots(workspace.path)

    return install


def test_the_steps_run_once_and_in_order_and_the_old_workspace_is_kept(workspace, release):
    release(add_column, use_column)
    with workspace.write("test"):
        pass
    assert workspace.read().rows("SELECT action, weight FROM audit") == [
        ("test", 3),
        ("upgrade", 2),
        ("test", 2),
    ]
    assert workspace.read().rows("SELECT version, ip FROM format, clicks") == [
        (NOW + 2, "192.0.2.1")
    ]
    assert (workspace.path / CARD).read_text() == "format 2"

    release()
    with pytest.raises(BotsieveError, match=rf"has format {NOW + 2}.*up to {NOW}\. Upgrade"):
        workspace.read()
    [copy] = workspace.path.glob(f"safety-copies/*-before-format-{NOW + 2}")
    restore(workspace, copy, replace=True)
    assert workspace.read().rows("SELECT version, ip FROM format, clicks") == [(NOW, "192.0.2.1")]
    assert (workspace.path / CARD).read_text() == "format 1"


def test_a_step_that_fails_changes_nothing(workspace, release):
    release(add_column, fail)
    with pytest.raises(ZeroDivisionError):
        workspace.read()
    release()
    assert workspace.read().rows("SELECT version, action FROM format, audit") == [(NOW, "test")]
    assert (workspace.path / CARD).read_text() == "format 1"


@pytest.mark.slow
def test_an_older_backup_is_migrated_and_a_newer_one_refused(workspace, release, tmp_path):
    backup(workspace, tmp_path / "older.zip")
    release(add_column)
    backup(workspace, tmp_path / "newer.zip")
    restore(restored := Workspace(tmp_path / "restored"), tmp_path / "older.zip")
    assert restored.read().rows("SELECT version, ip FROM format, clicks") == [
        (NOW + 1, "192.0.2.1")
    ]
    release()
    with pytest.raises(BotsieveError, match=rf"has format {NOW + 1}.*Upgrade"):
        restore(Workspace(tmp_path / "elsewhere"), tmp_path / "newer.zip")


def test_a_model_of_a_newer_format_is_refused(workspace):
    card = starter_card("clicks").model_copy(update={"model_id": "m1", "format_version": 99})
    with workspace.write("test") as change:
        change.insert("models", model_id="m1", subject="clicks", card=card.model_dump_json())
    with pytest.raises(BotsieveError, match=r"m1 has format 99.*Upgrade"):
        find_card(workspace, "m1")


def test_a_lost_catalogue_is_not_taken_for_a_new_workspace(workspace, release):
    (workspace.path / "catalogue.duckdb").unlink()
    with pytest.raises(BotsieveError, match="Restore a backup"):
        Workspace(workspace.path).read()
    with pytest.raises(BotsieveError, match="Restore a backup"), workspace.write("test"):
        pass
