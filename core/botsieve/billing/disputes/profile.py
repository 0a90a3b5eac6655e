"""Count each store's billed clicks by what was checked, what came of it, and their devices.

Scores, rules and lists go on changing after a month is closed, so these counts are frozen with it.
A row's `subject` is `outcome`, `device`, `passed` or `flagged`. Its `kind` is one of `OUTCOMES`, a
device, or for the last two one of `CHECKS`.
"""

from dataclasses import dataclass
from datetime import timedelta

import pandas as pd
import pyarrow as pa

from botsieve.billing.ledger import Books
from botsieve.billing.standings import within
from botsieve.causes.own_rules import clicks_taken, fault_of, own_rules
from botsieve.models.clicks.staleness import ScoringInputs
from botsieve.review.lists import allow_list, deny_list
from botsieve.review.queue import CLEARED_BEFORE, queued_clicks

OUTCOMES = {
    "not flagged": "Checked, and not flagged",
    "cleared": "Flagged, and then found valid by an analyst",
    CLEARED_BEFORE: "Flagged, from a source that an analyst had found valid before",
    "open": "Flagged, and billed without a decision",
    "exempt": "From a source that is exempt from the checks",
    "unscored": "Not checked, since they had not been scored",
}


@dataclass(frozen=True)
class Check:
    passing: str
    """What it means to pass, in words for a store."""
    applies: str
    """SQL for whether it can judge a click. What a log lacks is not checked."""
    logs: timedelta = timedelta(0)
    """How long the logs must be for a pass to mean anything."""


_WEEK = timedelta(days=7)
_HAS_AGENT = "scored AND user_agent IS NOT NULL"
CHECKS = {
    "model": Check("The model does not take the visitor's behaviour for a bot's", "scored"),
    "declared_crawler": Check("The browser does not name itself as a crawler", _HAS_AGENT),
    "impostor": Check("The visitor does not pose as a big crawler, such as Googlebot", _HAS_AGENT),
    "data_centre": Check(
        "It is not from a busy visitor in a data centre", "scored AND hosting IS NOT NULL"
    ),
    "repeat_click": Check(
        "It is not one of a quick run of clicks on the same offer",
        "scored AND coalesce(offer_id, product_id, url) IS NOT NULL",
    ),
    "spike": Check("It is not part of a rise whose visitors behave unlike people", "scored", _WEEK),
    "patient_source": Check("Its source does not keep clicking day after day", "scored", _WEEK),
    "deny_list": Check("Its source is not on the deny list", "true"),
    # Together, since their names may tell of partners and other stores.
    "rule": Check("It matches none of the site's own rules against invalid clicks", "true"),
}
"""By the name of the cause. Other causes count in the outcomes, and are not claimed as passed."""

_DEVICE = """
    CASE
        WHEN user_agent IS NULL THEN 'Not recorded'
        WHEN crawler IS NOT NULL THEN 'Named crawlers'
        WHEN regexp_matches(user_agent, 'iPad|Tablet') THEN 'Tablets'
        WHEN regexp_matches(user_agent, 'Mobi|iPhone') THEN 'Phones'
        WHEN contains(user_agent, 'Android') THEN 'Tablets'
        WHEN regexp_matches(user_agent, 'Windows|Macintosh|X11|CrOS') THEN 'Computers'
        ELSE 'Others'
    END
"""


def profiles(books: Books, store_id: str | None = None) -> pa.Table:
    """The rows of `closed_profiles`, for one store or for all."""
    if not books.closing:
        return _counted(books, store_id)
    of_store = "store_id = coalesce($store, store_id)"
    frozen = f"FROM ({books.frozen('closed_profiles')}) WHERE {of_store}"
    if len(rows := books.snapshot.arrow(frozen, store=store_id)):
        return rows
    # An earlier release closed the month, and kept only whether each click was flagged.
    return books.snapshot.arrow(
        f"""
        SELECT store_id, 'outcome' AS subject, count(*) AS clicks, CASE
            WHEN flagged THEN if(decision_id IS NULL, 'open', 'cleared')
            WHEN score IS NULL THEN 'unscored'
            ELSE 'not flagged'
        END AS kind
        FROM ({books.ledger}) WHERE status = 'billable' AND {of_store} GROUP BY ALL
        """,
        store=store_id,
    )


def _counted(books: Books, store_id: str | None) -> pa.Table:
    assert books.month
    month = within(books.snapshot, books.month)
    queue = queued_clicks(books.workspace, books.month)[["click_id", "status", "causes"]]
    applying = [f"if({CHECKS[name].applies}, '{name}', NULL)" for name in _in_use(books)]
    return books.snapshot.arrow(
        f"""
        WITH removed AS (SELECT click_id FROM ({books.statuses}) WHERE status <> 'billable'),
        billed AS (
            SELECT clicks.* EXCLUDE (status), queue.status, causes,
                scores.click_id IS NOT NULL AS scored, click_id IN (FROM spared) AS exempt
            FROM (FROM clicks WHERE {month} AND store_id = coalesce($store, store_id)) AS clicks
            ANTI JOIN removed USING (click_id)
            LEFT JOIN (SELECT click_id FROM click_scores WHERE {month}) AS scores USING (click_id)
            LEFT JOIN queue USING (click_id)
        ),
        alike AS MATERIALIZED (
            SELECT store_id, {_DEVICE} AS device,
                CASE
                    WHEN exempt THEN 'exempt'
                    ELSE coalesce(status, if(scored, 'not flagged', 'unscored'))
                END AS outcome,
                if(exempt, NULL, concat_ws(' ', {", ".join(applying)})) AS checked_by,
                regexp_replace(coalesce(causes, ''), 'rule-\\d+', 'rule', 'g') AS flagged_by,
                max(time) AS time, count(*) AS clicks
            FROM billed GROUP BY ALL
        ),
        checked AS (SELECT *, unnest(string_split(checked_by, ' ')) AS name FROM alike),
        told AS (
            SELECT store_id, 'outcome' AS subject, outcome AS kind, time, clicks FROM alike
            UNION ALL
            SELECT store_id, 'device', device, time, clicks FROM alike
            UNION ALL
            SELECT store_id, if(name IN string_split(flagged_by, ' '), 'flagged', 'passed'), name,
                time, clicks
            FROM checked WHERE name <> ''
        )
        SELECT store_id, subject, kind, max(time) AS time, sum(clicks)::BIGINT AS clicks
        FROM told GROUP BY ALL ORDER BY ALL
        """,
        queue=pa.table({name: pa.array(queue[name], pa.string()) for name in queue}),
        spared=_spared(books),
        store=store_id,
    )


def _in_use(books: Books) -> list[str]:
    """The checks that the month's last scoring ran, and those that the queue makes itself."""
    snapshot = books.snapshot
    scoring = ScoringInputs.stored(snapshot, books.month or "")
    names = {"model", *(scoring.causes if scoring else ())}
    if deny_list(snapshot).entries:
        names.add("deny_list")
    flagging = (rule for rule in own_rules(snapshot) if rule.terms.action != "exempt")
    if any(not fault_of(snapshot, rule) for rule in flagging):
        names.add("rule")
    logs = span.end - span.start if (span := snapshot.span("clicks")) else timedelta(0)
    return [name for name, check in CHECKS.items() if name in names and logs >= check.logs]


def _spared(books: Books) -> pa.Table:
    """The ids that the allow list or a rule keeps out of the queue."""
    snapshot, period = books.snapshot, books.snapshot.period(books.month)
    ids = [
        clicks_taken(snapshot, rule, period)["click_id"].to_pandas()
        for rule in own_rules(snapshot)
        if rule.terms.action == "exempt"
    ]
    if (allowed := allow_list(snapshot)).entries:
        ids.append(allowed.clicks(snapshot, period, "click_id, time, ip, asn, user_id")["click_id"])
    return pa.table({"click_id": pa.array(pd.concat(ids) if ids else [], pa.string())})
