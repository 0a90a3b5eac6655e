"""Any clicks, flagged or not, in the shape in which they are shown and decided."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from datetime import date, timedelta

import pandas as pd
import pyarrow as pa

from botsieve.errors import BotsieveError, NotFound
from botsieve.review.lists import Entry, Listing, address_of, network_of, require_addresses
from botsieve.review.queue import queue_in, with_status
from botsieve.users.weeks import WEEK, mondays_of
from botsieve.workspace import Period, Snapshot, Workspace
from botsieve.workspace.period import now

_COLUMNS = (
    "click_id, time, ip, user_id, user_agent, store_id, store_name, category_id, price, asn, host, "
    "country, label, coalesce(product_name, product_id, url) AS product"
)
_GIVEN = """
    time BETWEEN (SELECT min(time) FROM given) AND (SELECT max(time) FROM given)
    AND click_id IN (SELECT click_id::VARCHAR FROM given)
"""
_FLAG_COLUMNS = ["click_id", "case_id", "source_id", "causes", "evidence", "status"]


@dataclass(frozen=True)
class Search:
    """What a click must match. Empty fields match all."""

    ip: str = ""
    """An address in any spelling, or a range."""
    user_id: str = ""
    store_id: str = ""
    click_id: str = ""
    day: date | None = None

    def __str__(self) -> str:
        names = ("address", "user", "store", "click", "day")
        given = zip(names, astuple(self), strict=True)
        return "Search for " + ", ".join(f"{name} {value}" for name, value in given if value)

    def as_stored(self, snapshot: Snapshot) -> "Search":
        """With the address and the user as the workspace spells them."""
        ip = self.ip.strip()
        ip = snapshot.as_stored(address_of(ip)) if ip and "/" not in ip else ip
        return replace(self, ip=ip, user_id=snapshot.as_stored(self.user_id.strip()))


def days_of(month: str) -> list[date]:
    return list(pd.date_range(month, periods=pd.Period(month).days_in_month).date)


def find_clicks(
    workspace: Workspace, month: str, search: Search, limit: int | None = None
) -> pd.DataFrame:
    """The month's matching clicks in time order, with the columns of `queued_clicks` and `product`.

    A click that is not flagged has no `case_id`, and the status `unflagged` until it is decided.
    """
    snapshot = workspace.read()
    period, search = snapshot.period(month), search.as_stored(snapshot)
    if search.day:
        day = Period.of_days(search.day, search.day + timedelta(days=1), snapshot.site.time_zone)
        period = Period(max(period.start, day.start), min(period.end, day.end))
    # Only plain conditions reach the files, and spare them from reading the other columns.
    wanted = {
        "ip": _addresses(snapshot, period, search.ip),
        "user_id": [search.user_id],
        "store_id": [search.store_id],
        "click_id": [search.click_id.strip()],
    }
    wanted = {column: values for column, values in wanted.items() if values != [""]}
    found = snapshot.arrow(
        f"""
        SELECT {_COLUMNS} FROM clicks WHERE time >= $start AND time < $end
            {" ".join(f"AND {column} IN ${column}::VARCHAR[]" for column in wanted)}
        ORDER BY time, click_id LIMIT $limit
        """,
        limit=limit,
        **wanted,
        **period.bounds,
    )
    return with_flags(snapshot, _with_scores(snapshot, found))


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


def _addresses(snapshot: Snapshot, period: Period, text: str) -> list[str]:
    if "/" not in text:
        return [text]
    require_addresses(snapshot, "A range cannot be searched")
    if not (network := network_of(text)):
        raise BotsieveError(f"{text!r} is not a range. Write it as 192.0.2.0/24.")
    wanted = Entry(1, "deny", "range", str(network), "", None, False, "", now())
    inside = Listing((wanted,), snapshot.site.time_zone)
    return list(inside.clicks(snapshot, period, "time, ip, asn, user_id")["ip"].unique())
