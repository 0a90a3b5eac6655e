import ast
import time
from pathlib import Path

import pytest

from botsieve.errors import BotsieveError
from botsieve.ingest.load import import_clicks
from botsieve.ingest.sources.server_paths import server_files
from botsieve.models.training import train
from botsieve.review.decisions import decide_clicks
from botsieve.settings import change_settings
from botsieve.upkeep.backup import backup, restore
from botsieve.workspace import Workspace
from botsieve.workspace.access.people import people, role_of, set_role
from botsieve.workspace.access.roles import ACTIONS, NotAllowed
from botsieve.workspace.access.tokens import create_token, find_token, revoke_token, tokens
from botsieve.workspace.jobs import read_job, recent_jobs, start_job
from builders import clicks, store
from workspace.chores import overreach

ROOT = Path(__file__).parents[3]


def as_role(workspace, role):
    return Workspace(workspace.path, f"{role}@example.com", role)


def source_nodes():
    for folder in "core", "pages":
        for file in (ROOT / folder).rglob("*.py"):
            yield from ast.walk(ast.parse(file.read_text(encoding="utf-8")))


def test_every_action_in_the_source_has_its_role():
    written, constants, by_constant = set(), {}, set()
    for node in source_nodes():
        match node:
            case ast.Assign([ast.Name(name)], ast.Constant(str(text))):
                constants[name] = text
            case ast.withitem(ast.Call(ast.Attribute(attr="write"), [ast.Name(name)])):
                by_constant.add(name)
            case ast.withitem(ast.Call(ast.Attribute(attr="write"), [action])):
                parts = action.values if isinstance(action, ast.JoinedStr) else [action]
                for table in "clicks", "requests":
                    written.add(
                        "".join(p.value if isinstance(p, ast.Constant) else table for p in parts)
                    )
            case ast.Call(ast.Attribute(attr="require" | "may"), [ast.Constant(str(action))]):
                written.add(action)
    written |= {constants[name] for name in by_constant}
    assert {"decide", "import requests"} <= written
    assert written - set(ACTIONS) == set(), "class these in workspace/roles.py"


@pytest.mark.parametrize(
    ("role", "allowed"),
    [
        ("viewer", []),
        ("analyst", ["decide", "close month"]),
        ("admin", ["decide", "close month", "train", "something unclassed"]),
    ],
)
def test_a_write_takes_its_role(workspace, role, allowed):
    for action in "decide", "close month", "train", "something unclassed":
        try:
            with as_role(workspace, role).write(action):
                pass
        except NotAllowed as refusal:
            assert f"{role}@example.com has the {role} role" in str(refusal)
    assert [action for (action,) in workspace.read().rows("SELECT action FROM audit")] == allowed


def test_the_library_refuses_a_viewer(workspace, tmp_path):
    store(workspace, "clicks", seen := clicks("10:00 192.0.2.1 s1"))
    (file := tmp_path / "clicks.csv").write_text("time,ip\n2025-11-04 10:00,192.0.2.1\n")
    viewer, before = as_role(workspace, "viewer"), workspace.read().revision
    for attempt in (
        lambda: decide_clicks(viewer, seen[["click_id", "time"]], "spam", "A bot"),
        lambda: import_clicks(viewer, [file]),
        lambda: change_settings(viewer, "site", {"home_country": "NO"}),
        lambda: set_role(viewer, "friend@example.com", "admin"),
        lambda: create_token(viewer, "mine", "admin"),
    ):
        with pytest.raises(NotAllowed):
            attempt()
    assert workspace.read().revision == before


def test_a_job_is_refused_before_it_starts(workspace):
    with pytest.raises(NotAllowed, match="takes the admin role"):
        start_job(as_role(workspace, "analyst"), "Training", train)
    assert recent_jobs(workspace) == []


def test_a_job_keeps_its_starters_role(workspace, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    job = start_job(as_role(workspace, "analyst"), "Work", overreach)
    while (job := read_job(workspace, job.job_id)).active:
        time.sleep(0.1)
    assert job.state == "failed"
    assert job.message.endswith("analyst@example.com has the analyst role.")


def test_people_go_by_their_address_in_any_case(workspace, botsieve):
    botsieve(workspace, "people", "add", " Billing@Example.com")
    botsieve(workspace, "people", "add", "billing@example.com", "--role", "analyst")
    assert role_of(workspace.read(), "BILLING@example.com") == "analyst"
    assert botsieve(workspace, "people", "list").split() == ["analyst", "billing@example.com"]
    botsieve(workspace, "people", "remove", "billing@example.com")
    assert people(workspace.read()) == {}


@pytest.mark.parametrize(
    ("email", "role", "cause"),
    [
        ("billing", "viewer", "not an e-mail address"),
        ("billing@example.com", "owner", "not a role"),
        ("billing@example.com", None, "has no role here"),
        ("admin@example.com", "viewer", "your own admin role"),
    ],
)
def test_a_wrong_change_of_role_names_its_cause(workspace, email, role, cause):
    with pytest.raises(BotsieveError, match=cause):
        set_role(as_role(workspace, "admin"), email, role)


def test_a_token_is_kept_only_as_a_digest_and_can_be_revoked(workspace, botsieve):
    secret = botsieve(workspace, "tokens", "create", "cron", "--role", "analyst").strip()
    assert find_token(workspace.read(), secret).role == "analyst"
    assert find_token(workspace.read(), secret[:-1]) is None
    files = [file for file in workspace.path.rglob("*") if file.is_file()]
    assert not any(secret[-20:].encode() in file.read_bytes() for file in files)
    with pytest.raises(BotsieveError, match="already"):
        create_token(workspace, "cron", "admin")

    botsieve(workspace, "tokens", "revoke", "cron")
    assert "revoked" in botsieve(workspace, "tokens", "list")
    with pytest.raises(BotsieveError, match="No token 'cron' is in use"):
        revoke_token(workspace, "cron")
    create_token(workspace, "cron", "viewer")
    assert find_token(workspace.read(), secret) is None
    assert [token.role for token in tokens(workspace.read())] == ["analyst", "viewer"]


@pytest.mark.slow
def test_a_restore_lets_nobody_back_in(workspace, tmp_path):
    secret = create_token(workspace, "cron", "admin")
    set_role(workspace, "left@example.com", "admin")
    backup(workspace, tmp_path / "backup.zip")
    revoke_token(workspace, "cron")
    set_role(workspace, "left@example.com", None)
    set_role(workspace, "joined@example.com", "viewer")

    restore(workspace, tmp_path / "backup.zip", replace=True)
    assert find_token(workspace.read(), secret) is None
    assert people(workspace.read()) == {"joined@example.com": "viewer"}
    restore(elsewhere := Workspace(tmp_path / "new"), tmp_path / "backup.zip")
    assert people(elsewhere.read()) == {"left@example.com": "admin"}


@pytest.fixture
def inbox(workspace, tmp_path):
    for name in "inbox/a.csv", "inbox/old/b.csv", "inbox-2/c.csv", "inbox/mixed/d.csv":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "inbox/mixed/link.csv").symlink_to(tmp_path / "inbox-2/c.csv")
    (tmp_path / "inbox/door").symlink_to(tmp_path / "inbox-2")
    change_settings(workspace, "access", {"import_folder": str(tmp_path / "inbox")})
    return tmp_path / "inbox"


def test_server_paths_are_found_in_the_import_folder(workspace, inbox):
    for path in "a.csv", "*.csv", "old/../a.csv", str(inbox / "a.csv"):
        assert server_files(workspace, path) == [inbox / "a.csv"]
    assert server_files(workspace, "old") == [inbox / "old/b.csv"]


def test_no_server_path_leads_out_of_the_import_folder(workspace, inbox):
    outside = ["../inbox-2/c.csv", "../missing.csv", f"{inbox}-2/c.csv", "*/../../*/c.csv", "a\0"]
    for path in *outside, "mixed/link.csv", "mixed", "mixed/*", "door/c.csv", "*/c.csv":
        with pytest.raises(NotAllowed, match="leads out of the import folder"):
            server_files(workspace, path)


def test_server_paths_take_an_admin_and_a_folder(workspace, inbox):
    with pytest.raises(NotAllowed, match="takes the admin role"):
        server_files(as_role(workspace, "analyst"), "a.csv")
    change_settings(workspace, "access", {"import_folder": ""})
    with pytest.raises(NotAllowed, match="first name a folder"):
        server_files(workspace, str(inbox / "a.csv"))
