"""Which months are closed, and in which version. `billing.closing` closes and reopens them."""

import hashlib
from dataclasses import dataclass, fields
from datetime import datetime

from botsieve.errors import BotsieveError
from botsieve.workspace import Period, SiteSettings
from botsieve.workspace.billing_settings import BillingSettings
from botsieve.workspace.queries import Queries


@dataclass(frozen=True)
class Closing:
    """One frozen version of a month."""

    closing_id: int
    month: str
    version: int
    closed_at: datetime
    closed_by: str
    currency: str
    simulated: bool
    last_adjustment: int
    settled: str
    reopened_at: datetime | None
    reopened_by: str | None
    reopen_reason: str | None

    @property
    def standing(self) -> str:
        """How an export names it, and so its download in the audit trail."""
        return f"{self.month} as closed in version {self.version}."


def is_closed(snapshot: Queries, month: str) -> bool:
    return find_closing(snapshot, month) is not None


def closings(snapshot: Queries, month: str | None = None) -> list[Closing]:
    """Every version of a month, or of all months, oldest first."""
    rows = snapshot.rows(
        f"""
        SELECT {", ".join(field.name for field in fields(Closing))} FROM closings
        WHERE month = coalesce($month, month) ORDER BY month, version
        """,
        month=month,
    )
    return [Closing(*row) for row in rows]


def find_closing(snapshot: Queries, month: str, version: int | None = None) -> Closing | None:
    """The given version; else the one in force, or None while the month is open."""
    versions = closings(snapshot, month)
    if version is None:
        return next((closing for closing in versions if not closing.reopened_at), None)
    if not 1 <= version <= len(versions):
        known = f"The newest is {len(versions)}." if versions else "It has never been closed."
        raise BotsieveError(f"{month} has no version {version}. {known}")
    return versions[version - 1]


def clicks_digest(snapshot: Queries, month: str) -> str:
    """Differs whenever the month's clicks, or the decisions on them, do."""
    period = Period.of_month(month, snapshot.settings(SiteSettings).time_zone)
    entries = snapshot.rows(
        """
        SELECT decision_id FROM live_decisions WHERE last_time >= $start AND first_time < $end
        ORDER BY decision_id
        """,
        **period.bounds,
    )
    return digest(entries, [part.path for part in snapshot.parts("clicks") if part.month == month])


def bill_digest(snapshot: Queries, month: str) -> str:
    """Differs whenever something that an open month's bill rests on does."""
    return digest(
        clicks_digest(snapshot, month),
        snapshot.rows("FROM rates ORDER BY ALL"),
        snapshot.settings(BillingSettings).currency,
        snapshot.rows(
            """
            SELECT number, closing_id, store_id, clicks, amount FROM adjustments
            WHERE carried_in = $month ORDER BY number
            """,
            month=month,
        ),
    )


def digest(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:16]
