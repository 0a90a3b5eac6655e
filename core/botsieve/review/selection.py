"""The clicks that a filter matches, with whichever of their outcomes are asked for."""

from collections.abc import Callable, Collection
from dataclasses import astuple, dataclass, field, replace
from datetime import date, timedelta
from functools import lru_cache, partial

import pyarrow as pa

from botsieve.causes.registry import causes_in
from botsieve.errors import BotsieveError
from botsieve.filters.checking import checked
from botsieve.filters.compiling import Compiled, compiled
from botsieve.filters.terms import Condition, Filter, all_of, conditions, rewritten
from botsieve.orders.conversions import orders_by_click, with_expected, with_orders
from botsieve.review.closed_months import is_closed
from botsieve.review.prices import AS_BILLED, with_amounts
from botsieve.review.queue import STATUSES, QueueInputs, queue_in
from botsieve.workspace import Part, Period, Snapshot
from botsieve.workspace.period import ALWAYS, local_time

_WITHIN = "time >= $start AND time < $end"
_FEW = 0.2
_ANY_MONTH = "1900-01"  # it has no clicks, and gives an empty table its columns


def period_of(
    snapshot: Snapshot, month: str | None, first: date | None = None, last: date | None = None
) -> Period:
    """A month, or days with both ends counted. An end that is not named is open."""
    if not (first or last):
        return snapshot.period(month)
    if month:
        raise BotsieveError("Name either a month or days, not both.")
    if first and last and last < first:
        raise BotsieveError(f"The last day, {last}, is before the first, {first}.")
    earliest, latest = ALWAYS.start.date(), ALWAYS.end.date()
    first, last = (min(max(day, earliest), latest) for day in (first or earliest, last or latest))
    return Period.of_days(first, last + timedelta(days=1), snapshot.site.time_zone)


def as_one_filter(snapshot: Snapshot, period: Period, where: Filter) -> tuple[str | None, Filter]:
    """For an export, which takes a month or all: the month if it is one, and days as a filter."""
    months = snapshot.months("clicks", period)
    month = months[0] if len(months) == 1 else None
    if snapshot.period(month) == period:
        return month, where
    first, end = (str(local_time(t, snapshot.site.time_zone).date()) for t in astuple(period))
    return month, all_of(where, Condition("day", ">=", (first,)), Condition("day", "<", (end,)))


def selected(
    snapshot: Snapshot,
    period: Period,
    where: str | Filter,
    outcomes: Collection[str] = (),
    among: str = "clicks",
) -> Compiled:
    """A query for rows of `clicks`. Each outcome costs a join, so only those in use are added."""
    where = rewritten(checked(snapshot, where), partial(_by_stored_names, snapshot))
    needed = {*outcomes, *(condition.column for condition in conditions(where))}
    months, rows = snapshot.months("clicks", period), f"FROM {among} WHERE {_WITHIN}"
    if needed & {"state", "flagged", "cause"}:
        marks = _lent(snapshot, _marks, months or [_ANY_MONTH])
        rows = f"""
            SELECT click.*, cause, cause IS NOT NULL AS flagged,
                if(label = 1, 'removed', coalesce(state, 'unflagged')) AS state
            FROM ({rows}) AS click LEFT JOIN {marks} USING (click_id)
        """
    if "score" in needed:
        rows = f"""
            SELECT click.*, round(score::DOUBLE, 6) AS score FROM ({rows}) AS click
            LEFT JOIN (FROM click_scores WHERE {_WITHIN}) USING (click_id)
        """
    if needed & {"orders", "order_value"}:
        rows = with_orders(snapshot, period, rows)
    elif "expected_orders" in needed:
        rows = with_expected(snapshot, period, rows)
    if "amount" in needed:
        rows = _with_amounts_as_billed(snapshot, months, rows)
    matching = compiled(snapshot, period, where)
    return Compiled(f"FROM ({rows}) WHERE {matching.sql}", {**matching.arguments, **period.bounds})


def _by_stored_names(snapshot: Snapshot, condition: Condition) -> Condition:
    """A state or a cause may be given by its title, and one that does not exist is a mistake."""
    if condition.column not in ("state", "cause"):
        return condition
    causes = {name: cause.title for name, cause in causes_in(snapshot).items()}
    titles = STATUSES if condition.column == "state" else causes
    names = {text.casefold(): name for name, title in titles.items() for text in (title, name)}
    for value in condition.values:
        if value.casefold() not in names:
            known = ", ".join(titles)
            raise BotsieveError(f"There is no {condition.column} {value!r}. Use one of: {known}.")
    return replace(condition, values=tuple(names[value.casefold()] for value in condition.values))


def eventful(snapshot: Snapshot, period: Period) -> pa.Table | None:
    """The whole rows of the clicks that are flagged, decided, removed or led to an order.

    Outcomes are much quicker counted among these than joined to all. None where they are not few.
    """
    months = snapshot.months("clicks", period)
    ids = [_eventful_ids(snapshot, month) for month in months]
    stored = sum(part.rows for part in snapshot.parts("clicks") if part.month in months)
    if not months or sum(each.count for each in ids) > _FEW * stored:
        return None
    return pa.concat_tables(map(_whole_rows, ids))


@dataclass(frozen=True)
class _Ids:
    """As a cache key it outlasts every decision on a click that is among them already."""

    snapshot: Snapshot = field(compare=False)
    query: str = field(compare=False)
    period: Period
    parts: tuple[Part, ...]
    count: int
    digest: int


@lru_cache(maxsize=12)
def _eventful_ids(snapshot: Snapshot, month: str) -> _Ids:
    period = snapshot.period(month)
    tables = _lent(snapshot, _marks, [month]), orders_by_click(snapshot, period)
    query = " UNION ".join(f"SELECT click_id FROM {table}" for table in tables if table)
    [tally] = snapshot.rows(f"SELECT count(*), bit_xor(hash(click_id)) FROM ({query})")
    return _Ids(snapshot, query, period, tuple(snapshot.parts("clicks", period)), *tally)


@lru_cache(maxsize=12)
def _whole_rows(ids: _Ids) -> pa.Table:
    return ids.snapshot.arrow(
        f"FROM clicks WHERE {_WITHIN} AND (label = 1 OR click_id IN ({ids.query}))",
        **ids.period.bounds,
    )


def _lent(snapshot: Snapshot, make: Callable[[Snapshot, str], pa.Table], months: list[str]) -> str:
    key = make.__name__, *months
    return snapshot.lend(key, lambda: pa.concat_tables(make(snapshot, month) for month in months))


def _marks(snapshot: Snapshot, month: str) -> pa.Table:
    """The few clicks that are flagged or decided."""
    queued = queue_in(snapshot, month)[["click_id", "status", "causes"]]
    return snapshot.arrow(
        f"""
        SELECT click_id, status AS state, causes AS cause FROM queued
        UNION ALL
        SELECT click_id, if(verdict = 'spam', 'confirmed', 'cleared'), NULL
        FROM click_verdicts ANTI JOIN queued USING (click_id) WHERE {_WITHIN}
        """,
        queued=pa.Table.from_pandas(queued.astype("string")),
        **snapshot.period(month).bounds,
    )


def _with_amounts_as_billed(snapshot: Snapshot, months: list[str], rows: str) -> str:
    rows = with_amounts(snapshot, rows)
    changed = [each for each in months if is_closed(snapshot, each) and _repriced(snapshot, each)]
    if not changed:
        return rows
    return f"""
        SELECT click.* REPLACE (if(billed.click_id IS NULL, click.amount, billed.amount) AS amount)
        FROM ({rows}) AS click
        LEFT JOIN {_lent(snapshot, _repriced, changed)} AS billed USING (click_id)
    """


def _repriced(snapshot: Snapshot, month: str) -> pa.Table:
    """The clicks that were billed at another amount than today's rates give. Most often none."""
    return _repriced_once(QueueInputs.of(snapshot, month))


@lru_cache(maxsize=16)
def _repriced_once(inputs: QueueInputs) -> pa.Table:
    by_rate = f"FROM clicks WHERE {_WITHIN} AND price IS NULL"
    return inputs.snapshot.arrow(
        f"""
        SELECT DISTINCT click_id, billed.amount
        FROM (FROM ({AS_BILLED}) WHERE {_WITHIN}) AS billed
        JOIN ({with_amounts(inputs.snapshot, by_rate)}) AS today USING (click_id)
        WHERE billed.amount IS DISTINCT FROM today.amount
        """,
        **inputs.period.bounds,
    )
