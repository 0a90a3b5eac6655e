"""What a plain rule would flag at other limits, before they are saved."""

from dataclasses import dataclass

import pandas as pd

from botsieve.causes.rules import RULES, rule_flags
from botsieve.causes.settings import RuleSettings
from botsieve.models.clicks.staleness import stale_months
from botsieve.models.registry import active_card
from botsieve.review.cases import Stake
from botsieve.review.frames import among
from botsieve.review.lists import allow_list
from botsieve.review.queue import queue_in, with_status
from botsieve.workspace import Workspace


@dataclass(frozen=True)
class RulePreview:
    """One rule's effect on a month, against the queue as it was last scored."""

    flagged: Stake
    joining: Stake
    """Clicks that would come into the queue."""
    leaving: Stake
    """Clicks that only this rule holds there, and that it would let go."""
    ham: int
    """How many of the flagged clicks an analyst has cleared, or an import has labelled as ham."""


def only_rule(limits: RuleSettings, cause: str) -> RuleSettings:
    """The limits of one rule, with the others turned off."""
    kept = limits.model_dump(include={cause, *RULES[cause][1]})
    return RuleSettings.model_validate(dict.fromkeys(RULES, False) | kept)


def preview_rule(workspace: Workspace, month: str, cause: str, limits: RuleSettings) -> RulePreview:
    """Changes nothing. The allow list wins here, as it does in the queue."""
    snapshot = workspace.read()
    queued = queue_in(snapshot, month)
    as_saved = only_rule(limits, cause) == only_rule(snapshot.settings(RuleSettings), cause)
    if as_saved and month not in stale_months(workspace):
        clicks = queued[queued["causes"].str.contains(cause, regex=False)]
    else:
        clicks = _flagged_by(workspace, month, only_rule(limits, cause))
    held = queued[queued["causes"] == cause]
    undecided = clicks["status"].isin(["open", "resting"])
    ham = (clicks["status"] == "cleared") | (undecided & (clicks["label"] == 0))
    return RulePreview(
        flagged=Stake.of(clicks),
        joining=Stake.of(clicks[~among(clicks["click_id"], queued["click_id"])]),
        leaving=Stake.of(held[~among(held["click_id"], clicks["click_id"])]),
        ham=int(ham.sum()),
    )


def _flagged_by(workspace: Workspace, month: str, limits: RuleSettings) -> pd.DataFrame:
    snapshot = workspace.read()
    agents = active_card(workspace, "clicks").labels != "declared"
    rows = snapshot.arrow(
        """
        SELECT click_id, time, ip, user_id, asn, store_id, category_id, price, label
        FROM clicks SEMI JOIN flags USING (click_id) WHERE time >= $start AND time < $end
        """,
        flags=rule_flags(snapshot, month, limits, agents=agents)[["click_id"]],
        **snapshot.period(month).bounds,
    )
    clicks = with_status(snapshot, rows)
    return clicks[allow_list(snapshot).match(clicks) == 0]
