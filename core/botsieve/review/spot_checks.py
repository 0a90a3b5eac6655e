"""A random sample of the unflagged clicks, which tells how much spam the queue misses."""

from dataclasses import dataclass
from functools import lru_cache

import pandas as pd
import pyarrow as pa

from botsieve.review.queue import QueueInputs, suspects
from botsieve.review.search import looked_up, with_flags
from botsieve.review.settings import ReviewSettings
from botsieve.workspace import Workspace


@dataclass(frozen=True)
class Missed:
    """Spam among the unflagged clicks: an estimate and its exact 95% interval, in clicks."""

    estimate: int
    low: int
    high: int


@dataclass(frozen=True)
class SpotCheck:
    clicks: pd.DataFrame
    """The sample, as `find_clicks` gives clicks, in the order drawn."""
    population: int
    """The month's clicks that are neither flagged nor imported as spam."""

    @property
    def checked(self) -> int:
        """Counted in the order drawn: verdicts that came out of turn were not given at random."""
        return int(self.clicks["verdict"].notna().cummin().sum())

    @property
    def spam(self) -> int:
        return int((self.clicks["verdict"][: self.checked] == "spam").sum())

    def missed(self) -> Missed | None:
        """None until a click has been checked."""
        from scipy.stats import binomtest  # slow to load, and wanted on one page

        if not self.checked:
            return None
        share = binomtest(self.spam, self.checked)
        return Missed(
            *(round(each * self.population) for each in (share.statistic, *share.proportion_ci()))
        )


def spot_check(workspace: Workspace, month: str) -> SpotCheck:
    """The draw is by a hash of the click's id, so it is the same for everyone and every visit."""
    snapshot = workspace.read()
    workspace.require("spot check")
    size = snapshot.settings(ReviewSettings).spot_checks
    drawn, population = _draw(QueueInputs.of(snapshot, month), size)
    clicks = with_flags(snapshot, drawn).sort_values("lot", ignore_index=True).drop(columns="lot")
    return SpotCheck(clicks, population)


@lru_cache(maxsize=4)
def _draw(inputs: QueueInputs, size: int) -> tuple[pa.Table, int]:
    snapshot, flagged = inputs.snapshot, suspects(inputs).select(["click_id", "label"])
    billable = "FROM clicks WHERE time >= $start AND time < $end AND label IS DISTINCT FROM 1"
    lots = snapshot.frame(
        f"""
        SELECT click_id, time, md5_number_lower(click_id) AS lot
        FROM ({billable}) ANTI JOIN flagged USING (click_id) ORDER BY lot LIMIT $size
        """,
        size=size,
        flagged=flagged,
        **inputs.period.bounds,
    )
    population = snapshot.value(
        f"""
        SELECT count(*) - (SELECT count(*) FROM flagged WHERE label IS DISTINCT FROM 1) {billable}
        """,
        flagged=flagged,
        **inputs.period.bounds,
    )
    drawn = snapshot.arrow(
        "SELECT found.*, lot FROM found JOIN lots USING (click_id)",
        found=looked_up(snapshot, lots),
        lots=lots.astype({"click_id": "str"}),
    )
    return drawn, population
