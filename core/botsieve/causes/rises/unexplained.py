"""The rises that are not flagged, and that no campaign accounts for: ask the store about them."""

from dataclasses import dataclass
from datetime import date, timedelta

from botsieve.causes.rises.campaigns import CampaignSettings
from botsieve.causes.rises.rise import Rise, stored_rises
from botsieve.workspace import Snapshot
from botsieve.workspace.period import first_day, local_time


@dataclass(frozen=True)
class UnexplainedRise:
    store_id: str
    store_name: str
    first_day: date
    last_day: date
    clicks: int
    """About how many it added."""
    dies_away: bool

    @property
    def text(self) -> str:
        first, last = (f"{day.day} {day:%B}" for day in (self.first_day, self.last_day))
        days = f"on {first}" if first == last else f"from {first} to {last}"
        shape = ", dying away as after a mailing" if self.dies_away else ""
        return f"about {self.clicks:,} extra clicks {days}{shape}"

    def __str__(self) -> str:
        return f"{self.store_name}: {self.text}"


def unexplained_rises(snapshot: Snapshot, month: str) -> list[UnexplainedRise]:
    """Those that the month's last scoring found, the largest first."""
    first_day(month)  # refuses a misspelt month
    zone, campaigns = snapshot.site.time_zone, snapshot.settings(CampaignSettings)

    def announced(rise: Rise) -> bool:
        """The search may place a start a few hours early."""
        reaches = (campaign.reach(zone) for campaign in campaigns.of_store(rise.store_id))
        middle = rise.start + min((rise.end - rise.start) / 2, timedelta(hours=12))
        return any(reach.start <= middle < reach.end for reach in reaches)

    found = [
        UnexplainedRise(
            rise.store_id,
            rise.store_name,
            local_time(rise.start, zone).date(),
            local_time(rise.end - timedelta(hours=1), zone).date(),
            rise.clicks,
            rise.dies_away,
        )
        for rise in stored_rises(snapshot).get(month, [])
        if not rise.flagged and not announced(rise)
    ]
    return sorted(found, key=lambda rise: (-rise.clicks, rise.store_id))
