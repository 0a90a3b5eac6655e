"""A small simulated site that stands in for the sample: October is labelled, November is not."""

from datetime import date

from botsieve.ingest.load import import_clicks, import_requests
from botsieve.models.clicks.training import train_clicks
from botsieve.scoring import queue_clicks, queue_users
from botsieve.simulate.files import write_world
from botsieve.simulate.world import World
from builders import built_once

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


def build(folder, *, users_first):
    """In a fresh clone most of the time goes to compiling.

    Two workers that start from opposite ends each compile one half, and find the other cached.
    """
    halves = (_users, _clicks) if users_first else (_clicks, _users)
    return built_once(folder, _logs, *halves)


def _logs(workspace, folder):
    write_world(WORLD, folder)
    import_clicks(workspace, sorted(folder.glob("clicks-*")))
    import_requests(workspace, sorted(folder.glob("requests-*")))


def _clicks(workspace, _):
    train_clicks(workspace, until=date(2025, 11, 1))
    queue_clicks(workspace)


def _users(workspace, _):
    queue_users(workspace)
