"""How an own rule has done: the clicks that it takes, and what analysts made of them."""

from dataclasses import dataclass

from botsieve.causes.own_rules import OwnRule, clicks_taken, versions
from botsieve.wording import counted
from botsieve.workspace import Snapshot

# A standing decision that was taken back leaves a click with no verdict, which is an overturn too.
_OF_ITS_FLAGS = """
    WITH flagged AS (
        SELECT click_id, bool_or(method = 'standing' AND subject = $subject) AS by_itself
        FROM decided_clicks JOIN decisions USING (decision_id)
        WHERE $cause IN string_split(causes, ' ') GROUP BY click_id
    )
    SELECT count(*) FILTER (verdict = 'spam'),
        count(*) FILTER (verdict = 'ham' OR (verdict IS NULL AND by_itself))
    FROM flagged LEFT JOIN click_verdicts USING (click_id)
"""
_OF_ITS_EXEMPTIONS = """
    SELECT count(*) FILTER (verdict = 'ham'), count(*) FILTER (verdict = 'spam')
    FROM click_verdicts SEMI JOIN taken USING (click_id)
    WHERE method = 'analyst' AND decided_at >= $since
"""


@dataclass(frozen=True)
class RuleRecord:
    hits: dict[str, int]
    """By month, for the present version."""
    upheld: int
    overturned: int
    """Clicks that it flagged and an analyst cleared or took back; or that it exempts and an analyst
    has confirmed. This and `upheld` cover all its versions."""

    def __str__(self) -> str:
        hits = counted(sum(self.hits.values()), "hit")
        if not (decided := self.upheld + self.overturned):
            return f"{hits}, none decided yet"
        return f"{hits}, {self.overturned:,} of {decided:,} decided overturned by analysts"


def record_of(snapshot: Snapshot, rule: OwnRule) -> RuleRecord:
    months = snapshot.months("clicks")
    taken = {month: clicks_taken(snapshot, rule, snapshot.period(month)) for month in months}
    if rule.terms.action == "exempt":
        since = versions(snapshot, rule.rule_id)[0].made_at
        counts = [
            snapshot.rows(_OF_ITS_EXEMPTIONS, taken=t, since=since)[0] for t in taken.values()
        ]
    else:
        counts = snapshot.rows(_OF_ITS_FLAGS, cause=rule.cause.name, subject=rule.subject)
    return RuleRecord(
        hits={month: len(clicks) for month, clicks in taken.items()},
        upheld=sum(upheld for upheld, _ in counts),
        overturned=sum(overturned for _, overturned in counts),
    )
