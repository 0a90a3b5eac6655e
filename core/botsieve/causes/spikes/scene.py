"""One store's visits, beside what its ordinary traffic is measured on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from botsieve.causes.spikes.gathering import Flags, Floats
from botsieve.causes.spikes.lenses import Test
from botsieve.causes.spikes.visits import between

_OWN_PRIOR_VISITS = 30
_SITE_PRIOR_VISITS = 200


@dataclass(frozen=True)
class Scene:
    visits: pd.DataFrame
    calm: Flags
    """The visits outside all of the store's suspect windows."""
    others: pd.DataFrame
    """A sample of the other stores' visits."""
    site: Floats
    """How busy the rest of the site is, in each hour of the search."""

    def usual_share(self, part: Test, whole: Test, start: int, end: int) -> float:
        """The share of `part` in `whole` on the store's calm days, moved as the site has moved."""
        theirs, pool = part(self.others), whole(self.others)
        then = pool & between(self.others, start, end)
        ours = self.calm & whole(self.visits)
        hits = part(self.visits)[ours].sum()
        site = (theirs[pool].sum() + (hits + 0.5) / (ours.sum() + 1)) / (pool.sum() + 1)
        site_then = (theirs[then].sum() + _SITE_PRIOR_VISITS * site) / (
            then.sum() + _SITE_PRIOR_VISITS
        )
        own = (hits + _OWN_PRIOR_VISITS * site) / (ours.sum() + _OWN_PRIOR_VISITS)
        odds = _odds(own) * _odds(site_then) / _odds(site)
        return odds / (1 + odds)

    def bustle(self, start: int, end: int) -> float:
        return float(self.site[max(start, 0) : max(end, 0)].sum())


def rest_of_site(site: Floats, visits: pd.DataFrame) -> Floats:
    """The site's visits by hour less a store's own. Lacking others, the store's average day."""
    hours = visits["hour"].to_numpy()
    days = np.bincount(np.arange(len(site)) // 24, site) > 0
    average_day = np.outer(days, np.bincount(hours % 24, minlength=24) + 1) / days.sum()
    own = np.bincount(hours, minlength=len(site))
    return np.asarray(site - own + 0.05 * average_day.ravel()[: len(site)])


def _odds(share: float) -> float:
    return float(share / max(1 - share, 1e-12))
