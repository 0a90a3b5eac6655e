"""What a person should know before closing a month."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import groupby

import pandas as pd

from botsieve.models.clicks.basis import stale_months
from botsieve.review.cases import Stake
from botsieve.review.closing import bill_digest, closings, digest, is_closed
from botsieve.review.ledger import Books, billing_months
from botsieve.review.queue import queued_clicks
from botsieve.review.rates import money
from botsieve.review.statements import Totals, add_up, store_totals
from botsieve.wording import counted
from botsieve.workspace.period import local_time, now
from botsieve.workspace.queries import Queries

_EARLIER_MONTHS = 3
_FAR_RATIO = 2
_FAR_DEVIATIONS = 4
_MISSING_CLICKS = 20  # a silence in which this many were due is no accident
_HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class Check:
    title: str
    passed: bool
    finding: str
    details: tuple[str, ...] = ()


@dataclass(frozen=True)
class Checklist:
    month: str
    currency: str
    totals: Totals
    checks: tuple[Check, ...]
    undecided_clicks: int
    undecided_amount: Decimal | None
    inputs: str

    @property
    def warnings(self) -> list[str]:
        return [check.title for check in self.checks if not check.passed]

    @property
    def bill(self) -> str:
        totals = self.totals
        return (
            f"{totals.billable_clicks:,} of {totals.gross_clicks:,} clicks are billable; "
            f"{money(totals.credit, self.currency)} is credited, and "
            f"{money(totals.amount_due, self.currency)} is due."
        )

    @property
    def undecided(self) -> str:
        """The sentence that must be acknowledged."""
        if not self.undecided_clicks:
            return "No flagged click is undecided."
        worth = money(self.undecided_amount, self.currency)
        return f"{counted(self.undecided_clicks, 'undecided click')} ({worth}) will be billed."


def month_checklist(books: Books) -> Checklist:
    assert books.month
    queue = queued_clicks(books.workspace, books.month)
    undecided = Stake.of(queue[queue["status"] == "open"])
    amount = undecided.amount if undecided.unpriced < undecided.clicks else None
    stores, earlier = store_totals(books), _earlier_stores(books, books.month)
    totals = add_up(stores, books.currency)
    checks = (
        _logs(books),
        _scores(books, totals),
        _prices(totals),
        _month_rate(totals, earlier),
        _store_rates(stores, earlier),
        *_stranded_adjustments(books),
    )
    inputs = inputs_digest(books.snapshot, books.month)
    return Checklist(books.month, books.currency, totals, checks, undecided.clicks, amount, inputs)


def inputs_digest(snapshot: Queries, month: str) -> str:
    """Differs whenever the month's bill, its scores or its versions do."""
    scored = snapshot.parts("click_scores") + snapshot.parts("click_flags")
    return digest(
        bill_digest(snapshot, month),
        [part.path for part in scored if part.month == month],
        len(closings(snapshot, month)),
    )


def _logs(books: Books) -> Check:
    title, period = "Logs", books.snapshot.period(books.month)
    zone = books.snapshot.site.time_zone
    gaps = tuple(
        f"From {local_time(start, zone):%Y-%m-%d %H:%M} to {local_time(end, zone):%Y-%m-%d %H:%M}"
        for start, end in _silences(books)
    )
    if now() < period.end:
        return Check(title, False, "The month is not over. Later clicks become adjustments.", gaps)
    if gaps:
        return Check(title, False, "Logs seem to be missing: these stretches have no clicks.", gaps)
    return Check(title, True, "No hours or days are missing.")


def _silences(books: Books) -> list[tuple[datetime, datetime]]:
    """The stretches with no clicks that last a day, or that are usually busy."""
    period = books.snapshot.period(books.month)
    by_hour = """
        SELECT time_bucket(INTERVAL 1 HOUR, time, $start) AS hour, count(*) AS clicks
        FROM clicks WHERE time >= $start AND time < $end GROUP BY hour
    """
    hours = books.snapshot.rows(
        """
        WITH hours AS (
            SELECT hour, coalesce(clicks, 0) AS clicks, local(hour) AS wall
            FROM range($start, $end, INTERVAL 1 HOUR) AS all_hours(hour)
            LEFT JOIN counted USING (hour)
        ), days AS (
            SELECT *, sum(clicks) OVER (PARTITION BY wall::DATE) AS that_day FROM hours
        )
        SELECT hour, clicks,
            coalesce(median(clicks) FILTER (that_day > 0) OVER (PARTITION BY hour(wall)), 0)
        FROM days ORDER BY hour
        """,
        counted=books.snapshot.scan("clicks", period, by_hour),
        **period.bounds,
    )
    runs = [list(run) for busy, run in groupby(hours, key=lambda hour: hour[1] > 0) if not busy]
    return [
        (run[0][0], run[-1][0] + _HOUR)
        for run in runs
        if len(run) >= 24 or sum(usual for _, _, usual in run) >= _MISSING_CLICKS
    ]


def _scores(books: Books, totals: Totals) -> Check:
    [(scored, provisional)] = books.snapshot.rows(
        """
        SELECT count(*), count(*) FILTER (provisional) FROM click_scores
        WHERE time >= $start AND time < $end
        """,
        **books.snapshot.period(books.month).bounds,
    )
    if (unscored := totals.gross_clicks - scored) > 0:
        return Check("Scores", False, f"{counted(unscored, 'click')} unscored. Score the month.")
    if scored and books.month in stale_months(books.workspace):
        return Check("Scores", False, "The scores are out of date. Score the month again.")
    if provisional:
        return Check(
            "Scores",
            False,
            f"{provisional:,} scores are provisional. They become final once the first 40 hours "
            "of the next month are imported and scored.",
        )
    return Check("Scores", True, "Every click has its final score.")


def _prices(totals: Totals) -> Check:
    if totals.unpriced_clicks:
        finding = f"{counted(totals.unpriced_clicks, 'click')} with no price or rate will be free."
        return Check("Prices", False, finding)
    return Check("Prices", True, "Every click has a price.")


def _earlier_stores(books: Books, month: str) -> pd.DataFrame:
    """Each store's clicks in the last few months, less those that nobody has reviewed."""
    months = [other for other in billing_months(books.snapshot) if other < month]
    counts = [_counts(books.of_month(other)) for other in months[-_EARLIER_MONTHS:]]
    reviewed = [stores for stores in counts if stores["removed"].sum()]
    if not reviewed:
        return pd.DataFrame({"gross": [], "removed": []})
    return pd.concat(reviewed).groupby(level=0).sum()


@lru_cache(maxsize=8)
def _counts(books: Books) -> pd.DataFrame:
    return books.snapshot.frame(
        f"""
        SELECT coalesce(store_id, '') AS store_id, count(*) AS gross,
            count(*) FILTER (status <> 'billable') AS removed
        FROM ({books.statuses}) GROUP BY 1
        """
    ).set_index("store_id")


def _month_rate(totals: Totals, earlier: pd.DataFrame) -> Check:
    title = "The month's spam rate"
    removed = f"{totals.removed / max(totals.gross_clicks, 1):.2%} of the clicks are removed"
    if earlier.empty:
        return Check(title, True, f"{removed}. There is no reviewed month to compare with.")
    before, gross_before = earlier["removed"].sum(), earlier["gross"].sum()
    far = _far_apart(totals.removed, totals.gross_clicks, before, gross_before)
    link = "far from" if far else "against"
    return Check(
        title, not far, f"{removed}, {link} {before / gross_before:.2%} in earlier months."
    )


def _store_rates(stores: pd.DataFrame, earlier: pd.DataFrame) -> Check:
    title = "The stores' spam rates"
    if earlier.empty:
        return Check(title, True, "There is no reviewed month to compare with.")
    names = stores.groupby("store_id")["store_name"].first().dropna()
    clicks = stores["gross_clicks"]
    counts = pd.DataFrame({"gross": clicks, "removed": clicks - stores["billable_clicks"]})
    counts = counts.groupby(stores["store_id"].fillna("")).sum()
    both = counts.join(earlier.add_suffix("_before"), how="inner")
    odd = tuple(
        f"{names.get(store, store)}: {removed / gross:.1%} of {gross:,} clicks, "
        f"against {before / gross_before:.1%}"
        for store, gross, removed, gross_before, before in both.sort_values(
            "removed", ascending=False, kind="stable"
        ).itertuples()
        if store and _far_apart(removed, gross, before, gross_before)
    )
    if odd:
        return Check(title, False, "These stores' rates are far from their earlier months.", odd)
    return Check(title, True, "No store's rate is far from its earlier months.")


def _far_apart(removed: int, gross: int, removed_before: int, gross_before: int) -> bool:
    """Whether one rate is twice the other, and by more than chance (a two-proportion test)."""
    if not gross or not gross_before:
        return False
    low, high = sorted([removed / gross, removed_before / gross_before])
    pooled = (removed + removed_before) / (gross + gross_before)
    deviation = math.sqrt(pooled * (1 - pooled) * (1 / gross + 1 / gross_before))
    return bool(high >= _FAR_RATIO * low and high - low > _FAR_DEVIATIONS * deviation)


def _stranded_adjustments(books: Books) -> list[Check]:
    carrying = books.snapshot.rows(
        "SELECT DISTINCT carried_in FROM adjustments WHERE carried_in < $m ORDER BY ALL",
        m=books.month,
    )
    return [
        Check("Adjustments", False, f"{month} is still open, and carries adjustments of its own.")
        for (month,) in carrying
        if not is_closed(books.snapshot, month)
    ]
