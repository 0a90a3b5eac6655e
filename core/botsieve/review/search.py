"""Any clicks, flagged or not, in the shape in which they are shown and decided."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

import pandas as pd
import pyarrow as pa

from botsieve.errors import BotsieveError, NotFound
from botsieve.filters.columns import column_named
from botsieve.filters.terms import Filter
from botsieve.review.closed_months import closings
from botsieve.review.queue import queue_in, with_status
from botsieve.review.selection import selected
from botsieve.users.weeks import WEEK, mondays_of
from botsieve.workspace import Period, Snapshot, Workspace

ALSO = "column:"

_COLUMNS = (
    "click_id, time, ip, user_id, user_agent, store_id, store_name, category_id, price, asn, host, "
    "country, label, coalesce(product_name, product_id, url) AS product"
)
_GIVEN = """
    time BETWEEN (SELECT min(time) FROM given) AND (SELECT max(time) FROM given)
    AND click_id IN (SELECT click_id::VARCHAR FROM given)
"""
_FLAG_COLUMNS = ["click_id", "case_id", "source_id", "causes", "evidence", "status"]


def find_clicks(
    workspace: Workspace,
    period: str | Period,
    where: str | Filter,
    limit: int | None = None,
    also: Sequence[str] = (),
    offset: int = 0,
) -> pd.DataFrame:
    """A month's or period's matching clicks in time order, as `queued_clicks` with `product`.

    A click that is not flagged has no `case_id`, and the status `unflagged` until it is decided.
    Each of the filter's columns that is named in `also` is added under `ALSO` and its name.
    """
    snapshot = workspace.read()
    period = snapshot.period(period) if isinstance(period, str) else period
    rows = selected(snapshot, period, where, also)
    extra = [f"{column_named(snapshot, name).sql} AS also_{n}" for n, name in enumerate(also)]
    found = snapshot.arrow(
        f"SELECT {', '.join([_COLUMNS, *extra])} FROM ({rows.sql}) "
        "ORDER BY time, click_id LIMIT $limit OFFSET $offset",
        limit=limit,
        offset=offset,
        **rows.arguments,
    )
    names = {f"also_{number}": ALSO + name for number, name in enumerate(also)}
    return with_flags(snapshot, _with_scores(snapshot, found)).rename(columns=names)


def count_clicks(snapshot: Snapshot, period: Period, where: str | Filter) -> int:
    rows = selected(snapshot, period, where)
    return int(snapshot.value(f"SELECT count(*) FROM ({rows.sql})", **rows.arguments))


def with_months(snapshot: Snapshot, clicks: pd.DataFrame) -> pd.DataFrame:
    """With each click's local `month`."""
    months = snapshot.arrow("SELECT month_of(time) FROM given", given=clicks[["time"]])
    return clicks.assign(month=pd.array(months[0], dtype="str"))


def in_closed_months(
    snapshot: Snapshot, clicks: pd.DataFrame
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each closed month that some of the clicks are in, with those."""
    for closing in closings(snapshot):
        period = snapshot.period(closing.month)
        within = clicks["time"].between(period.start, period.end, inclusive="left")
        if within.any() and not closing.reopened_at:
            yield closing.month, clicks[within]


def clicks_by_id(workspace: Workspace, click_ids: list[str]) -> pd.DataFrame:
    """The `click_id` and `time` of each, in whatever month, which is enough to decide it."""
    found = workspace.read().frame(
        "SELECT click_id, time FROM clicks SEMI JOIN wanted USING (click_id)",
        wanted=pd.DataFrame({"click_id": click_ids}),
    )
    if missing := set(click_ids) - set(found["click_id"]):
        raise NotFound(f"There is no click {min(missing)!r}.")
    return found


def described(workspace: Workspace, clicks: pd.DataFrame) -> pd.DataFrame:
    """Look up clicks by `click_id` and `time`, and give them as `find_clicks` does."""
    snapshot = workspace.read()
    return with_flags(snapshot, looked_up(snapshot, clicks))


def with_flags(snapshot: Snapshot, rows: pa.Table) -> pd.DataFrame:
    """Add to rows of `looked_up` all that depends on the queue and on decisions."""
    found = with_status(snapshot, rows)
    months = snapshot.rows("SELECT DISTINCT month_of(time) FROM found", found=found[["time"]])
    flags = [queue_in(snapshot, month)[_FLAG_COLUMNS] for (month,) in months]
    queued = pd.concat(flags or [pd.DataFrame(columns=_FLAG_COLUMNS, dtype="str")])
    unqueued = found.pop("status").replace("open", "unflagged")
    found = found.merge(queued, on="click_id", how="left")
    return found.assign(status=found["status"].fillna(unqueued))


def looked_up(snapshot: Snapshot, clicks: pd.DataFrame) -> pa.Table:
    """The stored columns and the score of each `click_id` and `time`."""
    rows = snapshot.arrow(
        f"SELECT {_COLUMNS} FROM clicks WHERE {_GIVEN}",
        given=pa.Table.from_pandas(clicks[["click_id", "time"]]),
    )
    if missing := set(clicks["click_id"]) - set(rows["click_id"].to_pylist()):
        raise BotsieveError(
            f"Click {min(missing)} is not in the workspace. Its import may have been taken back."
        )
    return _with_scores(snapshot, rows)


def weeks_of(workspace: Workspace, user_id: str, month: str) -> dict[date, bool]:
    """The Monday of each of the user's weeks that touch the month, and whether it is flagged."""
    snapshot = workspace.read()
    first, last = mondays_of(month)
    period = Period.of_days(first, last + WEEK, snapshot.site.time_zone)
    weeks = snapshot.rows(
        """
        WITH active AS (
            SELECT DISTINCT date_trunc('week', local(time))::DATE AS period_start FROM requests
            WHERE user_id = $user AND time >= $start AND time < $end
        ),
        scored AS (FROM user_scores WHERE user_id = $user)
        SELECT period_start, coalesce(flagged, false)
        FROM active LEFT JOIN scored USING (period_start) ORDER BY period_start
        """,
        user=snapshot.as_stored(user_id),
        **period.bounds,
    )
    return dict(weeks)


def require_weeks(workspace: Workspace, user_id: str, mondays: Iterable[date]) -> None:
    for day in mondays:
        if day not in weeks_of(workspace, user_id, f"{day:%Y-%m}"):
            raise NotFound(f"The user {user_id!r} has no requests in a week that starts on {day}.")


def _with_scores(snapshot: Snapshot, clicks: pa.Table) -> pa.Table:
    return snapshot.arrow(
        f"""
        WITH scores AS (SELECT click_id, score, model_id FROM click_scores WHERE {_GIVEN})
        FROM given LEFT JOIN scores USING (click_id)
        """,
        given=clicks,
    )
