"""The one form of a preview, and the copy of the workspace that a change is tried on."""

import uuid
from dataclasses import dataclass
from decimal import Decimal

from botsieve.review.cases import Stake
from botsieve.review.prices import money
from botsieve.workspace import Snapshot, Transaction, Workspace

_SHOWN_DETAILS = 10


@dataclass(frozen=True)
class Line:
    """One thing that would happen to some of a month's clicks."""

    month: str
    event: str
    stake: Stake
    due: Decimal | None = None
    """How much more the stores would owe. None where no bill changes."""


@dataclass(frozen=True)
class Effect:
    currency: str
    lines: tuple[Line, ...]
    remarks: tuple[str, ...] = ()
    details: tuple[str, ...] = ()
    """The change itself as Botsieve has read it, a sentence for each part."""

    @property
    def due(self) -> Decimal:
        return sum((line.due for line in self.lines if line.due), Decimal(0))

    @property
    def total(self) -> str:
        if all(line.due is None for line in self.lines):
            return "No bill changes."
        return f"The bills change by {money(self.due, self.currency, signed=True)} in all."

    @property
    def first_details(self) -> list[str]:
        more = len(self.details) - _SHOWN_DETAILS
        return [*self.details[:_SHOWN_DETAILS], *[f"And {more:,} more."] * (more > 0)]

    @property
    def sentences(self) -> list[str]:
        each = [f"{n.month}: {n.event}: {n.stake.text(self.currency)}." for n in self.lines]
        return [*each, self.total]

    def __str__(self) -> str:
        return "\n".join([*self.first_details, *self.sentences, *self.remarks])


def trial(workspace: Workspace) -> tuple[Snapshot, Snapshot, Transaction]:
    """The workspace as it is, a private copy in memory, and a transaction that changes the copy.

    A preview thus runs the very code that makes the change. Finish changing the copy before
    asking it anything, since answers about a snapshot are cached.
    """
    while True:
        before = workspace.read()
        with workspace.turn("catalogue"):
            after = Snapshot(workspace.path, uuid.uuid4().hex)
        if workspace.read().revision == before.revision:
            return before, after, Transaction(workspace.path, after.cursor(), workspace.actor)
