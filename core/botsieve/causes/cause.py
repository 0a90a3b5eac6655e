"""What a cause is made of, and what it is given to search."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import Any, ClassVar, Literal, TypeVar

import pyarrow as pa
from pydantic import ConfigDict

from botsieve.workspace import Period, Section, Snapshot

T = TypeVar("T")
SpamKind = Literal["crawler", "click bot", "human spam", "repeat click"]

FLAG_COLUMNS = ["click_id", "cause", "finding_id", "evidence"]
_FLAGS = pa.schema(dict.fromkeys(FLAG_COLUMNS, pa.string()))
NO_FLAGS = _FLAGS.empty_table()


class Limits(Section):
    """One cause's fields of a section of the settings. The first turns the cause on and off."""

    model_config = ConfigDict(extra="ignore")  # the other causes' fields

    section: ClassVar[Literal["rules", "spikes"]]

    @property
    def on(self) -> bool:
        return bool(getattr(self, next(iter(type(self).model_fields))))


class Strength(IntEnum):
    """How much a flag says about its source."""

    FAINT = 1
    """People set it off all the time, so it makes a case only of one visitor's many clicks."""
    WEAK = 2
    """People set it off too, so it makes a case only of a source's many clicks."""
    STRONG = 3


class InvalidTraffic(StrEnum):
    """The two categories of the Media Rating Council's guidelines."""

    GENERAL = "GIVT"
    """Found by a list or a routine check."""
    SOPHISTICATED = "SIVT"
    """It hides, and is found by analysis."""


@dataclass(frozen=True)
class BySource:
    """A case is the user, subnet, visitor or address that made the clicks."""

    strays: str | None
    """The title of the case of the sources too slight to judge. With None they join the model's."""


@dataclass(frozen=True)
class ByAttack:
    """A case is a finding on one store, less any source that is most of it or more than it."""

    title: str
    """May name `{store}`."""


@dataclass(frozen=True)
class OwnCases:
    """Each finding is one case across the whole site, whatever else flags its clicks."""

    kind: str
    """A case's id is this, a colon and its source."""
    title: str
    """May name `{source}`, `{clicks}`, `{addresses}` and `{stores}`."""
    precedence: int = 0
    """Of two such causes, the higher takes the click."""
    source: str | None = None
    """Where several causes share a kind and have one case each: the source of this one's."""


@dataclass(frozen=True, kw_only=True)
class ByCategory(OwnCases):
    """Its sources are gathered in one case for each category. Each keeps its own id and history."""

    categories: Mapping[str, str]
    """Each with its case's title. The case's id is as `crawler:category:search`."""
    sort: Callable[[Snapshot, pa.Table], pa.Table]
    """From the cause's rows of `click_flags` to their `click_id`, `category` and `source`. A flag
    with no source was a mistake, and is withdrawn."""


def visitor(agents: bool) -> str:
    """SQL for one visitor: a user, or else an address, and with `agents` one browser there."""
    return f"if(user_id IS NULL, {anonymous(agents)}, hash(user_id, 0))"


def followed(agents: bool) -> str:
    """SQL for whom a limit counts. A server logs whatever user's name the client sent, so in its
    log the address is followed."""
    return f"if(protocol IS NULL, {visitor(agents)}, {anonymous(agents)})"


def anonymous(agents: bool) -> str:
    return "hash(ip, user_agent)" if agents else "hash(ip)"


@dataclass(frozen=True)
class Traffic:
    """A month of clicks to search."""

    snapshot: Snapshot
    month: str
    agents: bool = True
    """False where the labels come from the user agent, which must then be left unread."""
    threshold: float = 0.5
    scores: pa.Table | None = None
    """After scoring: the `click_id`, `time` and `score` of each of the month's clicks."""
    _found: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def period(self) -> Period:
        return self.snapshot.period(self.month)

    def once(self, search: "Callable[[Traffic], T]") -> T:
        """The result of a search that several causes share."""
        if search not in self._found:
            self._found[search] = search(self)
        found: T = self._found[search]
        return found


@dataclass(frozen=True, kw_only=True)
class Cause:
    name: str
    """One word. It is stored with flags and decisions, so it never changes."""
    title: str
    rule_title: str | None = None
    """On the Rules page and in standing decisions, where that is not the title."""
    place: int = 1000
    """Orders the causes on pages, and their limits in the settings."""
    category: InvalidTraffic = InvalidTraffic.SOPHISTICATED
    strength: Strength = Strength.STRONG
    cases: BySource | ByAttack | OwnCases
    spam_kind: SpamKind | None = None
    may_stand: bool = False
    """Whether a person may make it a standing decision. Only a rule has the switch for that."""
    limits: type[Limits] | None = None
    find: Callable[[Traffic, Any], pa.Table] | None = None
    """Takes the traffic and the limits. Gives each flagged click's `click_id`, the sentence that
    says why as `evidence`, and a `finding_id` where clicks belong together."""
    after_scoring: bool = False
    """Whether `find` reads the scores."""

    @property
    def is_rule(self) -> bool:
        """A rule has a card on the Rules page, with a preview of its limits."""
        return self.limits is not None and self.limits.section == "rules"

    @property
    def heading(self) -> str:
        return self.rule_title or self.title

    def flags(self, traffic: Traffic, limits: Limits | None = None) -> pa.Table:
        """What it finds, as FLAG_COLUMNS, by default at the saved limits."""
        if self.find is None or self.limits is None:
            return NO_FLAGS
        limits = limits or traffic.snapshot.settings(self.limits)
        if not limits.on:
            return NO_FLAGS
        found = self.find(traffic, limits)
        columns = dict(zip(found.column_names, found.columns, strict=True))
        columns["cause"] = pa.repeat(self.name, len(found))
        columns.setdefault("finding_id", pa.nulls(len(found)))
        return pa.table(columns).select(FLAG_COLUMNS).cast(_FLAGS)
