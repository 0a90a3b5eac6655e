"""The queue as a person sees it: cases, the costliest first, and how far the month has come."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal

import pandas as pd
import pyarrow as pa

from botsieve.causes import model
from botsieve.causes.cause import (
    ByAttack,
    ByCategory,
    BySource,
    Cause,
    InvalidTraffic,
    OwnCases,
    SpamKind,
)
from botsieve.causes.registry import named
from botsieve.ingest.lookups.proxies import PROXIES
from botsieve.review.frames import exact_frame
from botsieve.review.prices import money
from botsieve.review.queue import CLEARED_BEFORE, QueueInputs, queue_in, suspects
from botsieve.wording import counted
from botsieve.workspace import Snapshot, Workspace
from botsieve.workspace.keys import workspace_key

_Key = Literal["case_id", "source_id"]
REFERENCE = "ref:"


@dataclass(frozen=True)
class Stake:
    """What a decision on some clicks is about."""

    clicks: int
    amount: Decimal
    unpriced: int
    """How many of the clicks have no price, and so are not in `amount`."""

    @classmethod
    def of(cls, clicks: pd.DataFrame) -> "Stake":
        amounts = clicks["amount"].dropna()
        return cls(len(clicks), Decimal(amounts.sum()), len(clicks) - len(amounts))

    def text(self, currency: str) -> str:
        clicks = counted(self.clicks, "click")
        if self.unpriced == self.clicks:
            return f"{clicks}, no price" if self.clicks else clicks
        unpriced = f" ({self.unpriced:,} with no price)" if self.unpriced else ""
        return f"{clicks}, {money(self.amount, currency)}{unpriced}"


@dataclass(frozen=True)
class MonthProgress:
    share: float
    text: str


def cases(workspace: Workspace, month: str) -> pd.DataFrame:
    """One row a case, by money at stake and then by clicks.

    `clicks`, `amount` and `unpriced` leave out what was removed before the import; `open_clicks`
    and `open_amount` are the undecided part of them. `status` is `open` while any click is, and
    else that of most clicks: see `queued_clicks`. The others are `case_id`, `kind`, `title`,
    `causes`, `addresses`, `stores`, `first_time`, `last_time`, `score` (the mean of all its
    clicks) and `model_score`: the mean of those that the model flagged, which the console shows.
    """
    return _cases(workspace.read(), month).copy(deep=False)


def sources_in(workspace: Workspace, month: str, case_id: str) -> pd.DataFrame:
    """The sources that a category's case gathers, each as a row of `cases`. Others have none."""
    snapshot = workspace.read()
    holders = _holders(QueueInputs.of(snapshot, month))
    if not (gathered := [source for source, holder in holders.items() if holder == case_id]):
        return _cases(snapshot, month)[:0]
    sources = _cases(snapshot, month, "source_id")
    return sources[sources["case_id"].isin(gathered)]


def reference_to(snapshot: Snapshot, case_id: str) -> str:
    """In place of a case's id, in a link that must not give its address or user away."""
    return REFERENCE + workspace_key(snapshot.root).digest(case_id)


def case_holding(workspace: Workspace, month: str, some_id: str) -> str | None:
    """The month's case that has this id or reference, or that gathers the source with this id."""
    inputs = QueueInputs.of(workspace.read(), month)
    if some_id.startswith(REFERENCE):
        ids = _facts(inputs, "case_id")["case_id"]
        return next((each for each in ids if reference_to(inputs.snapshot, each) == some_id), None)
    is_a_case = (_facts(inputs, "case_id")["case_id"] == some_id).any()
    return some_id if is_a_case else _holders(inputs).get(some_id)


@lru_cache(maxsize=4)
def _holders(inputs: QueueInputs) -> dict[str, str]:
    gathered = "SELECT DISTINCT source_id, case_id FROM queued WHERE source_id <> case_id"
    return dict(inputs.snapshot.rows(gathered, queued=suspects(inputs)))


@lru_cache(maxsize=8)
def _cases(snapshot: Snapshot, month: str, key: _Key = "case_id") -> pd.DataFrame:
    queued = queue_in(snapshot, month)[[key, "status", "amount"]].rename(columns={key: "case_id"})
    standing = snapshot.arrow(
        """
        WITH tallies AS (
            SELECT case_id, status, count(*) AS clicks, sum(amount) AS amount FROM queued
            GROUP BY case_id, status
        )
        SELECT case_id, arg_max(status, (status = 'open', clicks, status)) AS status,
            coalesce(sum(clicks) FILTER (status = 'open'), 0)::BIGINT AS open_clicks,
            coalesce(sum(amount) FILTER (status = 'open'), 0) AS open_amount
        FROM tallies GROUP BY case_id
        """,
        queued=pa.Table.from_pandas(queued),
    )
    facts = _facts(QueueInputs.of(snapshot, month), key)
    return facts.merge(exact_frame(standing), on="case_id", how="left")


@lru_cache(maxsize=8)
def _facts(inputs: QueueInputs, key: _Key) -> pd.DataFrame:
    """What no decision changes."""
    found = inputs.snapshot.arrow(
        f"""
        WITH marked AS (
            SELECT * REPLACE ({key} AS case_id), label IS DISTINCT FROM 1 AS counts FROM queued
        )
        SELECT case_id, split_part(case_id, ':', 1) AS kind,
            count(*) FILTER (counts) AS clicks,
            coalesce(sum(amount) FILTER (counts), 0) AS amount,
            count(*) FILTER (counts AND amount IS NULL) AS unpriced,
            count(DISTINCT ip) AS addresses,
            count(DISTINCT store_id) AS stores,
            avg(score) AS score,
            avg(score) FILTER ($model IN string_split(causes, ' ')) AS model_score,
            min(time) AS first_time,
            max(time) AS last_time,
            string_agg(DISTINCT causes, ' ') AS causes,
            min(coalesce(store_name, store_id)) AS store,  -- of a finding, which has only one
            min(user_agent) AS user_agent,  -- of a browser's case, likewise
            if(count(DISTINCT host) = 1, min(host), NULL) AS host
        FROM marked GROUP BY case_id
        ORDER BY 4 DESC, clicks DESC, case_id
        """,
        queued=suspects(inputs),
        model=model.CAUSE.name,
    )
    table = exact_frame(found)
    ids = set(table["case_id"])
    titles = [_title(inputs.snapshot, case, ids) for case in found.to_pylist()]
    causes = [
        [cause.name for cause in named(inputs.snapshot, text.split())] for text in table["causes"]
    ]
    return table.assign(title=pd.Series(titles, dtype="str"), causes=pd.Series(causes)).drop(
        columns=["store", "user_agent"]
    )


def open_cases(
    queue: pd.DataFrame, causes: Collection[str] = (), scores: tuple[float, float] = (0, 1)
) -> pd.DataFrame:
    """The open ones of `cases` that have any of the causes, and a `model_score` in the limits."""
    caused = [not causes or not set(causes).isdisjoint(each) for each in queue["causes"]]
    queue = queue.loc[caused]
    return queue[(queue["status"] == "open") & queue["model_score"].fillna(0).between(*scores)]


def progress_of(queue: pd.DataFrame, currency: str) -> MonthProgress:
    """How much of `cases` is decided: by money, or by clicks where there are no prices."""
    queue = queue[queue["status"] != CLEARED_BEFORE]
    left = f"{counted(int((queue['status'] == 'open').sum()), 'case')} open"
    if total := queue["amount"].sum():
        share, whole = float(1 - queue["open_amount"].sum() / total), money(total, currency)
    elif total := queue["clicks"].sum():
        share, whole = 1 - queue["open_clicks"].sum() / total, counted(total, "click")
    else:
        return MonthProgress(1.0, "Nothing to decide")
    # Rounded down, so that 100% means done.
    return MonthProgress(share, f"{math.floor(100 * share + 1e-9)}% of {whole} decided, {left}")


def likely_kind(snapshot: Snapshot, case: Mapping[Any, Any]) -> SpamKind | None:
    """The kind of spam that a row of `cases` is, where one cause made it a case."""
    causes = named(snapshot, case["causes"])
    cause = _owner(causes, case["case_id"]) or (causes[0] if len(causes) == 1 else None)
    return cause.spam_kind if cause else None


def invalid_traffic(snapshot: Snapshot, case: Mapping[str, Any]) -> InvalidTraffic:
    """The category of the cause that made it a case, or else general only if all of them are."""
    causes = named(snapshot, case["causes"])
    causes = [owner] if (owner := _owner(causes, case["case_id"])) else causes
    general = all(cause.category is InvalidTraffic.GENERAL for cause in causes)
    return InvalidTraffic.GENERAL if general else InvalidTraffic.SOPHISTICATED


def adjustments_for(clicks: pd.DataFrame) -> tuple[Stake, Stake]:
    """In a closed month: what confirming the clicks would credit, and clearing them would bill."""
    billed = clicks[~clicks["status"].isin(["confirmed", "removed"])]
    return Stake.of(billed), Stake.of(clicks[clicks["status"] == "confirmed"])


def _owner(causes: list[Cause], case_id: str) -> Cause | None:
    """The one of a case's causes whose own case it is."""
    kind, _, source = case_id.partition(":")
    for cause in causes:
        own = cause.cases
        if isinstance(own, OwnCases) and own.kind == kind and own.source in (None, source):
            return cause
    return None


def _title(snapshot: Snapshot, case: dict[str, Any], ids: set[str]) -> str:
    kind, _, source = case["case_id"].partition(":")
    if kind in ("browser", "scattered") and ":" in source:
        source, proxy = source.split(":")
        own = _title(snapshot, case | {"case_id": f"{kind}:{source}"}, ids)
        return f"{own} through {PROXIES[proxy]}"
    category = source.partition("category:")[2]
    causes = named(snapshot, [source] if kind == "scattered" else case["causes"].split())
    for cause in [owner] if (owner := _owner(causes, case["case_id"])) else causes:
        match kind, cause.cases:
            case "scattered", BySource(strays=str(title)):
                return title
            case "finding", ByAttack(title=title):
                return title.format(**case)
            case _, ByCategory(categories=titles) if owner and category in titles:
                return titles[category]
            case _, OwnCases(title=title) if owner:
                return title.format(source=source, **case)
    match kind:
        case "address" if f"visitor:{source}" in ids:
            return f"Others at {source}"
        case "visitor":
            return f"One visitor at {source}"
        case "browser":
            return _browser_name(case["user_agent"])
        case "network":
            return f"Network {case['host']}" if case["host"] else f"AS{source}"
    return f"{kind.capitalize()} {source}"


def _browser_name(agent: str | None) -> str:
    import ua_parser  # slow to load

    parsed = ua_parser.parse_user_agent(agent or "")
    return f"{parsed.family} {parsed.major or ''}".strip() if parsed else (agent or "No agent")[:40]
