"""A small simulated site that stands in for the sample: October is labelled, November is not."""

from datetime import date

from botsieve.ingest.load import import_clicks, import_requests
from botsieve.models.clicks.training import train_clicks
from botsieve.scoring import queue_clicks, queue_users
from botsieve.simulate.files import write_world
from botsieve.simulate.world import World
from botsieve.workspace import Workspace

MONTH = "2025-11"
WORLD = World(
    start=date(2025, 10, 1),
    months=2,
    clicks_per_month=3_000,
    spam_share=0.1,
    new_attacks_from=2,
    unreviewed_months=1,
    app_users=40,
)


def build(folder, *, users_first=False):
    """Do whichever steps nobody has done yet, and wait for those that somebody is doing.

    In a fresh clone most of the time goes to compiling. Two workers that start from opposite ends
    each compile one half, and find the other in Numba's cache.
    """
    workspace = Workspace(folder / "workspace", actor="set-up")
    for step in (_logs, _users, _clicks) if users_first else (_logs, _clicks, _users):
        with workspace.turn(step.__name__):
            if not (done := folder / f"{step.__name__}.done").exists():
                step(workspace, folder)
                done.touch()
    return workspace


def _logs(workspace, folder):
    write_world(WORLD, folder)
    import_clicks(workspace, sorted(folder.glob("clicks-*")))
    import_requests(workspace, sorted(folder.glob("requests-*")))


def _clicks(workspace, _):
    train_clicks(workspace, until=date(2025, 11, 1))
    queue_clicks(workspace)


def _users(workspace, _):
    queue_users(workspace)
