"""A trail: a user's or a group's requests in a week, with its stops and impossible jumps."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd

from botsieve.users.geometry import distance_km, jumps_and_strays
from botsieve.users.stops import find_stops
from botsieve.users.weeks import week_period
from botsieve.workspace import Snapshot

_STRETCH_ENDS = timedelta(hours=3)


@dataclass(frozen=True, eq=False)
class Trail:
    user_id: str
    """Or the id of a group."""
    week: date
    """Its Monday."""
    requests: pd.DataFrame
    """In order of time and numbered from 0, with `local_time` and these flags.

    `located` and `placed`: the user's, and the viewed place's, position is known (the import
    drops invalid ones). `mapped`: either is. `stray`: a fix far off the trail, which then goes
    on. `jump`: out of reach from the point before. `in_stretch`: part of a crawl inside the week.
    """
    stops: pd.DataFrame
    """The numbers of the `first` and `last` request, and `duration_s`."""
    jumps: pd.DataFrame
    """The numbers of the `first` and `last` request, `km` and `gap_s`."""
    members: tuple[str, ...] = ()
    """Of a group. Its trail has no stops or jumps: nobody travelled it."""
    left_out: frozenset[str] = frozenset()

    def leaving_out(self, user_ids: Collection[str]) -> "Trail":
        return replace(self, left_out=frozenset(user_ids))

    @property
    def stretches(self) -> list[tuple[datetime, datetime]]:
        """The whole local minutes that enclose each run of the requests `in_stretch`."""
        times = self.requests["local_time"][self.requests["in_stretch"]]
        runs = times.groupby((times.diff() > _STRETCH_ENDS).cumsum())
        return [_minutes_around(run) for _, run in runs]

    @property
    def has_map(self) -> bool:
        return bool(self.requests["mapped"].any())

    @property
    def span(self) -> tuple[datetime, datetime]:
        """The whole local minutes that enclose the trail."""
        return _minutes_around(self.requests["local_time"])

    def between(self, start: datetime, end: datetime) -> pd.DataFrame:
        """The requests from one local time to another, both included."""
        return self.requests[self.requests["local_time"].between(start, end)]

    def moment_after(self, moment: datetime, share: float) -> datetime:
        """The local minute by which a further share of the requests is made. Skips idle hours."""
        times = self.requests["local_time"]
        later = times[times >= moment]
        if later.empty:
            return self.span[1]
        reached: datetime = later.iloc[: max(1, int(share * len(times)))].max().to_pydatetime()
        return reached.replace(second=0, microsecond=0) + timedelta(minutes=1)

    def commonest(self, column: str, limit: int = 3) -> list[str]:
        return [str(value) for value in self.requests[column].value_counts().index[:limit]]


def load_trail(snapshot: Snapshot, user_id: str, week: date, also: Collection[date] = ()) -> Trail:
    """With the weeks of the Mondays `also`, where several are to be drawn together."""
    requests = _requests(snapshot, [user_id], sorted({week, *also}))
    flags = np.zeros((2, len(requests)), dtype=np.bool_)
    if requests["located"].any():
        flags[:, requests["located"]] = jumps_and_strays(*_track(requests[requests["located"]]))
    requests["jump"], requests["stray"] = flags
    path = requests[requests["located"] & ~requests["stray"]]
    return Trail(user_id, week, requests, _stops(path), _jumps(path))


def load_group_trail(
    snapshot: Snapshot, group_id: str, week: date, user_ids: Sequence[str]
) -> Trail:
    requests = _requests(snapshot, list(user_ids), [week]).assign(jump=False, stray=False)
    nowhere = requests.head(0)
    return Trail(group_id, week, requests, _stops(nowhere), _jumps(nowhere), tuple(user_ids))


def _requests(snapshot: Snapshot, user_ids: list[str], mondays: list[date]) -> pd.DataFrame:
    first, last = (week_period(mondays[end], snapshot.site.time_zone) for end in (0, -1))
    requests = snapshot.frame(
        """
        WITH crawled AS (
            SELECT unnest(stretch) FROM user_scores
            WHERE user_id IN $users AND period_start IN $mondays
        )
        SELECT request_id, time, local(time) AS local_time, method, url, action, topic, status,
            lat, lon, place_lat, place_lon, place_id, ip, host, country, user_agent, crawler,
            user_id, time IN (FROM crawled) AS in_stretch
        FROM requests
        WHERE user_id IN $users AND time >= $start AND time < $end
            AND date_trunc('week', local(time))::DATE IN $mondays
        ORDER BY time, request_id
        """,
        users=user_ids,
        mondays=mondays,
        start=first.start,
        end=last.end,
    )
    requests["located"] = requests[["lat", "lon"]].notna().all(axis=1)
    requests["placed"] = requests[["place_lat", "place_lon"]].notna().all(axis=1)
    requests["mapped"] = requests["located"] | requests["placed"]
    return requests


def _minutes_around(times: "pd.Series[pd.Timestamp]") -> tuple[datetime, datetime]:
    end = times.max().floor("min") + timedelta(minutes=1)
    return times.min().floor("min").to_pydatetime(), end.to_pydatetime()


def _track(points: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    seconds = (points["time"] - pd.Timestamp(0)).dt.total_seconds()
    time_s, lat, lon = (np.array(c, dtype=float) for c in (seconds, points["lat"], points["lon"]))
    return time_s, lat, lon


def _stops(path: pd.DataFrame) -> pd.DataFrame:
    stops = find_stops(*_track(path))
    return stops.assign(first=path.index[stops["first"]], last=path.index[stops["last"]])


def _jumps(path: pd.DataFrame) -> pd.DataFrame:
    time_s, lat, lon = _track(path)
    to = np.flatnonzero(path["jump"])
    return pd.DataFrame(
        {
            "first": path.index[to - 1],
            "last": path.index[to],
            "km": distance_km(lat[to - 1], lon[to - 1], lat[to], lon[to]),
            "gap_s": time_s[to] - time_s[to - 1],
        }
    )
