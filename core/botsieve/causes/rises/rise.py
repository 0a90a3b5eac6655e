"""A rise: visitors on top of a store's usual ones, without the comparers whom a sale brings."""

from collections.abc import Iterable
from datetime import datetime

from pydantic import BaseModel

from botsieve.workspace.queries import Queries

_SIDES = {
    "when": ("night", "switched_off", "shifts"),
    "who": ("country", "network", "hosting", "browser", "narrow"),
    "how": ("returning", "heavy"),
}
"""Tells of one side go together: a list of phone users has its own browsers and networks."""
_OF_MACHINES = {"hosting", "browser"}


class Rise(BaseModel, frozen=True):
    store_id: str
    store_name: str
    start: datetime
    end: datetime
    clicks: int
    """About how many it added."""
    addresses: int
    dies_away: bool
    tells: dict[str, bool]
    """How its visitors differ from the site's people, and for each way whether starkly."""
    flagged: bool = False

    @property
    def by_machines(self) -> bool:
        """Whether it has a tell that no mailing or campaign accounts for."""
        return any(self.tells.get(name) for name in _OF_MACHINES)

    @property
    def unlike_people(self) -> bool:
        """Each side scores 1 for a slight tell or 2 for a stark one, and it takes 2 in all.

        A mailing sets its own hours and brings some readers back, so if it dies away it takes 4.
        """
        points = sum(
            max((1 + self.tells[name] for name in names if name in self.tells), default=0)
            for names in _SIDES.values()
        )
        return self.by_machines or points >= (4 if self.dies_away else 2)


class _Tag(BaseModel):
    """Of a month's file of flags. One that was scored before rises were kept has none."""

    rises: list[Rise] = []


def rises_tag(rises: Iterable[Rise]) -> str:
    return _Tag(rises=list(rises)).model_dump_json()


def stored_rises(snapshot: Queries) -> dict[str, list[Rise]]:
    """By month, as its last scoring found them."""
    return {
        part.month: _Tag.model_validate_json(part.tag).rises
        for part in snapshot.parts("click_flags")
        if part.tag.startswith("{")  # a cluster's extract is tagged with its month
    }
