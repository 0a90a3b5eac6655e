"""What a person should know before closing a month."""

from dataclasses import dataclass
from decimal import Decimal

from botsieve.billing.checks import Check
from botsieve.billing.checks.missing_logs import check_logs
from botsieve.billing.checks.rises import check_rises
from botsieve.billing.checks.spam_rates import check_spam_rates
from botsieve.billing.ledger import Books
from botsieve.billing.statements import Totals, add_up, store_totals
from botsieve.models.clicks.staleness import stale_months
from botsieve.review.cases import Stake
from botsieve.review.closed_months import bill_digest, closings, digest, is_closed
from botsieve.review.prices import money
from botsieve.review.queue import queued_clicks
from botsieve.wording import counted
from botsieve.workspace.queries import Queries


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
    totals = add_up(store_totals(books), books.currency)
    checks = (
        check_logs(books.snapshot, books.month),
        _scores(books, totals),
        _prices(totals),
        *check_spam_rates(books, books.month, totals),
        *check_rises(books.snapshot, books.month),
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
