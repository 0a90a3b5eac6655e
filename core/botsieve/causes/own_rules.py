"""The rules that a team writes itself: a named filter, kept in versions, and the clicks it takes.

The queue asks for those itself, so a rule counts at once and in every month, with no scoring.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

import pyarrow as pa

from botsieve.causes.cause import Cause, InvalidTraffic, OwnCases, followed
from botsieve.columns.definition import Holds
from botsieve.columns.tables import TABLES
from botsieve.errors import BotsieveError, NotFound
from botsieve.filters.checking import checked
from botsieve.filters.columns import column_named
from botsieve.filters.compiling import compiled
from botsieve.filters.terms import conditions
from botsieve.wording import counted
from botsieve.workspace import Period, Snapshot
from botsieve.workspace.keys import ERASED
from botsieve.workspace.queries import Queries

Action = Literal["queue", "confirm", "exempt"]
Per = Literal["minute", "hour", "day", "week"]

ACTIONS: dict[Action, str] = {
    "queue": "Queue for review",
    "confirm": "Confirm as a standing decision",
    "exempt": "Exempt from every flag",
}
SECONDS: dict[Per, int] = {"minute": 60, "hour": 3_600, "day": 86_400, "week": 604_800}
CASE_KIND = "rule"

_LOST_BY_ERASURE = {
    name
    for holds in (Holds.IDENTITY, Holds.URL, Holds.DETAIL)
    for name in TABLES["clicks"].holding(holds)
}
_NO_CLICKS = pa.schema({"click_id": pa.string()}).empty_table()


@dataclass(frozen=True)
class RuleTerms:
    """What a person chooses."""

    name: str
    where: str
    action: Action = "queue"
    limit: int | None = None
    """So many of a visitor's matching clicks pass in any one `per`. The further ones are taken."""
    per: Per = "day"
    category: InvalidTraffic = InvalidTraffic.SOPHISTICATED
    note: str = ""

    @property
    def allowance(self) -> str:
        """As words to follow the filter."""
        if not self.limit:
            return ""
        return f", beyond a visitor's first {counted(self.limit, 'click')} in any {self.per}"

    @property
    def look_back(self) -> timedelta:
        return timedelta(seconds=SECONDS[self.per] if self.limit else 0)

    def __str__(self) -> str:
        return f"{ACTIONS[self.action]}: {self.where}{self.allowance}"


@dataclass(frozen=True)
class OwnRule:
    """One version of a rule."""

    rule_id: int
    version: int
    terms: RuleTerms
    removed: bool
    made_by: str
    made_at: datetime

    def __str__(self) -> str:
        return f"“{self.terms.name}” (rule {self.rule_id}, version {self.version})"

    @property
    def subject(self) -> str:
        """What its standing decisions are filed under. It outlasts a change of name."""
        return f"Rule {self.rule_id}"

    @property
    def sentence(self) -> str:
        """A store may read it, so it leaves out the filter, which may name others."""
        terms = self.terms
        return f"Matches the rule “{terms.name}”, version {self.version}{terms.allowance}."

    @property
    def cause(self) -> Cause:
        title = self.terms.name.replace("{", "{{").replace("}", "}}")
        return Cause(
            name=f"rule-{self.rule_id}",
            title=self.terms.name,
            category=self.terms.category,
            # A person has named these clicks, which outweighs all but the deny list.
            cases=OwnCases(CASE_KIND, title, precedence=90, source=str(self.rule_id)),
        )


def versions(store: Queries, of_rule: int | None = None) -> list[OwnRule]:
    """Of one rule or of all, oldest first. A removal is a version too."""
    rows = store.rows(
        """
        SELECT rule_id, version, name, filter, action, allowed, period_s, category, note,
            removed, made_by, made_at
        FROM own_rules WHERE rule_id = coalesce($rule, rule_id) ORDER BY rule_id, version
        """,
        rule=of_rule,
    )
    periods = {seconds: per for per, seconds in SECONDS.items()}
    return [
        OwnRule(
            rule_id,
            version,
            RuleTerms(name, where, action, limit, periods[seconds], InvalidTraffic(category), note),
            *made,
        )
        for rule_id, version, name, where, action, limit, seconds, category, note, *made in rows
    ]


def own_rules(store: Queries, *, removed_too: bool = False) -> list[OwnRule]:
    """The newest version of each."""
    newest = {rule.rule_id: rule for rule in versions(store)}
    return [rule for rule in newest.values() if removed_too or not rule.removed]


def rule_named(store: Queries, name: str | int, *, removed_too: bool = False) -> OwnRule:
    """By its name in any letter case, or by its number."""
    rules = own_rules(store, removed_too=removed_too)
    # A removed rule's name can be used again.
    for rule in sorted(rules, key=lambda each: (each.removed, -each.rule_id)):
        if str(name).strip().casefold() in (rule.terms.name.casefold(), str(rule.rule_id)):
            return rule
    raise NotFound(f"There is no own rule {name!r}.")


def fault_of(snapshot: Snapshot, rule: OwnRule) -> str | None:
    """Why it takes no clicks any more: its column's import may have been taken back."""
    try:
        checked(snapshot, rule.terms.where)
    except BotsieveError as error:
        return str(error)
    return None


def clicks_taken(snapshot: Snapshot, rule: OwnRule, period: Period) -> pa.Table:
    """The `click_id` of each of the period's clicks that match it, and are beyond its limit."""
    if fault_of(snapshot, rule):
        return _NO_CLICKS
    terms = rule.terms
    read = period.widened(terms.look_back, timedelta(0))
    whole = checked(snapshot, terms.where)
    where = compiled(snapshot, read, whole)
    matching = f"FROM clicks WHERE time >= $start AND time < $end AND {where.sql}"
    columns = (column_named(snapshot, each.column) for each in conditions(whole))
    if any(_LOST_BY_ERASURE.intersection(column.made_from) for column in columns):
        matching += f" AND NOT ends_with(ip, '{ERASED}')"  # or an emptied value would match
    if not terms.limit:
        return snapshot.scan("clicks", read, f"SELECT click_id {matching}", **where.arguments)
    return snapshot.scan(
        "clicks",
        read,
        f"""
        SELECT click_id {matching}
        QUALIFY time >= $start + $within AND time - lag(time, $limit) OVER (
            PARTITION BY {followed(agents=True)} ORDER BY time, click_id
        ) < $within
        """,
        within=terms.look_back,
        limit=terms.limit,
        **where.arguments,
    )
