"""API tokens: each has a name and a role, and only a digest of its secret is kept."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from datetime import datetime

from botsieve.errors import BotsieveError
from botsieve.workspace.access.roles import Role, known_role
from botsieve.workspace.folder import Workspace
from botsieve.workspace.queries import Queries


@dataclass(frozen=True)
class Token:
    name: str
    role: Role
    created_at: datetime
    created_by: str
    revoked_at: datetime | None

    @property
    def actor(self) -> str:
        """Its name in the audit trail, which no person's can be mistaken for."""
        return f"token:{self.name}"


def create_token(workspace: Workspace, name: str, role: Role) -> str:
    """Returns the secret, which cannot be shown again."""
    if not re.fullmatch(r"[\w.-]{1,60}", name):
        raise BotsieveError("Name the token in up to 60 letters, digits, dots and hyphens.")
    secret = f"botsieve_{secrets.token_urlsafe(32)}"
    with workspace.write("create token") as change:
        if any(token.name == name and not token.revoked_at for token in tokens(change)):
            raise BotsieveError(
                f"There is a token {name!r} already. Revoke it, or rename this one."
            )
        change.insert(
            "tokens",
            name=name,
            role=known_role(role),
            digest=_digest(secret),
            created_at=change.at,
            created_by=change.actor,
        )
        change.summary = f"Created the {role} token {name}"
    return secret


def revoke_token(workspace: Workspace, name: str) -> str:
    with workspace.write("revoke token") as change:
        if not change.value(
            "UPDATE tokens SET revoked_at = $at WHERE name = $name AND revoked_at IS NULL",
            at=change.at,
            name=name,
        ):
            raise BotsieveError(f"No token {name!r} is in use. `botsieve tokens list` shows them.")
        change.summary = f"Revoked the token {name}"
    return f"{change.summary}."


def tokens(catalogue: Queries) -> list[Token]:
    """Oldest first, the revoked ones too."""
    rows = catalogue.rows("SELECT * EXCLUDE (digest) FROM tokens ORDER BY created_at")
    return [Token(*row) for row in rows]


def find_token(catalogue: Queries, secret: str) -> Token | None:
    """The token with this secret, unless it has been revoked."""
    rows = catalogue.rows(
        "SELECT * EXCLUDE (digest) FROM tokens WHERE digest = $digest AND revoked_at IS NULL",
        digest=_digest(secret),
    )
    return Token(*rows[0]) if rows else None


def _digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a salt or a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
