"""What an analyst is told about one case."""

from dataclasses import dataclass
from functools import lru_cache

import pandas as pd
import pyarrow as pa

from botsieve.causes import few_orders
from botsieve.causes.own_rules import CASE_KIND, rule_named
from botsieve.filters.columns import Column, column_named
from botsieve.filters.parsing import parse
from botsieve.filters.terms import Condition, Filter, Operator
from botsieve.review.frames import among
from botsieve.review.lists import Scope
from botsieve.review.queue import QueueInputs, clicks_in_case, queued_clicks, suspects
from botsieve.workspace import Snapshot, Workspace

_SCOPES: dict[str, Scope] = {
    "address": "address",
    "subnet": "range",
    "network": "asn",
    "user": "user",
}
_SEARCHES: dict[str, tuple[str, Operator]] = {
    "address": ("ip", "="),
    "visitor": ("ip", "="),
    "subnet": ("ip", "within"),
    "network": ("asn", "="),
    "user": ("user_id", "="),
}
_TELLING = ("source", "campaign", "store_id", "host", "country", "user_agent", "url", "ip")


@dataclass(frozen=True)
class CaseFacts:
    clicks: pd.DataFrame
    """What the case is about now: its open clicks, or with none all that can be decided anew."""
    others: dict[str, int]
    """How many of its other clicks have each status."""
    unflagged: int
    """Clicks from its addresses that are in no case."""
    source: str
    scope: Scope | None
    """What the source would be on the allow or deny list, if it can be listed."""
    search: Filter | None
    """The filter that finds all the source's clicks, if one does."""

    def taken(self, left_out: set[str]) -> pd.DataFrame:
        """The clicks that a decision takes. What came in as spam stays removed either way."""
        clicks = self.clicks
        return clicks[~clicks["click_id"].isin(left_out) & (clicks["status"] != "removed")]

    def distinct(self, column: str) -> list[str]:
        return list(self.clicks[column].dropna().unique())


def case_facts(workspace: Workspace, month: str, case_id: str) -> CaseFacts:
    clicks, whole = clicks_in_case(queued_clicks(workspace, month), case_id)
    others = whole.drop(clicks.index)["status"].value_counts()
    kind, _, source = case_id.partition(":")
    return CaseFacts(
        clicks=clicks,
        others={str(status): count for status, count in others.items()},
        unflagged=_unflagged_neighbours(workspace, month, whole),
        source=source,
        scope=_SCOPES.get(kind),
        search=_search(workspace.read(), kind, source),
    )


def in_common(snapshot: Snapshot, clicks: pd.DataFrame) -> list[tuple[Column, str, float]]:
    """Each value that at least half of these clicks have, with its column and share."""
    keys = ", ".join(f"{column_named(snapshot, name).sql} AS {name}" for name in _TELLING)
    shared = snapshot.rows(
        f"""
        WITH own AS (
            SELECT {keys} FROM clicks SEMI JOIN given USING (click_id)
            WHERE time BETWEEN $first AND $last
        )
        SELECT name, value, count(*) / $clicks AS share FROM (UNPIVOT own ON COLUMNS(*))
        GROUP BY name, value HAVING share >= 0.5 ORDER BY list_position($names, name), value
        """,
        given=clicks[["click_id"]],
        first=clicks["time"].min(),
        last=clicks["time"].max(),
        clicks=len(clicks),
        names=_TELLING,
    )
    return [(column_named(snapshot, name), value, share) for name, value, share in shared]


def stores_hit(workspace: Workspace, clicks: pd.DataFrame) -> pd.DataFrame:
    """The `store`, `clicks` and `amount` of each store among these clicks, the costliest first."""
    return workspace.read().frame(
        """
        SELECT coalesce(min(store_name), store_id, 'No store') AS store, count(*) AS clicks,
            sum(amount) AS amount
        FROM shown GROUP BY store_id ORDER BY 3 DESC NULLS LAST, clicks DESC, store
        """,
        shown=pa.Table.from_pandas(clicks[["store_id", "store_name", "amount"]]),
    )


def _search(snapshot: Snapshot, kind: str, source: str) -> Filter | None:
    if kind == CASE_KIND:
        return parse(rule_named(snapshot, source).terms.where)
    if kind == few_orders.CASE_KIND:
        return parse(source)
    return Condition(*_SEARCHES[kind], (source,)) if kind in _SEARCHES else None


def _unflagged_neighbours(workspace: Workspace, month: str, clicks: pd.DataFrame) -> int:
    """How many clicks from these clicks' addresses are not flagged, and so are in no case."""
    unflagged = _unflagged_by_address(QueueInputs.of(workspace.read(), month))
    return int(unflagged["clicks"][among(unflagged["ip"], clicks["ip"])].sum())


@lru_cache(maxsize=4)
def _unflagged_by_address(inputs: QueueInputs) -> pd.DataFrame:
    """One pass over the month serves all its cases."""
    return inputs.snapshot.frame(
        """
        WITH addresses AS (SELECT ip, count(*) AS flagged FROM queued GROUP BY ip)
        SELECT ip, count(*) - flagged AS clicks FROM clicks JOIN addresses USING (ip)
        WHERE time >= $start AND time < $end GROUP BY ip, flagged
        """,
        queued=suspects(inputs).select(["ip"]),
        **inputs.period.bounds,
    )
