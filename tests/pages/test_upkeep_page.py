import time

import pytest

from botsieve.upkeep.backup import backup, restore
from botsieve.upkeep.erasure import erase
from botsieve.workspace import Workspace
from botsieve.workspace.jobs import recent_jobs
from builders import clicks, store
from page_reading import text_of


@pytest.mark.slow
def test_the_page_tells_of_the_backup_that_was_restored(open_page, workspace, tmp_path):
    store(workspace, "clicks", clicks("10:00 192.0.2.1 s1"))
    assert "No backup of this workspace" in text_of(open_page(workspace, "upkeep"))
    backup(workspace, tmp_path / "b.zip")
    restore(new := Workspace(tmp_path / "new", "operator"), tmp_path / "b.zip")
    said = text_of(open_page(new, "upkeep"))
    assert "Backed up 1 click" in said
    assert "It is up to date" in said
    erase(new, ips=["192.0.2.1"])
    assert "back up again" in text_of(open_page(new, "upkeep"))


@pytest.mark.slow
def test_erasing_an_unknown_id_ends_in_a_warning(open_page, workspace):
    store(workspace, "clicks", clicks("10:00 192.0.2.1 s1", user_id="kunde007"))
    page = open_page(workspace, "upkeep")
    next(box for box in page.text_input if box.label == "User id").input("Kunde007")
    page.checkbox[0].check()
    next(button for button in page.button if button.label == "Erase").click().run()
    while recent_jobs(workspace)[0].active:
        time.sleep(0.1)
    page.run()
    assert "Nothing was erased" in page.warning[0].value
    assert not page.success
