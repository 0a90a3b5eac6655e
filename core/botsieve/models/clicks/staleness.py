"""What a month's scores were made from, and so which of them have gone out of date."""

import hashlib
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Self

from pydantic import BaseModel, Field

from botsieve.behaviour import visitors
from botsieve.causes import few_orders, spikes
from botsieve.causes.registry import CAUSES
from botsieve.causes.rises.campaigns import CampaignSettings
from botsieve.clicks.features import MARGIN, with_context
from botsieve.clicks.habits import HISTORY
from botsieve.models.cards import ModelCard
from botsieve.models.registry import active_card
from botsieve.orders.settings import OrderSettings
from botsieve.workspace import Period, Snapshot, Workspace

_SETTINGS_THAT_COUNT = ["site", "rules", "spikes"]


class ScoringInputs(BaseModel, frozen=True, serialize_by_alias=True):
    """Kept as the tag of the month's score files."""

    digest: str = Field(alias="basis")
    """A digest of all that the scores and the flags depend on."""
    last_import: int | None
    scorer: str = ""
    """A digest of what the scores depend on, apart from the clicks."""
    days: dict[date, tuple[int, int]] = {}
    """For each UTC day that the features see: its clicks, and the sum of their import numbers."""
    causes: list[str] = []
    """The names of those that were switched on. Releases before format 3 did not record them."""

    @classmethod
    def today(cls, snapshot: Snapshot, card: ModelCard, month: str) -> Self:
        seen = with_context(snapshot.period(month))
        days = snapshot.near(seen).rows(
            """
            SELECT time::DATE, count(*), coalesce(sum(import_id), 0) FROM clicks
            WHERE time >= $start AND time < $end GROUP BY ALL
            """,
            **seen.bounds,
        )
        return cls(
            basis=_inputs(snapshot, month, card.model_id, card.threshold),
            last_import=snapshot.value("SELECT max(import_id) FROM live_imports"),
            scorer=_digest(
                card.model_id, snapshot.site.model_dump_json(), *_visits(snapshot, month)
            ),
            days={day: (clicks, imports) for day, clicks, imports in days},
            causes=[
                name
                for name, cause in CAUSES.items()
                if cause.limits and snapshot.settings(cause.limits).on
                if cause is not few_orders.CAUSE or _orders(snapshot, month)
            ],
        )

    @classmethod
    def stored(cls, snapshot: Snapshot, month: str) -> Self | None:
        tags = [part.tag for part in snapshot.parts("click_scores") if part.month == month]
        return cls.model_validate_json(tags[0]) if tags else None

    def outdated(self, earlier: "ScoringInputs | None", month: Period) -> Period:
        """The stretch of the month, if any, whose scores may differ from the earlier ones."""
        if earlier is None or earlier.scorer != self.scorer:
            return month
        changed = [day for day, _ in self.days.items() ^ earlier.days.items()]
        if not changed:
            return Period(month.start, month.start)
        first = datetime.combine(min(changed), time()) - MARGIN
        last = datetime.combine(max(changed), time()) + timedelta(days=1) + HISTORY
        start, end = (min(max(each, month.start), month.end) for each in (first, last))
        return Period(start, end)


def stale_months(workspace: Workspace) -> list[str]:
    """The months not yet scored with today's model, settings and neighbouring clicks."""
    if not workspace.may("see all traffic"):  # only its cluster can score an extract again
        return []
    card = active_card(workspace, "clicks")
    return list(_stale_months(workspace.read(), card.model_id, card.threshold))


@lru_cache(maxsize=2)
def _stale_months(snapshot: Snapshot, *model: object) -> list[str]:
    scored = {
        part.month: ScoringInputs.model_validate_json(part.tag).digest
        for part in snapshot.parts("click_scores")
    }
    return [m for m in snapshot.months("clicks") if scored.get(m) != _inputs(snapshot, m, *model)]


def _inputs(snapshot: Snapshot, month: str, *model: object) -> str:
    period = snapshot.period(month)
    seen = with_context(period), period.widened(spikes.HISTORY, spikes.LOOKAHEAD)
    files = sorted({part.path for reach in seen for part in snapshot.parts("clicks", reach)})
    span = snapshot.span("clicks")
    final = span is not None and span.end > period.end + MARGIN
    settings = snapshot.rows(
        "FROM settings WHERE list_contains($sections, section) ORDER BY section",
        sections=_SETTINGS_THAT_COUNT,
    )
    campaigns = snapshot.settings(CampaignSettings).during(period, snapshot.site.time_zone)
    others = [*_visits(snapshot, month), *map(str, campaigns), *_orders(snapshot, month)]
    return _digest(*model, files, final, settings, *others)


def _orders(snapshot: Snapshot, month: str) -> list[str]:
    """The files of the orders that can follow the month's clicks within the window."""
    window = snapshot.settings(OrderSettings).window
    parts = snapshot.parts("orders", snapshot.period(month).widened(timedelta(), window))
    return [str(window), *(part.path for part in parts)] if parts else []


def _visits(snapshot: Snapshot, month: str) -> list[str]:
    """The files that the month's signals come from. Each is weighed against the whole month."""
    period = snapshot.period(month)
    if not snapshot.scan("clicks", period, visitors.ANY_TELLING_CLICK):
        return []
    reach = period.widened(visitors.MARGIN, visitors.MARGIN)
    return [part.path for table in ("clicks", "requests") for part in snapshot.parts(table, reach)]


def _digest(*inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()
