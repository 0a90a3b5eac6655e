"""Who may do what. `Workspace.write` and `start_job` ask this table, so no caller can forget."""

from typing import Literal, get_args

from botsieve.errors import BotsieveError

Role = Literal["viewer", "analyst", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each may do all that the ones before it may."""

ACTIONS: dict[str, Role] = {
    # An export first enters the adjustments that follow from other people's decisions.
    "enter adjustments": "viewer",
    "import clicks": "analyst",
    "import requests": "analyst",
    "import rates": "analyst",
    "take back import": "analyst",
    "score clicks": "analyst",
    "score users": "analyst",
    "score logs": "analyst",
    "decide": "analyst",
    "undo": "analyst",
    "change standing decision": "analyst",
    "add to list": "analyst",
    "remove from list": "analyst",
    "compare models": "analyst",
    "draw challenges": "analyst",
    "import challenge results": "analyst",
    "close month": "analyst",
    "reopen month": "admin",
    "import by server path": "admin",
    "train": "admin",
    "copy model": "admin",
    "activate model": "admin",
    "set threshold": "admin",
    "change settings": "admin",
    "build sample": "admin",
    "back up": "admin",
    "restore": "admin",
    "erase": "admin",
    "change role": "admin",
    "create token": "admin",
    "revoke token": "admin",
}
"""The least role for each action of the audit trail. One that is not here takes an admin."""


class NotAllowed(BotsieveError):
    """The actor's role does not cover the action. Nothing was changed."""


def least_role(action: str) -> Role:
    return ACTIONS.get(action, "admin")


def covers(role: Role, needed: Role) -> bool:
    return ROLES.index(role) >= ROLES.index(needed)


def known_role(name: str) -> Role:
    if name not in ROLES:
        raise BotsieveError(f"{name!r} is not a role. Use one of: {', '.join(ROLES)}.")
    return name
