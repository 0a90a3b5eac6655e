"""A trail as GeoJSON (RFC 7946), for other map tools."""

import hashlib
import json
import re
from typing import Any

import numpy as np
import pandas as pd

from botsieve.users.trail import Trail

_COLUMNS = [
    "request_id",
    "ip",
    "method",
    "url",
    "action",
    "status",
    "place_id",
    "place_lat",
    "place_lon",
    "jump",
    "stray",
    "user_id",
    "in_stretch",
]

Feature = dict[str, Any]


def trail_geojson(trail: Trail, *, simulated: bool) -> str:
    """The path, the stops, the jumps and every request, told apart by the property `kind`.

    Nothing is thinned. A request with no valid position has no geometry. Times are in UTC.
    """
    collection = {
        "type": "FeatureCollection",
        "group_id" if trail.members else "user_id": trail.user_id,
        "week": trail.week.isoformat(),
        "simulated": simulated,
        "features": [*_path(trail), *_stops(trail), *_jumps(trail), *_requests(trail)],
    }
    return json.dumps(collection, ensure_ascii=False, allow_nan=False)


def geojson_name(trail: Trail, *, simulated: bool) -> str:
    """A file name that is safe on any system, and differs from any other user's."""
    user = re.sub(r"[^a-z0-9._-]", "_", trail.user_id.lower())[:60]
    if user != trail.user_id:
        user += "-" + hashlib.sha256(trail.user_id.encode()).hexdigest()[:6]
    return f"{'simulated-' * simulated}trail-{user}-{trail.week}.geojson"


def _path(trail: Trail) -> list[Feature]:
    points = trail.requests[trail.requests["located"] & ~trail.requests["stray"]]
    legs = np.split(points[["lon", "lat"]].to_numpy(), np.flatnonzero(points["jump"]))
    lines = [line for leg in legs if len(leg) > 1 for line in _cut_at_180(leg.tolist())]
    return [_feature("path", "MultiLineString", lines)] if lines else []


def _stops(trail: Trail) -> list[Feature]:
    arrivals = trail.requests.loc[trail.stops["first"]]
    return [
        _feature("stop", "Point", at, time=time, duration_s=duration_s)
        for at, time, duration_s in zip(
            _positions(arrivals), _times(arrivals), trail.stops["duration_s"], strict=True
        )
    ]


def _jumps(trail: Trail) -> list[Feature]:
    starts, ends = (trail.requests.loc[trail.jumps[end]] for end in ("first", "last"))
    facts = trail.jumps[["km", "gap_s"]].round(3)
    return [
        _feature(
            "jump", "MultiLineString", _cut_at_180([start, end]), km=km, gap_s=gap_s, time=time
        )
        for start, end, km, gap_s, time in zip(
            _positions(starts),
            _positions(ends),
            facts["km"],
            facts["gap_s"],
            _times(ends),
            strict=True,
        )
    ]


def _requests(trail: Trail) -> list[Feature]:
    requests = trail.requests
    table = requests[_COLUMNS].assign(time=_times(requests))
    return [
        _feature("request", "Point", at if located else None, **facts)
        for at, located, facts in zip(
            _positions(requests),
            requests["located"],
            json.loads(table.to_json(orient="records")),
            strict=True,
        )
    ]


def _feature(kind: str, shape: str, coordinates: list[Any] | None, **facts: Any) -> Feature:
    geometry = None if coordinates is None else {"type": shape, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": {"kind": kind, **facts}}


def _positions(requests: pd.DataFrame) -> list[list[float]]:
    positions: list[list[float]] = requests[["lon", "lat"]].to_numpy().tolist()
    return positions


def _times(requests: pd.DataFrame) -> list[str]:
    return [f"{time.isoformat()}Z" for time in requests["time"]]


def _cut_at_180(positions: list[list[float]]) -> list[list[list[float]]]:
    """The standard wants a line that crosses 180° in two parts."""
    lines = [[positions[0]]]
    for lon, lat in positions[1:]:
        last_lon, last_lat = lines[-1][-1]
        if abs(lon - last_lon) > 180:
            edge = 180.0 if last_lon > 0 else -180.0
            across = lon + 2 * edge - last_lon
            crossing = last_lat + (lat - last_lat) * ((edge - last_lon) / across if across else 0)
            lines[-1].append([edge, crossing])
            lines.append([[-edge, crossing]])
        lines[-1].append([lon, lat])
    return lines
