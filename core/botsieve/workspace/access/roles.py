"""Who may do what, and where. `Workspace.write` and `start_job` ask, so no caller can forget."""

from dataclasses import dataclass
from typing import Literal, get_args

from botsieve.errors import BotsieveError

Role = Literal["viewer", "analyst", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each may do all that the ones before it may."""


@dataclass(frozen=True)
class Action:
    role: Role
    """The least that may take it."""
    needs_whole_logs: str = ""
    """Where an extract cannot do it: what the refusal calls it."""


ACTIONS = {
    "export all traffic": Action("viewer", "This export"),
    "see all traffic": Action("viewer", "This page"),
    "see statement": Action("viewer", "A statement of what stores owe"),
    "explain unflagged click": Action("viewer", "Explaining a click that was not flagged"),
    "score file": Action("viewer", "Scoring a file among the stored rows"),
    "measure drift": Action("viewer", "Measuring drift"),
    "spot check": Action("viewer", "A spot check"),
    # Exporting adjustments numbers those that follow from other people's decisions.
    "enter adjustments": Action("viewer"),
    "download": Action("viewer"),
    "sign in": Action("viewer"),
    "sign out": Action("viewer"),
    "import clicks": Action("analyst", "An import"),
    "import requests": Action("analyst", "An import"),
    "import orders": Action("analyst", "An import"),
    "import rates": Action("analyst"),
    "take back import": Action("analyst", "Taking back an import"),
    "score clicks": Action("analyst", "Scoring without the cluster"),
    "score users": Action("analyst", "Scoring without the cluster"),
    "score logs": Action("analyst"),
    "decide": Action("analyst"),
    "undo": Action("analyst"),
    "change standing decision": Action("analyst"),
    "change rule": Action("analyst", "An own rule"),
    "change campaign days": Action("analyst"),
    "add to list": Action("analyst"),
    "remove from list": Action("analyst"),
    "compare models": Action("analyst", "Comparing models"),
    "draw challenges": Action("analyst", "Drawing challenges"),
    "import challenge results": Action("analyst"),
    "close month": Action("analyst", "Closing a month"),
    "reopen month": Action("admin"),
    "import by server path": Action("admin"),
    "train": Action("admin", "Training"),
    "copy model": Action("admin"),
    "activate model": Action("admin"),
    "set threshold": Action("admin"),
    "count clicks again": Action("admin", "Counting clicks again"),
    "reach outside": Action("admin"),
    "change nightly": Action("admin", "The nightly run"),
    "run nightly": Action("admin", "The nightly run"),
    "run SQL": Action("admin"),
    "change settings": Action("admin"),
    "change time zone": Action("admin", "Changing the time zone"),
    "build sample": Action("admin"),
    "back up": Action("admin"),
    "restore": Action("admin"),
    "repair": Action("admin"),
    "erase": Action("admin"),
    "change role": Action("admin"),
    "create token": Action("admin"),
    "revoke token": Action("admin"),
}
"""Each action of the audit trail, and the questions that not every workspace can answer."""


class NotAllowed(BotsieveError):
    """The actor's role does not cover the action. Nothing was changed."""


def action_named(name: str) -> Action:
    """One that is not in `ACTIONS` takes an admin."""
    return ACTIONS.get(name, Action("admin"))


def covers(role: Role, needed: Role) -> bool:
    return ROLES.index(role) >= ROLES.index(needed)


def known_role(name: str) -> Role:
    if name not in ROLES:
        raise BotsieveError(f"{name!r} is not a role. Use one of: {', '.join(ROLES)}.")
    return name
