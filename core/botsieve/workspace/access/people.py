"""The people who may sign in, and the settings that limit what reaches the server."""

import re
from pathlib import Path

from pydantic import Field, field_validator

from botsieve.errors import BotsieveError
from botsieve.workspace.access.roles import Role, known_role
from botsieve.workspace.folder import Workspace
from botsieve.workspace.queries import Queries
from botsieve.workspace.settings import Section
from botsieve.workspace.transaction import Transaction


class AccessSettings(Section):
    """What the console and the API may read on the server."""

    section = "access"

    import_folder: str = Field(
        default="",
        title="Import folder",
        description="The server's folder from which admins may import by path, in the console "
        "and over HTTP. Left empty, files can only be uploaded. The command line reads any path.",
    )

    @field_validator("import_folder")
    @classmethod
    def _whole_path(cls, folder: str) -> str:
        if folder and not Path(folder).expanduser().is_absolute():
            raise ValueError("give the folder's whole path, such as /var/log/clicks")
        return folder


class HasRole(BotsieveError):
    """The person is listed already, so the admin is asked before their role changes."""


def people(catalogue: Queries) -> dict[str, Role]:
    """Roles by e-mail address. A workspace that lists anyone is not served without sign-in."""
    return dict(catalogue.rows("SELECT email, role FROM people ORDER BY email"))


def role_of(catalogue: Queries, email: str) -> Role | None:
    return people(catalogue).get(email.strip().lower())


def add_person(workspace: Workspace, email: str, role: Role) -> str:
    """As `set_role`, but one who is listed with another role is left as they are."""
    if (present := role_of(workspace.read(), email)) not in (None, role):
        raise HasRole(f"{email.strip().lower()} has the {present} role already.", option="role")
    return set_role(workspace, email, role)


def set_role(workspace: Workspace, email: str, role: Role | None) -> str:
    """Let a person in with this role, or with None shut them out. Says what was done."""
    email = email.strip().lower()
    if not re.fullmatch(r"[^@\s]+@[^@\s]+", email):
        raise BotsieveError(f"{email!r} is not an e-mail address. Give the one used to sign in.")
    with workspace.write("change role") as change:
        if email == workspace.actor.lower() and role != "admin":
            raise BotsieveError("You cannot take away your own admin role. Ask another admin.")
        before = role_of(change, email)
        if role and before:  # they stay bound to their account
            update = "UPDATE people SET role = $role WHERE email = $email"
            change.execute(update, role=known_role(role), email=email)
        elif role:
            change.insert("people", email=email, role=known_role(role))
        elif not change.value("DELETE FROM people WHERE email = $email", email=email):
            raise BotsieveError(f"{email} has no role here. `botsieve people list` shows who has.")
        change.summary = f"Gave {email} the {role} role" if role else f"Took away {email}'s role"
        if role and before not in (None, role):
            change.summary += f" in place of {before}"
    return f"{change.summary}."


def keep_access(present: Queries, restored: Transaction) -> None:
    """A restore must not let back in who has been shut out since the backup."""
    if present.value("SELECT count(*) FROM audit WHERE action IN ('change role', 'create token')"):
        for table in "people", "sign_ins", "tokens":
            restored.execute(f"DELETE FROM {table}")
            restored.execute(f"INSERT INTO {table} FROM kept", kept=present.arrow(f"FROM {table}"))
