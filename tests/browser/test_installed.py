"""The first minute, from a wheel that is installed outside the checkout."""

import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from botsieve.workspace import Workspace
from browser.driving import ROOT, go_to
from browser.reviewing import shows


@pytest.mark.slow
def test_an_installed_wheel_offers_the_sample_and_builds_it(
    console, workspace, built_sample, tmp_path, monkeypatch
):
    target = tmp_path / "installed"
    install = ["pip", "install", "--quiet", "--no-deps", "--no-compile", "--target", target, ROOT]
    subprocess.run([sys.executable, "-m", *install], check=True)
    assert {path.name.partition("-")[0] for path in target.iterdir()} == {"bin", "botsieve"}

    # As if its last step had been cut off, which spares this copy a minute of compiling.
    sample = Workspace(shutil.copytree(built_sample.path, workspace.path / "sample"))
    with sample.write("test") as change:
        change.execute("DELETE FROM audit WHERE action = 'build sample'")

    monkeypatch.setenv("PYTHONPATH", str(target))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # shows which copy ran
    page = console(workspace, command=[target / "bin/botsieve", "console"], cwd=tmp_path)
    expect(page.get_by_role("button", name="Import my logs")).to_be_visible()
    page.get_by_role("button", name="Try the sample").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    shows(page, "cases to review")
    go_to(page, "Overview")
    expect(page.get_by_text("Money at stake")).to_be_visible()
    for text in "Simulated data", "Hour of day", "Home, region and abroad", "Half of it comes from":
        shows(page, text)
    go_to(page, "Settings")

    assert list(target.glob("botsieve/__pycache__/sample*")), "the checkout ran, not the wheel"
    assert workspace.read().count("clicks") == 0
