"""How addresses and user ids are stored, for how long, and whose have been erased."""

import uuid
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from botsieve.workspace.keys import workspace_key
from botsieve.workspace.period import now
from botsieve.workspace.settings import Section
from botsieve.workspace.storage.checksums import Damaged

ERASURES_FILE = "erasures.json"


class PrivacySettings(Section):
    """How addresses and user ids are kept."""

    section = "privacy"

    hash_identities: bool = Field(
        default=False,
        title="Store addresses and user ids as hashes",
        description="Scores stay the same, but there are no block lists, address ranges or "
        "subnet cases. Choose it before the first import.",
    )
    plain_columns: list[str] = Field(
        default=[],
        title="Kept columns that name nobody",
        description="Where addresses are hashed, so are the values of every column that an import "
        "keeps, except these. Name a column before it is first kept.",
    )
    keep_months: int = Field(
        default=0,
        ge=0,
        le=1200,
        title="Months to keep personal data",
        description="Retention erases a month's addresses, user ids and trails once so many "
        "whole months have followed it. It runs from the Upkeep page or by `botsieve retention`. "
        "0 keeps them for good.",
    )


class Erasure(BaseModel, frozen=True):
    """Enough to carry an erasure out again. It names nobody."""

    erasure_id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    at: datetime = Field(default_factory=now)
    digests: list[str] = []
    """Of the addresses and user ids, by `Key.digest`."""
    before: datetime | None = None
    """Everyone's traffic up to this time."""


ERASURES = TypeAdapter(list[Erasure])


def past_erasures(root: Path) -> list[Erasure]:
    """Oldest first. They have a file of their own, which a restore can read with no catalogue."""
    file = root / ERASURES_FILE
    try:
        return ERASURES.validate_json(file.read_bytes()) if file.exists() else []
    except ValidationError as error:
        raise Damaged(root, [f"{ERASURES_FILE} cannot be read"]) from error


class ErasedPeople:
    """Keeps out what would bring them back: an old log, or a page that was drawn before."""

    def __init__(self, root: Path) -> None:
        erasures = past_erasures(root)
        self.everyone_before = max((e.before for e in erasures if e.before), default=None)
        """How far retention has come."""
        self._times = {digest: e.at for e in erasures for digest in e.digests}
        self._key = workspace_key(root) if self._times else None
        self.latest = max(self._times.values(), default=None)

    def erased_at(self, identity: str) -> datetime | None:
        """What the same address or user does after this time is new, and is kept."""
        return self._times.get(self._key.digest(identity)) if self._key else None
