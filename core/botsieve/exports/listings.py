"""The exports that are tables. Each has a fixed order, so that it comes out the same each time."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa

from botsieve.billing.ledger import Books, billing_months, within
from botsieve.billing.statements import statement
from botsieve.clicks.features import feature_blocks, features_of, with_context
from botsieve.clicks.log import blank_log, load_log
from botsieve.errors import BotsieveError
from botsieve.exports.tables import Table, query


def spam(books: Books) -> Table:
    return query(
        books.snapshot,
        f"""
        SELECT click_id, ledger.time, ledger.ip, ledger.store_id, store_name,
            coalesce(decided.score, ledger.score) AS score, reason, decided_by, decided_at,
            decision_id, method, kind, decisions.model_id, ledger.user_id, status, amount,
            '{books.currency}' AS currency
        FROM ({books.ledger}) AS ledger
        JOIN decided_clicks AS decided USING (click_id, decision_id)
        JOIN decisions USING (decision_id)
        WHERE verdict = 'spam' ORDER BY ledger.time, click_id
        """,
        queued=books.queued,
    )


def spam_ids(books: Books) -> Table:
    rows = query(
        books.snapshot,
        f"""
        SELECT click_id, time, decision_id FROM ({books.standings})
        WHERE decision_id IN (SELECT decision_id FROM decisions WHERE verdict = 'spam')
        ORDER BY time, click_id
        """,
    )
    return replace(rows, exact=True)


def click_scores(books: Books) -> Table:
    rows = query(
        books.snapshot,
        f"""
        SELECT click_id, time, ip, score, flagged, provisional, model_id, store_id, status
        FROM ({books.ledger}) WHERE score IS NOT NULL ORDER BY time, click_id
        """,
        queued=books.queued,
    )
    if books.closing or not (unscored := books.clicks - rows.rows):
        return rows
    if not rows.rows:
        raise BotsieveError("These clicks have no scores yet. Score them first.")
    return replace(rows, remark=f"Clicks with no score yet are left out: {unscored:,}.")


def click_features(books: Books) -> Table:
    batches = (
        pa.RecordBatch.from_pandas(features, preserve_index=False)
        .add_column(0, "time", pa.array(clicks["time"]))
        .add_column(0, "click_id", pa.array(clicks["click_id"].to_numpy(), pa.string()))
        .replace_schema_metadata()
        for clicks, features in _feature_blocks(books)
    )
    if (first := next(batches, None)) is None:
        [(_, features)] = features_of(blank_log(), np.arange(1))
        names = ["click_id", "time", *features]
        return Table(pa.schema((name, pa.null()) for name in names), iter(()), 0)
    return Table(first.schema, chain(iter([first]), batches), books.clicks)


def user_scores(books: Books) -> Table:
    rows = query(
        books.snapshot,
        f"""
        SELECT user_id, period_start, score, flagged, pattern, top_reason, requests, ip, country,
            weeks.model_id, verdict
        FROM ({books.weeks}) AS weeks LEFT JOIN decisions USING (decision_id)
        WHERE score IS NOT NULL ORDER BY period_start, user_id
        """,
    )
    if books.snapshot.count("requests") and not books.snapshot.count("user_scores"):
        return replace(rows, remark="The users have no scores yet. Score them first.")
    return rows


def crawlers(books: Books) -> Table:
    return query(
        books.snapshot,
        f"""
        SELECT user_id, period_start, coalesce(decided.score, weeks.score) AS score, pattern,
            reason, decided_by, decided_at, decision_id, kind, decisions.model_id, requests, ip,
            country
        FROM ({books.weeks}) AS weeks
        JOIN decided_users AS decided USING (user_id, period_start, decision_id)
        JOIN decisions USING (decision_id)
        WHERE verdict = 'spam' ORDER BY period_start, user_id
        """,
    )


def stores(books: Books) -> Table:
    months = [] if books.month else billing_months(books.snapshot)
    statements = [statement(one) for one in [*map(books.of_month, months)] or [books]]
    union = " UNION ALL ".join(f"({sql})" for sql in statements)
    return query(books.snapshot, f"FROM ({union}) ORDER BY month, store_id, currency")


def adjustments(books: Books) -> Table:
    return query(
        books.snapshot,
        f"""
        SELECT number, carried_in, corrects, version, store_id, store_name, carried.clicks, amount,
            currency, cause, carried.reason, decision_id, decided_by, reverses, entered_at
        FROM ({books.adjustments}) AS carried LEFT JOIN decisions USING (decision_id)
        ORDER BY number
        """,
    )


def adjusted_ids(books: Books) -> Table:
    rows = query(
        books.snapshot,
        f"""
        WITH lines AS (
            SELECT click_id, time, carried.number, carried_in, currency, line.amount,
                if(reverses IS NULL, change, -change) AS change
            FROM ({books.adjustments}) AS carried
            JOIN adjusted_clicks AS line ON line.number = coalesce(reverses, carried.number)
        )
        SELECT click_id, time, number, carried_in, change,
            if(change > 0, amount, -amount) AS amount, currency
        FROM lines ORDER BY number, time, click_id
        """,
    )
    return replace(rows, exact=True)


def audit(books: Books) -> Table:
    month = within(books.snapshot, books.month)
    return query(books.snapshot, f"FROM audit WHERE {month} ORDER BY entry_id")


def _feature_blocks(books: Books) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Features are too many to store, so a closed month's come from the imports that it had."""
    snapshot, period = books.snapshot, books.snapshot.period(books.month)
    if not books.closing:
        yield from feature_blocks(snapshot, period)
        return
    last_import = snapshot.value(
        "SELECT max(import_id) FROM imports WHERE imported_at <= $at", at=books.closing.closed_at
    )
    log = load_log(snapshot, with_context(period), last_import)
    for rows, features in features_of(log, log.rows_in(period)):
        yield log.clicks(rows).to_pandas(), features
