"""Score a workspace's own clicks or users on a cluster. The result is that of one machine."""

from functools import partial
from pathlib import Path

from botsieve.cluster.clicks import predict_on
from botsieve.cluster.users import score_week_on
from botsieve.cluster.workers import connect
from botsieve.models.cards import Subject
from botsieve.progress import Progress, silent
from botsieve.scoring import queue_clicks, queue_users
from botsieve.workspace import Workspace


def score_on_cluster(
    workspace: Workspace,
    subject: Subject,
    scheduler: str,
    month: str | None = None,
    *,
    scratch: Path | None = None,
    progress: Progress = silent,
) -> str:
    """As `queue_clicks` and `queue_users`. The workers must see the workspace at the same path."""
    workspace.require(f"score {subject}")
    with connect(scheduler, workspace.path, scratch) as cluster:
        if subject == "clicks":
            predictor = partial(predict_on, cluster)
            return str(queue_clicks(workspace, month, predictor=predictor, progress=progress))
        scorer = partial(score_week_on, cluster)
        return queue_users(workspace, month, scorer=scorer, progress=progress)
