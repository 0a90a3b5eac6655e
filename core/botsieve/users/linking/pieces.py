"""A week's light users in pieces by when and where they start, so that a crawl's ids meet in one.

A piece is searched for groups by itself, as a batch is scored by itself. Each step here reads a
cursor's `requests`, which hold whole users but may be only some of the week's.
"""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection

from botsieve.users import batches
from botsieve.users.batches import column_or_null
from botsieve.users.linking.groups import find_groups
from botsieve.users.linking.joined import HABITS
from botsieve.workspace import Period
from botsieve.workspace.storage.catalogue import literal

MOST_REQUESTS_OF_A_MEMBER = 100
"""In a week. An id with more leaves a trail of its own."""

_MOST_PIECES_BY_TIME_ALONE = 28


def week_groups(cursor: DuckDBPyConnection, week: Period) -> pd.DataFrame:
    """The `user_id` and `group_id` of each member of a group."""
    return named_groups((members_in(piece) for piece in _pieces(cursor, week)), week)


def starts(cursor: DuckDBPyConnection, week: Period) -> pd.DataFrame:
    """How many `requests` the light users make who start in each `region` and `hour`."""
    counted = "SELECT region, hour, sum(requests)::BIGINT AS requests FROM light GROUP BY ALL"
    return cursor.execute(f"WITH {_light_users(cursor)} {counted}", week.bounds).df()


def packed(counts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """From all `starts`, the `piece` of each region and hour. A border can cut a crawl in two."""
    plan = pd.concat(counts).groupby(["region", "hour"], as_index=False).sum()
    vast = plan["requests"].sum() > _MOST_PIECES_BY_TIME_ALONE * batches.BATCH_REQUESTS
    sizes = plan.groupby(["region", "hour"] if vast else ["hour"])["requests"]
    ahead = (sizes.sum().cumsum() - sizes.sum()).to_numpy()
    return plan.assign(piece=ahead[sizes.ngroup()] // batches.BATCH_REQUESTS)


def write_pieces(
    cursor: DuckDBPyConnection, week: Period, plan: pd.DataFrame, folder: Path
) -> list[Path]:
    """Files for `read_piece`. Those of one piece lie in folders of the same name."""
    cursor.register("plan", plan).execute(
        f"COPY ({_tracks(cursor)}) TO {literal(folder)} (FORMAT parquet, PARTITION_BY piece)",
        week.bounds,
    )
    return sorted(folder.glob("*/*.parquet"))


def by_piece(files: Iterable[Path]) -> list[list[str]]:
    pieces: dict[str, list[str]] = {}
    for file in files:
        pieces.setdefault(file.parent.name, []).append(str(file))
    return [pieces[name] for name in sorted(pieces)]


def read_piece(files: list[str]) -> pa.Table:
    with duckdb.connect() as database:
        return database.read_parquet(files, hive_partitioning=False).to_arrow_table()


def one_piece(cursor: DuckDBPyConnection, week: Period) -> pa.Table:
    """All the cursor's light users, without files."""
    return _read(cursor, week, starts(cursor, week).assign(piece=0))


def as_joined(piece: pa.Table) -> pd.DataFrame:
    """Laid out as a `joined` trail is, in an order that does not depend on that of the rows."""
    order = [(name, "ascending") for name in ("time_s", "user_id", "lat", "lon", *HABITS)]
    requests: pd.DataFrame = piece.sort_by(order).to_pandas()
    return requests.assign(who=pd.factorize(requests["user_id"])[0].astype(np.int64))


def members_in(piece: pa.Table) -> pd.DataFrame:
    """Each member's `user_id`, with the `first_s` and the `leader` of its group."""
    requests = as_joined(piece)
    ids = requests.drop_duplicates("who").set_index("who")
    first = np.full(len(ids), -1)
    for members in find_groups(requests):
        first[members] = members.min()
    leaders = ids.loc[first[first >= 0]]
    found = ids.loc[first >= 0, ["user_id"]]
    return found.assign(first_s=leaders["time_s"].to_numpy(), leader=leaders["user_id"].to_numpy())


def named_groups(found: Iterable[pd.DataFrame], week: Period) -> pd.DataFrame:
    """A group is named after the UTC time of its first request, which rescoring seldom changes."""
    members = pd.concat([*found, pd.DataFrame(columns=["user_id", "first_s", "leader"])])
    names: dict[str, str] = {}
    taken: dict[str, int] = {}
    for first_s, leader in sorted(set(zip(members["first_s"], members["leader"], strict=True))):
        name = f"{week.start + timedelta(seconds=first_s):%Y%m%d-%H%M%S}"
        taken[name] = taken.get(name, 0) + 1
        names[leader] = name + f"-{taken[name]}" * (taken[name] > 1)
    named = {"user_id": members["user_id"], "group_id": members["leader"].map(names)}
    return pd.DataFrame(named).astype("str").sort_values("user_id", ignore_index=True)


def _pieces(cursor: DuckDBPyConnection, week: Period) -> Iterator[pa.Table]:
    plan = packed([starts(cursor, week)])
    if plan["piece"].nunique() == 1:
        yield _read(cursor, week, plan)
    elif len(plan):
        with TemporaryDirectory(prefix="botsieve-") as folder:
            yield from map(read_piece, by_piece(write_pieces(cursor, week, plan, Path(folder))))


def _read(cursor: DuckDBPyConnection, week: Period, plan: pd.DataFrame) -> pa.Table:
    return cursor.register("plan", plan).sql(_tracks(cursor), params=week.bounds).to_arrow_table()


def _light_users(cursor: DuckDBPyConnection) -> str:
    """One who stays put and looks around is followed by the places looked at."""
    column = column_or_null(cursor)
    positions = (f"{column(name)}::DOUBLE AS {name}" for name in batches.POSITIONS)
    keys = f"list_transform({column('params')}::{batches.PARAMETERS}, lambda p: p.key)"
    return f"""
        located AS NOT MATERIALIZED (
            SELECT user_id::VARCHAR AS user_id, {", ".join(positions)},
                (epoch_us(time) - epoch_us($start::TIMESTAMP)) / 1e6 AS time_s,
                coalesce({column("asn")}::VARCHAR, {column("ip")}::VARCHAR) AS network,
                {column("user_agent")}::VARCHAR AS browser,
                nullif({keys}, []) AS parameters
            FROM requests WHERE time >= $start AND time < $end
        ), light AS (
            SELECT user_id, count(*) AS requests, floor(min(time_s) / 3600) AS hour,
                coalesce(max(place_lat) > min(place_lat) OR max(place_lon) > min(place_lon), false)
                    AND coalesce(max(lat) - min(lat) + max(lon) - min(lon) < 0.002, true)
                    OR count(lat) = 0 AS looks,
                round(min(coalesce(lat, place_lat)) / 10) * 100
                    + round(min(coalesce(lon, place_lon)) / 10) AS region
            FROM located WHERE isfinite(lat + lon) OR isfinite(place_lat + place_lon)
            GROUP BY user_id HAVING count(*) <= {MOST_REQUESTS_OF_A_MEMBER}
        )
    """


def _tracks(cursor: DuckDBPyConnection) -> str:
    habits = (f"if({name} IS NULL, -1, (hash({name}) >> 1)::BIGINT) AS {name}" for name in HABITS)
    return f"""
        WITH {_light_users(cursor)}, tracks AS (
            SELECT piece, user_id, time_s, looks, {", ".join(habits)},
                if(looks, place_lat, lat) AS lat, if(looks, place_lon, lon) AS lon
            FROM located JOIN light USING (user_id) JOIN plan USING (region, hour)
        )
        FROM tracks WHERE isfinite(lat + lon)
    """
