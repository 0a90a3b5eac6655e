"""What the console does, as single calls that take a workspace and give frames."""

from datetime import date

import pandas as pd

from botsieve.billing import closing
from botsieve.errors import NotFound
from botsieve.review import search
from botsieve.review import user_queue as users
from botsieve.review.selection import period_of
from botsieve.users.trail import load_trail
from botsieve.users.weeks import monday_of
from botsieve.workspace import Workspace
from botsieve.workspace.own_columns import own_columns

_BESIDE_THE_QUEUE = ("url", "referrer", "source", "publisher", "campaign", "orders")


def find_clicks(
    workspace: Workspace,
    where: str = "",
    month: str | None = None,
    *,
    first: date | str | None = None,
    last: date | str | None = None,
    limit: int | None = None,
) -> pd.DataFrame:
    """The clicks that match a filter, flagged or not, as rows that `decide_clicks` takes."""
    snapshot = workspace.read()
    days = (pd.Timestamp(day).date() if day else None for day in (first, last))
    also = list(dict.fromkeys([*_BESIDE_THE_QUEUE, *own_columns(snapshot)]))
    found = search.find_clicks(workspace, period_of(snapshot, month, *days), where, limit, also)
    return found.rename(columns={search.ALSO + name: name for name in also if name not in found})


def user_queue(workspace: Workspace, month: str, status: str = "open") -> pd.DataFrame:
    """The month's suspect users, the highest score first, each with their worst `week`.

    A group of ids is one row: give its `group_id` to `load_group`.
    """
    return users.user_queue(workspace.read(), month, status)


def trail(workspace: Workspace, user_id: str, week: date | str) -> pd.DataFrame:
    """A user's requests in the week around a day, in order of time, with their positions."""
    snapshot, monday = workspace.read(), monday_of(pd.Timestamp(week).date())
    requests = load_trail(snapshot, snapshot.as_stored(user_id), monday).requests
    if requests.empty:
        raise NotFound(f"The user {user_id!r} has no requests in the week of {monday}.")
    return requests


def close_month(workspace: Workspace, month: str, *, strict: bool = False) -> str:
    """Freeze a month, with its checklist acknowledged. `strict` refuses while any is undecided."""
    return closing.close_month(workspace, closing.prepare_closing(workspace, month, strict=strict))
