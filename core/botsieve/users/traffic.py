"""Where and when a month's requests were made, the suspects' beside everyone else's."""

from functools import lru_cache

import pandas as pd

from botsieve.users.weeks import week_period
from botsieve.workspace import Snapshot
from botsieve.workspace.period import QUARTER_HOUR

# `spam` and `ham` are what the charts call the two sides.
_MARKED = """
    marked AS (
        SELECT time, country, requests.user_id, week, week IS NOT NULL AS suspect,
            coalesce(lat, place_lat) AS lat, coalesce(lon, place_lon) AS lon
        FROM requests LEFT JOIN suspects
            ON requests.user_id = suspects.user_id AND time >= week_start AND time < week_end
        WHERE time >= $start AND time < $end
    )
"""
_SIDES = "count(*) FILTER (suspect) AS spam, count(*) FILTER (NOT suspect) AS ham"
_MOST_CELLS = 2500


class Traffic:
    """A month's requests. Those in the `suspects`' weeks (`user_id`, `week`) count as `spam`.

    Each count reads the whole month, so its answer is kept.
    """

    def __init__(self, snapshot: Snapshot, month: str, suspects: pd.DataFrame) -> None:
        weeks = suspects["week"]
        periods = {week: week_period(week, snapshot.site.time_zone) for week in set(weeks)}
        marks = pd.DataFrame(
            {
                "user_id": suspects["user_id"].astype("str"),
                "week": pd.to_datetime(weeks),
                "week_start": pd.to_datetime(weeks.map(lambda week: periods[week].start)),
                "week_end": pd.to_datetime(weeks.map(lambda week: periods[week].end)),
            }
        )
        bounds = snapshot.period(month).bounds

        @lru_cache(maxsize=32)
        def frame(query: str, **arguments: float) -> pd.DataFrame:
            return snapshot.frame(f"WITH {_MARKED} {query}", suspects=marks, **bounds, **arguments)

        self._frame = frame

    def by_hour(self) -> pd.DataFrame:
        """`spam` and `ham` for each local `hour`."""
        return self._frame(
            f"""
            , quarter_hours AS (
                SELECT {QUARTER_HOUR} AS time, {_SIDES}
                FROM marked GROUP BY 1
            )
            SELECT hour(local(time)) AS hour, sum(spam)::BIGINT AS spam, sum(ham)::BIGINT AS ham
            FROM quarter_hours GROUP BY hour ORDER BY hour
            """
        )

    def by_country(self) -> pd.DataFrame:
        """`spam` and `ham` for each `country` of the address."""
        return self._frame(
            f"SELECT country, {_SIDES} FROM marked GROUP BY country ORDER BY spam DESC, country"
        )

    def by_cell(
        self, degrees: float, around: tuple[float, float] = (0, 0), reach_degrees: float = 360
    ) -> pd.DataFrame:
        """`spam` and `ham` in the busiest cells of a grid, `around` a latitude and longitude.

        `lat` and `lon` are the middle of a cell's requests, and `user_id` and `week` name its
        busiest suspect. Cells with suspects come first.
        """
        cells = self._frame(
            f"""
            , cells AS (
                SELECT {_SIDES},
                    coalesce(avg(lat) FILTER (suspect), avg(lat)) AS lat,
                    coalesce(avg(lon) FILTER (suspect), avg(lon)) AS lon,
                    mode((user_id, week) ORDER BY user_id, week) FILTER (suspect) AS busiest
                FROM marked
                WHERE abs(marked.lat - $lat) <= $reach
                    AND abs((marked.lon - $lon + 540) % 360 - 180) <= $reach
                GROUP BY floor(marked.lat / $degrees), floor(marked.lon / $degrees)
            )
            SELECT spam, ham, lat, lon, busiest[1] AS user_id, busiest[2] AS week FROM cells
            QUALIFY row_number() OVER (PARTITION BY spam > 0 ORDER BY spam DESC, ham DESC) <= $most
            ORDER BY spam DESC, ham DESC, lat, lon
            """,
            degrees=degrees,
            lat=around[0],
            lon=around[1],
            reach=reach_degrees,
            most=_MOST_CELLS,
        )
        return cells.assign(week=cells["week"].dt.date)
