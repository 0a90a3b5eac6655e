import subprocess
import sys
import time

import pytest

from botsieve.workspace.jobs import recent_jobs
from browser.driving import go_to
from browser.reviewing import give_reason, press, says, shows
from review.flagging import scored, visits
from upkeep import shop
from upkeep.traces import traces

# Stops in the middle of each piece of work, with its turn held, until it is told to go on.
CRON_JOB = """
import sys
from botsieve.ingest.load import import_clicks
from botsieve.scoring import score_month
from botsieve.workspace import Workspace

def halting():
    halts = ["midway"]
    return lambda share, activity: share >= 0.5 and halts and input(halts.pop() + "\\n")

workspace = Workspace(sys.argv[1], "cron")
import_clicks(workspace, [sys.argv[2]], progress=halting())
score_month(workspace, "2025-10", progress=halting())
"""


@pytest.mark.slow
def test_analysts_work_beside_cron_and_a_job_outlives_its_tab(console, workspace, tmp_path):
    scored(workspace, *(visits(20 - n, f"192.0.{n}.1") for n in range(3)))
    log = shop.saved(shop.click_log(shop.OCTOBER).drop(columns="simulated"), tmp_path / "log.csv")
    page = console(workspace, "/review")
    command = [sys.executable, "-c", CRON_JOB, workspace.path, log]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as cron:
        for clicks in (20, 19):
            assert cron.stdout.readline() == "midway\n"
            give_reason(page, "Bot")
            press(page, "Confirm spam")
            says(page, f"Confirmed {clicks} clicks")
            print(file=cron.stdin, flush=True)
    assert cron.returncode == 0
    actions = workspace.read().rows("SELECT action FROM audit WHERE action <> 'test'")
    assert actions == [("decide",), ("import clicks",), ("decide",), ("score clicks",)]

    go_to(page, "Upkeep")
    page.get_by_role("textbox", name="User id").fill(shop.BOT)
    page.get_by_text("cannot be undone").click()
    with workspace.turn("import"):  # so that the job cannot end before the tab does
        press(page, "Erase")
        shows(page, "Waiting for imports")
        page.close()
    while (job := recent_jobs(workspace)[0]).active:
        time.sleep(0.1)
    assert job.message.startswith("Erased 1 address or user id: 108 clicks")
    assert traces(workspace.path, shop.BOT, shop.BOT_IP) == []
