"""The ledger: one row for each click, with what it is worth and whether it is billed.

Every export reads it. It is worked out afresh while a month is open, and frozen when it closes.
"""

from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa

from botsieve.billing.adjustments import enter_adjustments, with_waiting_adjustments
from botsieve.billing.standings import standings, statuses, within
from botsieve.errors import BotsieveError
from botsieve.review.closed_months import Closing, bill_digest, digest, find_closing
from botsieve.review.queue import queued_clicks
from botsieve.users.weeks import weeks_touching
from botsieve.workspace import Snapshot, Workspace
from botsieve.workspace.billing_settings import BillingSettings
from botsieve.workspace.extracts import extract_note

_NO_IDS = pa.array([], pa.string())


@dataclass(frozen=True)
class Books:
    """A month as it was closed, an open month, or all months as they are now.

    `standings`, `ledger`, `weeks` and `adjustments` are queries, which read the same whether the
    month is open or closed.
    """

    workspace: Workspace = field(compare=False)
    snapshot: Snapshot = field(compare=False)
    month: str | None
    closing: Closing | None
    digest: str
    """A digest of all that the bill rests on. Equal books have equal bills, so they key caches."""

    @property
    def currency(self) -> str:
        return (self.closing or self.snapshot.settings(BillingSettings)).currency

    @property
    def simulated(self) -> bool:
        return (self.closing or self.snapshot).simulated

    @property
    def about(self) -> str:
        """What a reader of an export should know of its standing."""
        if self.closing:
            standing = self.closing.standing
        else:
            standing = f"{self.month} is still open." if self.month else "All months, as of now."
        if note := extract_note(self.snapshot):
            standing += f" {note}."
        return standing + " Simulated data." * self.simulated

    @property
    def clicks(self) -> int:
        live = f"FROM clicks WHERE {within(self.snapshot, self.month)}"
        rows = self.frozen("closed_clicks") or live
        return int(self.snapshot.value(f"SELECT count(*) FROM ({rows})"))

    @property
    def statuses(self) -> str:
        """The standings less the amounts, which is quicker still."""
        return self.frozen("closed_clicks") or statuses(self.snapshot, self.month)

    @property
    def standings(self) -> str:
        """The ledger less the models' opinions, which is quicker to work out."""
        return self.frozen("closed_clicks") or standings(self.snapshot, self.month)

    @property
    def ledger(self) -> str:
        """The columns of `closed_clicks`. Run it with `queued=books.queued`."""
        return (
            self.frozen("closed_clicks")
            or f"""
            SELECT standings.*, score, model_id, provisional,
                click_id IN (SELECT click_id FROM queued) AS flagged
            FROM ({self.standings}) AS standings
            LEFT JOIN (FROM click_scores WHERE {within(self.snapshot, self.month)}) USING (click_id)
            """
        )

    @cached_property
    def queued(self) -> pa.Table:
        """The ids that the model, a rule or a spike puts in the queue."""
        months = [self.month] if self.month else self.snapshot.months("clicks")
        queues = [] if self.closing else [queued_clicks(self.workspace, m) for m in months]
        ids = [pa.array(queue["click_id"]).cast(pa.string()) for queue in queues]
        return pa.concat_tables(pa.table({"click_id": column}) for column in ids or [_NO_IDS])

    @property
    def weeks(self) -> str:
        """The columns of `closed_weeks`, for the weeks that touch the month."""
        touching = weeks_touching(self.month)
        return (
            self.frozen("closed_weeks")
            or f"""
            SELECT user_id, period_start, scores.score, flagged, pattern, top_reason, model_id,
                requests, ip, country, decision_id, own_score, scores.group_id,
                stretch[1] AS stretch_start, stretch[-1] AS stretch_end
            FROM (FROM user_scores WHERE {touching}) AS scores
            FULL JOIN (FROM user_verdicts WHERE {touching}) USING (user_id, period_start)
            """
        )

    @property
    def adjustments(self) -> str:
        """The adjustments that the month carries, with the month and currency of their clicks."""
        conditions = [f"carried_in = '{self.month}'" if self.month else "true"]
        if self.closing:
            conditions.append(f"number <= {self.closing.last_adjustment}")
        return f"""
            SELECT adjustments.*, month AS corrects, version, currency
            FROM adjustments JOIN closings USING (closing_id) WHERE {" AND ".join(conditions)}
        """

    def frozen(self, table: str) -> str | None:
        """The query for what was frozen in a table, or None while the month is open."""
        if not self.closing:
            return None
        return f"FROM {table} WHERE closing_id = {self.closing.closing_id}"

    def of_month(self, month: str) -> "Books":
        return _books(self.workspace, self.snapshot, month)


def open_books(workspace: Workspace, month: str | None, version: int | None = None) -> Books:
    """They include the adjustments that wait to be entered. Opening them writes nothing."""
    snapshot = with_waiting_adjustments(workspace.read())
    return _books(workspace, snapshot, month, version)


def enter_and_open_books(workspace: Workspace, month: str | None) -> Books:
    """Books in which every adjustment has its number for good."""
    enter_adjustments(workspace)
    return _books(workspace, workspace.read(), month)


def _books(
    workspace: Workspace, snapshot: Snapshot, month: str | None, version: int | None = None
) -> Books:
    snapshot.period(month)  # refuses what is not a month, so that it can stand in a query
    if month is None and version is not None:
        raise BotsieveError("A version belongs to a month. Name the month too.")
    closing = find_closing(snapshot, month, version) if month else None
    inputs = closing or (bill_digest(snapshot, month) if month else snapshot.revision)
    return Books(workspace, snapshot, month, closing, digest(workspace.path, inputs))


def billing_months(snapshot: Snapshot) -> list[str]:
    """The months that have clicks, carry an adjustment or were closed, oldest first."""
    others = snapshot.rows("SELECT carried_in FROM adjustments UNION SELECT month FROM closings")
    return sorted({*snapshot.months("clicks"), *(month for (month,) in others)})
