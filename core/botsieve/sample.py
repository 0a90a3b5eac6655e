"""The sample: three simulated months, imported, trained on and scored like anyone's logs."""

from datetime import date

from botsieve.causes.spikes import spike_flags
from botsieve.ingest.load import import_clicks, import_files, import_requests
from botsieve.installation import CONSOLE_FOLDER
from botsieve.models.clicks.training import train_clicks
from botsieve.models.registry import active_card
from botsieve.models.users.scoring import score_users
from botsieve.progress import Progress, portion, silent
from botsieve.scoring import queue_clicks
from botsieve.workspace import Workspace
from botsieve.workspace.jobs import SCORING, job, recent_jobs, start_job

BUILDING = "Building the sample"
"""The title of the job."""

_UNREVIEWED_FROM = date(2025, 11, 1)


def sample_is_ready(workspace: Workspace) -> bool:
    return bool(workspace.read().value("SELECT count(*) FROM audit WHERE action = 'build sample'"))


def prepare_sample(own: Workspace) -> None:
    """Start to build the sample beside this workspace, unless that is done or under way."""
    # Whoever opens the sample first sets it up, whatever their role.
    sample = Workspace(own.path / "sample", "set-up")
    under_way = any(each.active and each.title == BUILDING for each in recent_jobs(sample))
    if not (under_way or sample_is_ready(sample)):
        start_job(sample, BUILDING, build_sample)


@job("build sample")
def build_sample(workspace: Workspace, *, progress: Progress = silent) -> str:
    """Safe to run again: it takes up where a stopped run left off.

    The users are scored by a job of their own, which is not waited for: after an install it spends
    most of a minute compiling, and the clicks can be reviewed meanwhile.
    """
    files = CONSOLE_FOLDER / "sample_data"
    with workspace.turn("sample"):
        if not sample_is_ready(workspace):
            import_clicks(
                workspace, sorted(files.glob("clicks-*")), progress=portion(progress, 0, 0.1)
            )
            import_requests(
                workspace, sorted(files.glob("requests-*")), progress=portion(progress, 0.1, 0.2)
            )
            start_job(workspace, SCORING, beside_the_build)
            import_files(workspace, "orders", sorted(files.glob("orders-*")))
            if active_card(workspace, "clicks").starter:
                train_clicks(
                    workspace, until=_UNREVIEWED_FROM, progress=portion(progress, 0.2, 0.6)
                )
            queue_clicks(workspace, progress=portion(progress, 0.6, 1))
            with workspace.write("build sample") as change:
                change.summary = "Imported, trained on and scored the simulated sample"
    return "The simulated sample is ready."


@job("score users")
def beside_the_build(workspace: Workspace, *, progress: Progress = silent) -> int:
    """Score the users. First it searches a month for spikes and drops the result: that compiles the
    search on the other core while the model is trained, and the build then finds it on the disk."""
    spike_flags(workspace.read(), f"{_UNREVIEWED_FROM:%Y-%m}")
    return score_users(workspace, progress=progress)
