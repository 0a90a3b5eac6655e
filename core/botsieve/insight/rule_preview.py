"""What a plain rule would flag at other limits, before they are saved."""

from dataclasses import dataclass

import pandas as pd

from botsieve.causes.cause import Cause, Limits
from botsieve.causes.registry import flagged_by
from botsieve.models.clicks.flagging import traffic_of
from botsieve.models.clicks.staleness import stale_months
from botsieve.models.registry import active_card
from botsieve.review.cases import Stake
from botsieve.review.frames import among
from botsieve.review.queue import CLEARED_BEFORE, QueueInputs, queue_in, unspared, with_status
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


def preview_rule(workspace: Workspace, month: str, cause: Cause, limits: Limits) -> RulePreview:
    """Changes nothing. Allowed and exempt clicks are left out, as in the queue."""
    snapshot = workspace.read()
    queued = queue_in(snapshot, month)
    if limits == snapshot.settings(type(limits)) and month not in stale_months(workspace):
        clicks = queued[flagged_by(queued, cause)]
    else:
        clicks = _found_afresh(workspace, month, cause, limits)
    held = queued[queued["causes"] == cause.name]
    undecided = clicks["status"].isin(["open", CLEARED_BEFORE])
    ham = (clicks["status"] == "cleared") | (undecided & (clicks["label"] == 0))
    return RulePreview(
        flagged=Stake.of(clicks),
        joining=Stake.of(clicks[~among(clicks["click_id"], queued["click_id"])]),
        leaving=Stake.of(held[~among(held["click_id"], clicks["click_id"])]),
        ham=int(ham.sum()),
    )


def _found_afresh(workspace: Workspace, month: str, cause: Cause, limits: Limits) -> pd.DataFrame:
    snapshot = workspace.read()
    bounds = snapshot.period(month).bounds
    stored = "SELECT click_id, time, score FROM click_scores WHERE time >= $start AND time < $end"
    scores = snapshot.arrow(stored, **bounds) if cause.after_scoring else None
    traffic = traffic_of(snapshot, month, active_card(workspace, "clicks"), scores)
    rows = snapshot.arrow(
        """
        SELECT click_id, time, ip, user_id, asn, store_id, category_id, price, label
        FROM clicks SEMI JOIN flags USING (click_id) WHERE time >= $start AND time < $end
        """,
        flags=cause.flags(traffic, limits),
        **bounds,
    )
    return with_status(snapshot, unspared(QueueInputs.of(snapshot, month), rows))
