"""When a user is active: gaps, sittings and rest. Nothing here depends on the user's time zone."""

import numpy as np

from botsieve.users.compiling import compiled
from botsieve.users.geometry import Floats, differences
from botsieve.users.measures.spread import commonest_share, fold, quantile

RHYTHM = (
    "active_days",
    "active_hours",
    "duration_s",
    "sittings",
    "sitting_mean_s",
    "sitting_longest_s",
    "lone_request_share",
    "daily_rest_h",
    "quiet_hours_share",
    "busiest_day_share",
    "gap_mean_s",
    "gap_std_s",
    "gap_median_s",
    "gap_fold",
    "gap_wide_fold",
    "same_gap_share",
    "gap_change",
    "break_share",
)
SITTING_ENDS_S = 1800.0
FEWEST_GAPS = 4


@compiled
def rhythm(time_s: Floats, out: Floats) -> None:
    """Fill `out` with the values named in `RHYTHM`, from sorted seconds since the week began."""
    hours = (time_s // 3600).astype(np.int64)
    by_day = np.bincount(hours // 24)
    out[0] = np.count_nonzero(by_day)
    out[1] = 1 + np.count_nonzero(differences(hours))
    out[2] = time_s[-1] - time_s[0]
    _sittings(time_s, out[3:7])
    _rest(np.bincount(hours % 24, minlength=24).astype(np.float64), out[7:9])
    out[9] = by_day.max() / len(time_s)
    gaps_s = differences(time_s)
    if len(gaps_s):
        out[10], out[11] = gaps_s.mean(), gaps_s.std()
    if len(gaps_s) >= FEWEST_GAPS:
        # Most logs count whole seconds, so a shorter gap cannot be told from none.
        _pace(np.maximum(gaps_s, 0.5), out[12:])


@compiled
def _sittings(time_s: Floats, out: Floats) -> None:
    count, lone, first, total_s, longest_s = 0, 0, 0, 0.0, 0.0
    for last in range(len(time_s)):
        if last + 1 == len(time_s) or time_s[last + 1] - time_s[last] > SITTING_ENDS_S:
            count += 1
            lone += last == first
            total_s += time_s[last] - time_s[first]
            longest_s = max(longest_s, time_s[last] - time_s[first])
            first = last + 1
    out[0], out[1], out[2], out[3] = count, total_s / count, longest_s, lone / len(time_s)


@compiled
def _rest(by_hour: Floats, out: Floats) -> None:
    """The longest run of hours of the day that are never used, and the quietest six's share."""
    run, longest, quietest = 0, 0, by_hour.sum()
    for hour in range(48):
        run = 0 if by_hour[hour % 24] else run + 1
        longest = max(longest, run)
        in_six = 0.0
        for later in range(6):
            in_six += by_hour[(hour + later) % 24]
        quietest = min(quietest, in_six)
    out[0], out[1] = longest, quietest / by_hour.sum()


@compiled
def _pace(gaps_s: Floats, out: Floats) -> None:
    ordered = np.sort(gaps_s)
    out[0] = quantile(ordered, 0.5)
    out[1] = fold(ordered, 0.25)
    out[2] = fold(ordered, 0.1)
    out[3] = commonest_share(ordered, 0.2)
    out[4] = np.abs(differences(np.log(gaps_s))).mean()
    out[5] = (gaps_s > 10 * out[0]).mean()
