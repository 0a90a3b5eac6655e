"""Add, change and remove a team's own rules. Each is a new version, and counts at once."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from botsieve.causes.cause import InvalidTraffic
from botsieve.causes.own_rules import ACTIONS, SECONDS, OwnRule, RuleTerms, own_rules, rule_named
from botsieve.errors import BotsieveError
from botsieve.filters.checking import checked
from botsieve.filters.columns import column_named
from botsieve.filters.terms import EVERYTHING, Condition, Filter, all_of, conditions, parts_of
from botsieve.review.decisions import Outcome
from botsieve.review.standing import apply_standing, take_back_standing
from botsieve.workspace import Snapshot, Transaction, Workspace

_CHOICES: dict[str, Collection[str]] = {
    "action": ACTIONS,
    "per": SECONDS,
    "category": [*InvalidTraffic],
}
_SOURCES = ("source", "publisher", "referrer_site", "utm_source")
_LONGEST_NAME = 80
_LARGEST_LIMIT = 1_000_000


@dataclass(frozen=True)
class Saved:
    rule: OwnRule
    outcomes: list[Outcome]
    """What standing decisions confirmed at once."""

    def __str__(self) -> str:
        done = "Removed" if self.rule.removed else "Saved"
        return " ".join([f"{done} {self.rule}.", *map(str, self.outcomes)])


def add_rule(workspace: Workspace, name: str, where: str, **terms: Any) -> Saved:
    """Make a filter a named cause. `terms` are `action`, `limit`, `per`, `category` and `note`."""
    return save_rule(workspace, RuleTerms(name, where, **terms))


def change_rule(workspace: Workspace, rule: str | int, **changes: Any) -> Saved:
    """A new version of the rule with this name or number. What it has confirmed stays so."""
    present = rule_named(workspace.read(), rule)
    return save_rule(workspace, replace(present.terms, **changes), present.rule_id)


def save_rule(workspace: Workspace, terms: RuleTerms, rule_id: int | None = None) -> Saved:
    terms = sound_terms(workspace.read(), terms)
    with workspace.write("change rule") as change:
        rule = put_rule(change, terms, rule_id)
    return Saved(rule, apply_standing(workspace))


def remove_rule(workspace: Workspace, rule: str | int, *, take_back: bool = False) -> Saved:
    """Its versions stay on record. So do its standing decisions, unless they are taken back too."""
    with workspace.write("change rule") as change:
        last = drop_rule(change, rule)
    if take_back:
        return Saved(last, take_back_standing(workspace, last.subject, change.summary))
    return Saved(last, apply_standing(workspace))


def sound_terms(snapshot: Snapshot, terms: RuleTerms) -> RuleTerms:
    """The terms as they are stored. Raises where they make no rule."""
    name, where = " ".join(terms.name.split()), checked(snapshot, terms.where)
    if not 0 < len(name) <= _LONGEST_NAME or name.isdecimal():
        raise BotsieveError(f"Name the rule in words, with at most {_LONGEST_NAME} letters.")
    if where == EVERYTHING:
        raise BotsieveError("A rule needs a filter, or it would take every click.", option="where")
    if outcomes := _outcomes_in(snapshot, where):
        raise BotsieveError(
            f"A rule goes by what the log says of a click, and {outcomes[0]} can change later. "
            "Leave it out of the filter."
        )
    for field, allowed in _CHOICES.items():
        if getattr(terms, field) not in allowed:
            raise BotsieveError(f"A rule's {field} is one of: {', '.join(allowed)}.", option=field)
    if not 0 <= (terms.limit or 0) <= _LARGEST_LIMIT:
        raise BotsieveError(f"A limit is 1 to {_LARGEST_LIMIT:,} clicks.", option="limit")
    if terms.limit and terms.action == "exempt":
        raise BotsieveError("A rule that exempts clicks has no limit.", option="limit")
    return replace(
        terms,
        name=name,
        where=str(where),
        limit=terms.limit or None,
        category=InvalidTraffic(terms.category),
        note=terms.note.strip(),
    )


def fit_for_a_rule(snapshot: Snapshot, where: Filter) -> Filter:
    """The filter without its parts on what became of the clicks."""
    return all_of(*(part for part in parts_of(where) if not _outcomes_in(snapshot, part)))


def suggested_name(snapshot: Snapshot, where: Filter) -> str:
    """After the source that the filter names, if any. Stores read it, so it quotes nothing else."""
    for part in parts_of(where):
        if isinstance(part, Condition) and part.column in _SOURCES and len(part.values) == 1:
            return f"Clicks from {part.values[0]}"[:_LONGEST_NAME]
    return f"Own rule {len(own_rules(snapshot, removed_too=True)) + 1}"


def put_rule(change: Transaction, terms: RuleTerms, rule_id: int | None) -> OwnRule:
    """`terms` are sound. Without `rule_id` the rule is new."""
    for other in own_rules(change):
        if other.rule_id != rule_id and other.terms.name.casefold() == terms.name.casefold():
            raise BotsieveError(f"There is already a rule {other}. Choose another name.")
    if rule_id is None:
        number, version = change.next_id("own_rules", "rule_id"), 1
    elif (present := rule_named(change, rule_id)).terms == terms:
        raise BotsieveError(f"That changes nothing in {present}.")
    else:
        number, version = rule_id, present.version + 1
    rule = _append(change, OwnRule(number, version, terms, False, change.actor, change.at))
    change.summary = f"Saved {rule}. {terms}" + f". {terms.note}" * bool(terms.note)
    return rule


def drop_rule(change: Transaction, name: str | int) -> OwnRule:
    rule = rule_named(change, name)
    change.summary = f"Removed {rule}"
    last = OwnRule(rule.rule_id, rule.version + 1, rule.terms, True, change.actor, change.at)
    return _append(change, last)


def _append(change: Transaction, rule: OwnRule) -> OwnRule:
    terms = rule.terms
    change.insert(
        "own_rules",
        rule_id=rule.rule_id,
        version=rule.version,
        name=terms.name,
        filter=terms.where,
        allowed=terms.limit,
        period_s=SECONDS[terms.per],
        action=terms.action,
        category=terms.category.value,
        note=terms.note,
        removed=rule.removed,
        made_by=rule.made_by,
        made_at=rule.made_at,
    )
    return rule


def _outcomes_in(snapshot: Snapshot, where: Filter) -> list[str]:
    return [
        each.column for each in conditions(where) if column_named(snapshot, each.column).outcome
    ]
