import os
import shutil
import subprocess
import sys

import pytest

from botsieve.upkeep.backup import restore
from botsieve.upkeep.damage import verify
from upkeep.shop import NOVEMBER, OCTOBER

# Permissions bind root only once it has given up the right to override them.
AS_USER = ["setpriv", "--bounding-set", "-dac_override"] if os.geteuid() == 0 else []


@pytest.fixture
def run(shop):
    if AS_USER and not shutil.which(AS_USER[0]):
        pytest.skip("root can write anywhere")

    def command(*arguments):
        program = [*AS_USER, sys.executable, "-m", "botsieve", "--workspace", shop.path]
        return subprocess.run([*program, *arguments], capture_output=True, text=True, check=False)

    subprocess.run(["chmod", "-R", "a-w", shop.path], check=True)
    yield command
    subprocess.run(["chmod", "-R", "u+w", shop.path], check=True)


@pytest.mark.slow
def test_a_read_only_workspace_is_read_exported_and_backed_up(shop, run, workspace, tmp_path):
    for arguments in (
        ["status"],
        ["verify"],
        ["export", "stores", "--month", NOVEMBER, "--output", tmp_path / "closed.csv"],
        ["export", "spam", "--month", OCTOBER, "--output", tmp_path / "open.csv"],
        ["backup", tmp_path / "b.zip"],
    ):
        done = run(*arguments)
        assert (done.returncode, done.stderr) == (0, "")
    assert "does not show this backup" in done.stdout
    assert "is read-only, and this would change it" in run("people", "add", "a@example.com").stderr

    restore(workspace, tmp_path / "b.zip")
    verify(workspace)
    assert workspace.read().count("clicks") == shop.read().count("clicks")
