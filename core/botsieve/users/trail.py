"""A trail: one user's requests in one week, with its stops and impossible jumps."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd

from botsieve.users.geometry import distance_km, jumps_and_strays
from botsieve.users.stops import find_stops
from botsieve.users.weeks import week_period
from botsieve.workspace import Snapshot


@dataclass(frozen=True, eq=False)
class Trail:
    user_id: str
    week: date
    """Its Monday."""
    requests: pd.DataFrame
    """In order of time and numbered from 0, with `local_time` and these flags.

    `located` and `placed`: the user's, and the viewed place's, position is known (the import
    drops invalid ones). `mapped`: either is. `stray`: a fix far off the trail, which then goes
    on. `jump`: out of reach from the point before.
    """
    stops: pd.DataFrame
    """The numbers of the `first` and `last` request, and `duration_s`."""
    jumps: pd.DataFrame
    """The numbers of the `first` and `last` request, `km` and `gap_s`."""

    @property
    def has_map(self) -> bool:
        return bool(self.requests["mapped"].any())

    @property
    def span(self) -> tuple[datetime, datetime]:
        """The whole local minutes that enclose the trail."""
        times = self.requests["local_time"]
        end = times.max().floor("min") + timedelta(minutes=1)
        return times.min().floor("min").to_pydatetime(), end.to_pydatetime()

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


def load_trail(snapshot: Snapshot, user_id: str, week: date) -> Trail:
    requests = snapshot.frame(
        """
        SELECT request_id, time, local(time) AS local_time, method, url, action, topic, status,
            lat, lon, place_lat, place_lon, place_id, ip, host, country, user_agent, crawler
        FROM requests
        WHERE user_id = $user_id AND time >= $start AND time < $end
        ORDER BY time, request_id
        """,
        user_id=user_id,
        **week_period(week, snapshot.site.time_zone).bounds,
    )
    requests["located"] = requests[["lat", "lon"]].notna().all(axis=1)
    requests["placed"] = requests[["place_lat", "place_lon"]].notna().all(axis=1)
    requests["mapped"] = requests["located"] | requests["placed"]
    flags = np.zeros((2, len(requests)), dtype=np.bool_)
    if requests["located"].any():
        flags[:, requests["located"]] = jumps_and_strays(*_track(requests[requests["located"]]))
    requests["jump"], requests["stray"] = flags
    path = requests[requests["located"] & ~requests["stray"]]
    return Trail(user_id, week, requests, _stops(path), _jumps(path))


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
