"""What became of earlier rises like this one, in the months that people have reviewed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from botsieve.causes.rises.rise import Rise
from botsieve.workspace import Period, Snapshot

_ENOUGH = 3
_JUDGED, _BILLED = 2, 1
"""What a precedent weighs. Billed clicks may be those of a swarm that nobody noticed."""
_SAME_STORE = 2
_SIZE_RATIO = 5

_OUTCOME = """
    WITH theirs AS (
        SELECT click_id, ip, label FROM clicks
        WHERE time >= $start AND time < $end AND store_id = $store
    ),
    verdicts AS (
        SELECT click_id, verdict FROM click_verdicts
        WHERE time >= $start AND time < $end AND method = 'analyst'
    ),
    closed AS (
        SELECT click_id, status = 'billable' AND score IS NOT NULL AND NOT flagged AS unquestioned
        FROM closed_clicks SEMI JOIN live_closings USING (closing_id)
        WHERE time >= $start AND time < $end AND store_id = $store
    )
    -- Addresses, so that a scraper on the same store does not speak for the rise.
    SELECT count(DISTINCT ip) FILTER (coalesce(verdict = 'spam', label = 1)),
        count(DISTINCT ip) FILTER (verdict = 'ham'),
        count(DISTINCT ip)
            FILTER (NOT coalesce(verdict = 'ham', label = 0, unquestioned, false))
    FROM theirs LEFT JOIN verdicts USING (click_id) LEFT JOIN closed USING (click_id)
"""


@dataclass(frozen=True)
class Precedents:
    snapshot: Snapshot
    earlier: Sequence[Rise]
    _weights: dict[int, int] = field(default_factory=dict, init=False)

    def call_swarm(self, rise: Rise) -> bool:
        """By its tells, unless enough rises like it were found to be the opposite."""
        suspect = rise.unlike_people
        weights = [
            self._weight(number) * (_SAME_STORE if past.store_id == rise.store_id else 1)
            for number, past in enumerate(self.earlier)
            if _alike(rise, past)
        ]
        spam, ham = sum(w for w in weights if w > 0), -sum(w for w in weights if w < 0)
        if suspect:
            return not (ham >= _ENOUGH and ham > 2 * spam)
        return spam >= _ENOUGH and not ham

    def _weight(self, number: int) -> int:
        """Above 0 for spam, below for ham, and 0 for a rise that nobody has reviewed."""
        if number not in self._weights:
            self._weights[number] = _reviewed(self.snapshot, self.earlier[number])
        return self._weights[number]


def _alike(rise: Rise, past: Rise) -> bool:
    return (
        rise.dies_away == past.dies_away
        and 1 / _SIZE_RATIO <= rise.clicks / past.clicks <= _SIZE_RATIO
        and all(name in b.tells for a, b in ((rise, past), (past, rise)) for name in _marks(a))
    )


def _marks(rise: Rise) -> list[str]:
    """The tells that make it a suspect. Slight ones come and go by chance."""
    if not rise.unlike_people:
        return []
    return [name for name, stark in rise.tells.items() if stark] or list(rise.tells)


def _reviewed(snapshot: Snapshot, rise: Rise) -> int:
    [(spam, cleared, not_ham)] = snapshot.near(Period(rise.start, rise.end)).rows(
        _OUTCOME, store=rise.store_id, start=rise.start, end=rise.end
    )
    if spam >= rise.addresses / 2:
        return _JUDGED
    if cleared >= rise.addresses / 2:
        return -_JUDGED
    return -_BILLED if not_ham < rise.addresses / 4 else 0
