"""What a change of settings would do to the bills."""

from collections.abc import Iterator
from decimal import Decimal

from botsieve.billing.previews.effect import Effect, Line
from botsieve.billing.previews.standing import preview_automatic
from botsieve.billing.standings import standings
from botsieve.review.cases import Stake
from botsieve.review.settings import ReviewSettings
from botsieve.workspace import Section, SiteSettings, Snapshot, Workspace
from botsieve.workspace.billing_settings import BillingSettings
from botsieve.workspace.wall_clock import wall_clock_sql

_REZONED = (
    "Clicks are counted at today's rates. Everything needs scoring again. Times that had no offset "
    "stay as they were read."
)


def preview_settings(workspace: Workspace, wanted: Section) -> Effect:
    """It has `details` only where there is something to weigh before saving."""
    if isinstance(wanted, ReviewSettings) and wanted.automatic:
        return preview_automatic(workspace, wanted)
    snapshot = workspace.read()
    currency, zone = snapshot.settings(BillingSettings).currency, snapshot.site.time_zone
    if isinstance(wanted, SiteSettings) and wanted.time_zone != zone and snapshot.holds_traffic():
        detail = f"Months would go by {wanted.time_zone}, in place of {zone}."
        return Effect(currency, tuple(_moved(snapshot, wanted.time_zone)), (_REZONED,), (detail,))
    return Effect(currency, ())


def _moved(snapshot: Snapshot, zone: str) -> Iterator[Line]:
    """The billable clicks that the zone puts in another month."""
    moves = snapshot.rows(
        f"""
        SELECT month_of(t) AS old, strftime({wall_clock_sql(zone)}, '%Y-%m') AS new,
            count(*), coalesce(sum(amount), 0), count(*) - count(amount)
        FROM (SELECT time AS t, amount FROM ({standings(snapshot, None)}) WHERE status = 'billable')
        WHERE old <> new GROUP BY old, new ORDER BY old, new
        """
    )
    for old, new, clicks, amount, unpriced in moves:
        stake = Stake(clicks, Decimal(amount), unpriced)
        yield Line(old, f"Moved to {new}", stake, -stake.amount)
        yield Line(new, f"Moved from {old}", stake, stake.amount)
