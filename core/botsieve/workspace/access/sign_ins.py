"""Whom a sign-in stands for, and for how long.

An admin lists a person by e-mail address. The first sign-in with that address binds them to the
account's issuer and subject, since at some providers another account can claim the same address.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from botsieve.workspace.access.roles import NotAllowed, Role
from botsieve.workspace.folder import Workspace
from botsieve.workspace.queries import Queries


class SignedOut(NotAllowed):
    """The sign-in has ended. A new one lets the person in again."""


@dataclass(frozen=True)
class Account:
    """What the provider said at one sign-in."""

    issuer: str
    subject: str
    email: str
    """Empty where the provider does not vouch for it."""
    digest: str
    """Tells this sign-in from the account's others."""

    @classmethod
    def of(cls, claims: Mapping[str, Any]) -> "Account":
        # Entra ID has no email_verified, but can be set to send xms_edov.
        vouched = [str(claims.get(name)).lower() for name in ("email_verified", "xms_edov")]
        email = "" if {"false", "0"} & {*vouched} else str(claims.get("email") or "").lower()
        marks = [str(claims.get(name) or "") for name in ("iss", "sub", "iat", "nonce")]
        digest = hashlib.sha256(json.dumps(marks).encode()).hexdigest()
        return cls(marks[0], marks[1], email, digest)

    def role(self, catalogue: Queries) -> Role:
        """As it is now. Raises NotAllowed once the person is removed or has signed out."""
        return _admit(catalogue, self).role


@dataclass(frozen=True)
class _Admitted:
    email: str
    role: Role
    recorded: bool


def sign_in(workspace: Workspace, account: Account) -> tuple[str, Role]:
    """The person's listed address and role. A sign-in is recorded when it is first seen."""
    person = _admit(workspace.read(), account)
    if not (person.recorded or workspace.read_only):
        with Workspace(workspace.path, person.email, person.role).write("sign in") as change:
            person = _admit(change, account)  # another account may have come first
            bound = change.value(
                "UPDATE people SET issuer = $issuer, subject = $subject "
                "WHERE email = $email AND subject IS NULL",
                issuer=account.issuer,
                subject=account.subject,
                email=person.email,
            )
            if not person.recorded:
                change.insert("sign_ins", digest=account.digest, email=person.email)
            change.summary = "Signed in" + f", and was bound to {account.issuer}" * bool(bound)
    return person.email, person.role


def sign_out(workspace: Workspace, account: Account) -> None:
    """End every sign-in of the person, in all tabs and browsers."""
    email = workspace.read().value(
        "SELECT email FROM sign_ins WHERE digest = $digest AND ended_at IS NULL",
        digest=account.digest,
    )
    if email and not workspace.read_only:
        with Workspace(workspace.path, email, "viewer").write("sign out") as change:
            change.execute(
                "UPDATE sign_ins SET ended_at = $at WHERE email = $email AND ended_at IS NULL",
                at=change.at,
                email=email,
            )
            change.summary = "Signed out"


def _admit(catalogue: Queries, account: Account) -> _Admitted:
    if not (account.issuer and account.subject):
        raise NotAllowed("The sign-in provider did not say which account this is.")
    found = catalogue.rows(
        """
        SELECT people.email, role, subject IS NOT NULL,
            coalesce(issuer = $issuer AND subject = $subject, false) AS own,
            digest IS NOT NULL, ended_at IS NOT NULL
        FROM people LEFT JOIN sign_ins ON digest = $digest
        WHERE own OR people.email = $email ORDER BY own DESC LIMIT 1
        """,
        **vars(account),
    )
    if not found:
        raise NotAllowed(
            f"{account.email} has no role here yet. Ask an admin to give you one."
            if account.email
            else "Your account has no verified e-mail address, and roles go by it."
        )
    [(email, role, bound, own, recorded, ended)] = found
    if bound and not own:
        raise NotAllowed(
            f"{email} belongs to another account here. If yours has replaced that one, ask an "
            "admin to remove the address and add it again."
        )
    if ended:
        raise SignedOut("You have signed out. Sign in again to go on.")
    return _Admitted(email, role, recorded and bound)
