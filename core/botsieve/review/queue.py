"""The month's flagged clicks, each with its case, its price and where it stands."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import lru_cache

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.causes import deny_list as denied
from botsieve.causes.cause import NO_FLAGS
from botsieve.causes.declared_crawler import CrawlerLimits
from botsieve.causes.own_rules import CASE_KIND, OwnRule, clicks_taken, fault_of, own_rules
from botsieve.ingest.settings import ImportSettings
from botsieve.review.frames import among, exact_frame
from botsieve.review.grouping import with_cases
from botsieve.review.lists import Listing, allow_list, deny_list
from botsieve.review.prices import AS_BILLED, with_amounts
from botsieve.review.settings import ReviewSettings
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
    is neither allowed nor exempt. Beside the click's own columns there are `case_id`, `score`,
    `model_id`, `causes` (their names, parted by spaces), `evidence`, `amount` (a decimal,
    missing where there is no price), the standing `verdict` with its `method` and `decision_id`,
    `source_id` (the `case_id`, or in a category's case the crawler's own id) and `status`:

    - `open`: waits for a decision. These, and only these, are the undecided clicks.
    - `confirmed` or `cleared`: decided as spam or ham.
    - `removed`: imported as spam. It is flagged, but already removed, and needs no decision.
    - `resting`: its source was cleared before and has done nothing new. It is billed.
    """
    return queue_in(workspace.read(), month).copy(deep=False)


def clicks_in_case(queue: pd.DataFrame, case_id: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What a case is about now, and all of it. The first is its open clicks, or with none those
    that can be decided anew."""
    whole = queue[(queue["case_id"] == case_id) | (queue["source_id"] == case_id)]
    waiting, billable = whole[whole["status"] == "open"], whole[whole["status"] != "removed"]
    return next((part for part in (waiting, billable) if len(part)), whole), whole


def with_status(snapshot: Snapshot, clicks: pa.Table) -> pd.DataFrame:
    """Add `amount`, `verdict`, `method`, `decision_id` and `status` to rows of clicks."""
    return _with_verdicts(snapshot, _priced(snapshot, clicks))


@lru_cache(maxsize=4)
def queue_in(snapshot: Snapshot, month: str) -> pd.DataFrame:
    """`queued_clicks` as of one snapshot. The frame is shared: do not change it."""
    clicks = _with_verdicts(snapshot, suspects(QueueInputs.of(snapshot, month)))
    cleared = among(clicks["click_id"], _cleared_before(snapshot, clicks))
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
    rules: tuple[OwnRule, ...]
    rates: tuple[object, ...]
    closings: tuple[object, ...]
    settings: tuple[Section, ...] = field(hash=False)

    @classmethod
    def of(cls, snapshot: Snapshot, month: str) -> "QueueInputs":
        return _inputs(snapshot, month)


@lru_cache(maxsize=2)
def _inputs(snapshot: Snapshot, month: str) -> QueueInputs:
    period = snapshot.period(month)
    rules = tuple(rule for rule in own_rules(snapshot) if not fault_of(snapshot, rule))
    look_back = max((rule.terms.look_back for rule in rules), default=timedelta(0))
    read = period.widened(look_back, timedelta(0))
    parts = (*snapshot.parts("clicks", read), *snapshot.parts("click_flags", period))
    rates = tuple(snapshot.rows("FROM rates"))
    closings = tuple(snapshot.rows("SELECT closing_id FROM live_closings"))
    lists = allow_list(snapshot), deny_list(snapshot)
    settings = snapshot.site, snapshot.settings(CrawlerLimits), snapshot.settings(ImportSettings)
    return QueueInputs(snapshot, period, parts, *lists, rules, rates, closings, settings)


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
        listed=_named_by_people(inputs),
        **inputs.period.bounds,
    )
    flags = unspared(inputs, flags)
    return _priced(inputs.snapshot, with_cases(inputs.snapshot, inputs.period, flags))


def unspared(inputs: QueueInputs, clicks: pa.Table) -> pa.Table:
    """Those of the month's clicks that neither the allow list nor a rule keeps out of the queue."""
    if inputs.allowed.entries:
        clicks = clicks.filter(pa.array(inputs.allowed.match(exact_frame(clicks)) == 0, pa.bool_()))
    for rule in inputs.rules:
        if rule.terms.action == "exempt":
            exempt = clicks_taken(inputs.snapshot, rule, inputs.period)["click_id"]
            clicks = clicks.filter(pc.invert(pc.is_in(clicks["click_id"], exempt)))
    return clicks


def _priced(snapshot: Snapshot, clicks: pa.Table) -> pa.Table:
    by_rate = clicks["time"].filter(clicks["price"].is_null())
    return snapshot.arrow(
        f"""
        WITH entered AS (
            SELECT click_id, any_value(amount) AS amount
            FROM ({AS_BILLED}) SEMI JOIN given USING (click_id)
            WHERE time BETWEEN $min AND $max GROUP BY click_id
        )
        SELECT today.*
            REPLACE (if(entered.click_id IS NULL, today.amount, entered.amount) AS amount)
        FROM ({with_amounts(snapshot, "FROM given")}) AS today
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


def _cleared_before(snapshot: Snapshot, clicks: pd.DataFrame) -> "pd.Series[str]":
    """The ids of the month's open clicks that are more of what was cleared before.

    A cleared source comes back only with new behaviour: if it sets off another cause, grows past
    `return_factor`, or turns mostly to a new store. After a later confirmation, all is new.
    The model's flag is nothing new in a declared crawler: it was known to be a bot when cleared.
    """
    cleared_cases = snapshot.frame(
        """
        SELECT DISTINCT case_id FROM decided_clicks
        WHERE decision_id IN (SELECT decision_id FROM live_decisions WHERE verdict = 'ham')
            AND split_part(case_id, ':', 1) NOT IN ('scattered', $rule)
        """,
        rule=CASE_KIND,  # a rule's case is no source: whoever wrote it wants each month's clicks
    )
    waiting = clicks.loc[
        (clicks["status"] == "open") & clicks["source_id"].isin(cleared_cases["case_id"]),
        ["click_id", "time", "source_id", "causes", "store_id"],
    ].rename(columns={"source_id": "case_id"})  # as decisions store it
    if waiting.empty:
        return waiting["click_id"]
    return snapshot.frame(
        """
        WITH theirs AS (
            SELECT click_id FROM decided_clicks WHERE case_id IN (SELECT case_id FROM waiting)
        ),
        decided AS (
            SELECT case_id, verdict, decision_id, time, causes, store_id, seen_until
            FROM decided_clicks SEMI JOIN theirs USING (click_id)
            JOIN live_decisions USING (decision_id)
            QUALIFY decision_id = max(decision_id) OVER (PARTITION BY click_id)
                AND method = 'analyst'
        ),
        cleared_months AS (
            SELECT case_id, count(*) AS clicks, min(seen_until) AS seen_until,
                list(DISTINCT causes) AS causes, list(DISTINCT store_id) AS stores
            FROM decided GROUP BY case_id, month_of(time)
            HAVING bool_and(verdict = 'ham')
        ),
        cleared AS (
            SELECT case_id, max(clicks) AS clicks, min(seen_until) AS seen_until,
                flatten(list(stores)) AS stores,
                string_split(array_to_string(flatten(list(causes)), ' '), ' ') AS causes
            FROM cleared_months
            WHERE case_id IN (
                SELECT case_id FROM decided GROUP BY case_id
                HAVING arg_max(verdict, decision_id) = 'ham'
            )
            GROUP BY case_id
        ),
        since AS (
            SELECT click_id, case_id, cleared.clicks AS cleared_clicks,
                NOT list_has_all(
                    cleared.causes || if(starts_with(case_id, 'crawler:'), ['model'], []),
                    string_split(waiting.causes, ' ')
                ) AS new_cause,
                if(
                    store_id IS NULL OR list_contains(stores, store_id::VARCHAR),
                    0,
                    count(*) OVER (PARTITION BY case_id, store_id)
                ) AS at_new_store
            FROM waiting JOIN cleared USING (case_id)
            WHERE time >= seen_until
        )
        SELECT unnest(list(click_id)) AS click_id FROM since GROUP BY case_id
        HAVING NOT bool_or(new_cause)
            AND count(*) <= $factor * max(cleared_clicks)
            AND max(at_new_store) <= count(*) / 2
        """,
        waiting=waiting,
        factor=snapshot.settings(ReviewSettings).return_factor,
    )["click_id"]


def _named_by_people(inputs: QueueInputs) -> pa.Table:
    """The flags of the deny list and of own rules, with the columns of stored ones."""
    snapshot, period = inputs.snapshot, inputs.period
    flagging = [rule for rule in inputs.rules if rule.terms.action != "exempt"]
    flags = pa.concat_tables([_denied(inputs), *(_by_rule(inputs, rule) for rule in flagging)])
    return snapshot.arrow(
        f"""
        WITH scores AS (
            SELECT click_id, score, model_id FROM click_scores SEMI JOIN flags USING (click_id)
            WHERE time >= $start AND time < $end
        )
        SELECT {_DETAILS}, cause, finding_id, evidence, score, model_id
        FROM clicks JOIN flags USING (click_id) LEFT JOIN scores USING (click_id)
        WHERE time >= $start AND time < $end
        """,
        flags=flags,
        **(period if len(flags) else Period(period.start, period.start)).bounds,
    )


def _denied(inputs: QueueInputs) -> pa.Table:
    if not inputs.denied.entries:
        return NO_FLAGS
    hits = inputs.denied.clicks(inputs.snapshot, inputs.period, "click_id, time, ip, asn, user_id")
    return inputs.snapshot.arrow(
        """
        SELECT click_id::VARCHAR AS click_id, $cause AS cause,
            if(scope = 'asn', 'AS', scope || ' ') || value AS finding_id,
            format($sentence, note) AS evidence
        FROM hits JOIN list_entries USING (entry_id)
        """,
        cause=denied.CAUSE.name,
        sentence=denied.SENTENCE,
        hits=hits[["click_id", "entry_id"]],
    )


def _by_rule(inputs: QueueInputs, rule: OwnRule) -> pa.Table:
    return inputs.snapshot.arrow(
        "SELECT click_id, $cause AS cause, $source AS finding_id, $sentence AS evidence FROM taken",
        taken=clicks_taken(inputs.snapshot, rule, inputs.period),
        cause=rule.cause.name,
        source=str(rule.rule_id),
        sentence=rule.sentence,
    )
