"""The month's flagged clicks, each with its case, its price and where it stands."""

from dataclasses import dataclass, field
from functools import lru_cache

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.causes import deny_list as denied
from botsieve.causes.declared_crawler import CrawlerLimits
from botsieve.ingest.settings import ImportSettings
from botsieve.review.cleared_before import cleared_before
from botsieve.review.frames import among, exact_frame
from botsieve.review.grouping import with_cases
from botsieve.review.lists import Listing, allow_list, deny_list
from botsieve.review.prices import with_amounts
from botsieve.workspace import Part, Period, Section, Snapshot, Workspace

CLEARED_BEFORE = "resting"
"""The status, as the exports and the API spell it."""

STATUSES = {
    "open": "Open",
    "confirmed": "Confirmed",
    "cleared": "Cleared",
    CLEARED_BEFORE: "Cleared before",
    "removed": "Removed before import",
    "unflagged": "Not flagged",
}

_DETAILS = (
    "click_id, time, ip, user_id, user_agent, store_id, store_name, category_id, price, asn, host, "
    "country, label"
)


def queued_clicks(workspace: Workspace, month: str) -> pd.DataFrame:
    """One row, in time order, for each click that counts as flagged.

    That is each click that the model, a rule, a spike or the deny list puts in the queue, and that
    the allow list does not keep out. Beside the click's own columns there are `case_id`, `score`,
    `model_id`, `causes` (their names, parted by spaces), `evidence`, `amount` (a decimal,
    missing where there is no price), the standing `verdict` with its `method` and `decision_id`,
    `source_id` (the `case_id`, or in a category's case the crawler's own id) and `status`:

    - `open`: waits for a decision. These, and only these, are the undecided clicks.
    - `confirmed` or `cleared`: decided as spam or ham.
    - `removed`: imported as spam. It is flagged, but already removed, and needs no decision.
    - `resting`: its source was cleared before and has done nothing new. It is billed.
    """
    return queue_in(workspace.read(), month).copy(deep=False)


def with_status(snapshot: Snapshot, clicks: pa.Table) -> pd.DataFrame:
    """Add `amount`, `verdict`, `method`, `decision_id` and `status` to rows of clicks."""
    return _with_verdicts(snapshot, _priced(snapshot, clicks))


@lru_cache(maxsize=4)
def queue_in(snapshot: Snapshot, month: str) -> pd.DataFrame:
    """`queued_clicks` as of one snapshot. The frame is shared: do not change it."""
    clicks = _with_verdicts(snapshot, suspects(QueueInputs.of(snapshot, month)))
    cleared = among(clicks["click_id"], cleared_before(snapshot, clicks))
    return clicks.assign(status=clicks["status"].mask(cleared, CLEARED_BEFORE))


@dataclass(frozen=True)
class QueueInputs:
    """All that decides which clicks are flagged and what they are worth.

    As a cache key it outlasts any decision, so deciding never works the month out again.
    """

    snapshot: Snapshot = field(compare=False)
    period: Period
    parts: tuple[Part, ...]
    allowed: Listing
    denied: Listing
    rates: tuple[object, ...]
    closings: tuple[object, ...]
    settings: tuple[Section, ...] = field(hash=False)

    @classmethod
    def of(cls, snapshot: Snapshot, month: str) -> "QueueInputs":
        return _inputs(snapshot, month)


@lru_cache(maxsize=2)
def _inputs(snapshot: Snapshot, month: str) -> QueueInputs:
    period = snapshot.period(month)
    parts = (*snapshot.parts("clicks", period), *snapshot.parts("click_flags", period))
    rates = tuple(snapshot.rows("FROM rates"))
    closings = tuple(snapshot.rows("SELECT closing_id FROM live_closings"))
    lists = allow_list(snapshot), deny_list(snapshot)
    settings = snapshot.site, snapshot.settings(CrawlerLimits), snapshot.settings(ImportSettings)
    return QueueInputs(snapshot, period, parts, *lists, rates, closings, settings)


@lru_cache(maxsize=4)
def suspects(inputs: QueueInputs) -> pa.Table:
    """The flagged clicks in time order with their cases and amounts, whatever has been decided."""
    flags = inputs.snapshot.arrow(
        f"""
        -- An import can give or take back a label after the flags have copied it.
        WITH removed AS (
            SELECT click_id FROM clicks WHERE time >= $start AND time < $end AND label = 1
        ), relabelled AS (
            SELECT * REPLACE (if(click_id IN (FROM removed), 1::TINYINT, nullif(label, 1)) AS label)
            FROM click_flags WHERE time >= $start AND time < $end
        )
        SELECT {_DETAILS}, cause, finding_id, evidence, score, model_id FROM relabelled
        UNION ALL BY NAME
        FROM listed
        """,
        listed=_denied(inputs),
        **inputs.period.bounds,
    )
    if inputs.allowed.entries:
        flags = flags.filter(pa.array(inputs.allowed.match(exact_frame(flags)) == 0))
    return _priced(inputs.snapshot, with_cases(inputs.snapshot, inputs.period, flags))


def _priced(snapshot: Snapshot, clicks: pa.Table) -> pa.Table:
    """A closed month's click keeps the amount that it was billed at, whatever the rates are now."""
    by_rate = clicks["time"].filter(clicks["price"].is_null())
    return snapshot.arrow(
        f"""
        WITH entries AS (
            SELECT closing_id, click_id, time, amount FROM closed_clicks
            UNION ALL
            SELECT closing_id, click_id, time, amount FROM adjusted_clicks
        ), entered AS (
            SELECT click_id, any_value(amount) AS amount
            FROM entries SEMI JOIN live_closings USING (closing_id) SEMI JOIN given USING (click_id)
            WHERE time BETWEEN $min AND $max GROUP BY click_id
        )
        SELECT today.*
            REPLACE (if(entered.click_id IS NULL, today.amount, entered.amount) AS amount)
        FROM ({with_amounts("FROM given")}) AS today
        LEFT JOIN entered ON entered.click_id = today.click_id
        ORDER BY today.time, today.click_id
        """,
        given=clicks,
        **pc.min_max(by_rate).as_py(),
    )


def _with_verdicts(snapshot: Snapshot, clicks: pa.Table) -> pd.DataFrame:
    """`clicks` are in time order. Only their ids pass through the query, which keeps it quick."""
    span = pc.min_max(clicks["time"]).as_py()
    verdicts = snapshot.arrow(
        """
        SELECT verdict, method, decision_id,
            CASE
                WHEN label = 1 THEN 'removed'
                WHEN verdict = 'ham' THEN 'cleared'
                WHEN verdict = 'spam' THEN 'confirmed'
                ELSE 'open'
            END AS status
        FROM given
        LEFT JOIN (FROM click_verdicts WHERE time BETWEEN $min AND $max) USING (click_id)
        ORDER BY given.time, click_id
        """,
        given=clicks.select(["click_id", "time", "label"]),
        **span,
    )
    return pd.concat([exact_frame(clicks), exact_frame(verdicts)], axis="columns")


def _denied(inputs: QueueInputs) -> pa.Table:
    """The deny list's clicks, shaped like flags."""
    snapshot, entries = inputs.snapshot, inputs.denied.entries
    period = inputs.period if entries else Period(inputs.period.start, inputs.period.start)
    hits = inputs.denied.clicks(snapshot, period, "click_id, time, ip, asn, user_id")
    return snapshot.arrow(
        f"""
        WITH listed AS (
            SELECT click_id::VARCHAR AS click_id,
                if(scope = 'asn', 'AS', scope || ' ') || value AS finding_id,
                format($sentence, note) AS evidence
            FROM hits JOIN list_entries USING (entry_id)
        ),
        scores AS (
            SELECT click_id, score, model_id FROM click_scores WHERE time >= $start AND time < $end
        )
        SELECT {_DETAILS}, $cause AS cause, finding_id, evidence, score, model_id
        FROM clicks JOIN listed USING (click_id) LEFT JOIN scores USING (click_id)
        WHERE time >= $start AND time < $end
        """,
        cause=denied.CAUSE.name,
        sentence=denied.SENTENCE,
        hits=hits[["click_id", "entry_id"]],
        **period.bounds,
    )
