"""A month's clicks and money by store or source, by status, and by category of invalid traffic.

They are frozen when the month is closed: the trend then reads none of its clicks, and a change to a
rule's category leaves it as it was.
"""

from typing import Literal

import pyarrow as pa

from botsieve.billing.ledger import Books
from botsieve.billing.standings import within
from botsieve.causes.cause import Cause, InvalidTraffic, OwnCases
from botsieve.causes.registry import named
from botsieve.filters.columns import column_named

Split = Literal["store", "source"]

_FIGURES = "count(*) AS clicks, count(*) - count(amount) AS unpriced, sum(amount) AS amount"


def category_of(causes: list[Cause]) -> InvalidTraffic:
    """As a click's case shows it: that of the cause which makes the case, if one does.

    Otherwise it is general only if every cause is. With no cause, it took a person to find it.
    """
    owning = [(c.cases.precedence, c) for c in causes if isinstance(c.cases, OwnCases)]
    highest = max((precedence for precedence, _ in owning), default=None)
    deciding = [cause for precedence, cause in owning if precedence == highest] or causes
    general = deciding and all(cause.category is InvalidTraffic.GENERAL for cause in deciding)
    return InvalidTraffic.GENERAL if general else InvalidTraffic.SOPHISTICATED


def tallies(books: Books, *splits: Split) -> pa.Table:
    """The rows of `closed_tallies` whose `subject` is one of these."""
    if books.closing:
        frozen = f"FROM ({books.frozen('closed_tallies')}) WHERE subject IN $splits"
        if len(rows := books.snapshot.arrow(frozen, splits=list(splits))):
            return rows  # there are none where an earlier release closed the month
    invalid = _invalid_clicks(books)
    made = [(_by_store if each == "store" else _by_source)(books, invalid) for each in splits]
    shaped = "FROM closed_tallies WHERE false UNION ALL BY NAME FROM made"
    return pa.concat_tables(books.snapshot.arrow(shaped, made=rows) for rows in made)


def with_sources(books: Books, clicks: pa.Table) -> pa.Table:
    """Some of the month's clicks, each with its `source`."""
    return books.snapshot.arrow(
        f"""
        WITH wanted AS MATERIALIZED (
            SELECT click_id, {_made_from(books)} FROM clicks SEMI JOIN given USING (click_id)
            WHERE {within(books.snapshot, books.month)}
        )
        SELECT given.*, {column_named(books.snapshot, "source").sql} AS source
        FROM given LEFT JOIN wanted USING (click_id)
        """,
        given=clicks,
    )


def _invalid_clicks(books: Books) -> pa.Table:
    """What was removed before the import fell to the site's routine filters, and so is general."""
    snapshot = books.snapshot
    removed = snapshot.arrow(
        f"""
        WITH removed AS MATERIALIZED (
            SELECT click_id, time, store_id, store_name, amount, status, decision_id
            FROM ({books.standings}) WHERE status <> 'billable'
        )
        SELECT removed.*, coalesce(causes, '') AS causes
        FROM removed LEFT JOIN (FROM decided_clicks WHERE {within(snapshot, books.month)})
            USING (click_id, decision_id)
        """
    )
    mixes = removed["causes"].unique().to_pylist()
    general = InvalidTraffic.GENERAL
    return snapshot.arrow(
        """
        SELECT * EXCLUDE (causes),
            if(status = 'removed before import' OR causes IN $mixes, $general, $other) AS kind
        FROM removed
        """,
        removed=removed,
        mixes=[mix for mix in mixes if category_of(named(snapshot, mix.split())) is general],
        general=general.value,
        other=InvalidTraffic.SOPHISTICATED.value,
    )


def _by_store(books: Books, invalid: pa.Table) -> pa.Table:
    columns = f"""
        'store' AS subject, store_id, max(store_name) AS store_name, status, max(time) AS time,
        {_FIGURES}
    """
    return books.snapshot.arrow(
        f"""
        SELECT {columns} FROM ({books.standings}) WHERE status = 'billable' GROUP BY ALL
        UNION ALL BY NAME
        SELECT {columns}, kind FROM invalid GROUP BY ALL
        """,
        invalid=invalid,
    )


def _by_source(books: Books, invalid: pa.Table) -> pa.Table:
    """A source's billable clicks are all less its invalid ones, and have no amount."""
    snapshot, period = books.snapshot, books.snapshot.period(books.month)
    clicks = "FROM clicks WHERE time >= $start AND time < $end"

    def counted(rows: str) -> str:  # referrers repeat, so they are counted before they are read
        return f"""
            SELECT {column_named(snapshot, "source").sql} AS source, max(time) AS time,
                sum(clicks)::BIGINT AS clicks
            FROM (
                SELECT {_made_from(books)}, max(time) AS time, count(*) AS clicks {rows}
                GROUP BY ALL
            )
            GROUP BY ALL
        """

    gross = snapshot.scan("clicks", period, counted(clicks))
    if books.closing and books.clicks != sum(gross["clicks"].to_pylist()):  # some came late
        billed = f"FROM ({books.standings}) LEFT JOIN ({clicks}) USING (click_id, time)"
        gross = snapshot.arrow(counted(billed), **period.bounds)
    return snapshot.arrow(
        f"""
        SELECT 'source' AS subject, source, 'billable' AS status, max(time) AS time,
            sum(clicks)::BIGINT AS clicks
        FROM (FROM gross UNION ALL SELECT source, time, -1 FROM invalid) GROUP BY ALL
        UNION ALL BY NAME
        SELECT 'source' AS subject, source, status, kind, max(time) AS time, {_FIGURES}
        FROM invalid GROUP BY ALL
        """,
        gross=gross,
        invalid=with_sources(books, invalid),
    )


def _made_from(books: Books) -> str:
    return ", ".join(column_named(books.snapshot, "source").made_from)
