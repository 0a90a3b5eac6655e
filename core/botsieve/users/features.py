"""The features of every user in one week. Only the signals read the user agent."""

import os
from concurrent.futures import ThreadPoolExecutor

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from botsieve.users.batches import user_batches
from botsieve.users.compiling import compiled
from botsieve.users.geometry import Flags, Floats, hop_km
from botsieve.users.measures.movement import MOVEMENT, movement
from botsieve.users.measures.rhythm import RHYTHM, rhythm
from botsieve.users.measures.spread import median
from botsieve.users.measures.visits import (
    FILE_TYPES,
    Norms,
    Vocabulary,
    action_shares,
    parameter_statistics,
    visit_statistics,
)
from botsieve.workspace import Period

VIEWED = "viewed_"
"""The prefix of the features of the places looked at, as against the user's own trail."""

_SEQUENCE = ("place_distance_km", *RHYTHM, *MOVEMENT, *(VIEWED + name for name in MOVEMENT))
_TRAIL_AT = 1 + len(RHYTHM)
_VIEWED_AT = _TRAIL_AT + len(MOVEMENT)
_USERS_A_TASK = 500


def week_features(
    cursor: DuckDBPyConnection, week: Period, vocabulary: Vocabulary | None = None
) -> pd.DataFrame:
    """A row for each user in the cursor's `requests` that week, indexed by id. NaN is unknown."""
    norms, words = Norms.of(cursor, week), vocabulary or Vocabulary()
    batches = [batch_features(batch, norms, words) for batch in user_batches(cursor, week)]
    return pd.concat(batches).sort_index()


def batch_features(batch: pa.Table, norms: Norms, vocabulary: Vocabulary) -> pd.DataFrame:
    """The same for one of `user_batches`. A row does not depend on who else is in the batch."""
    with duckdb.connect() as database:
        database.register("batch", batch)
        visits = visit_statistics(database, norms)
        families = [
            visits,
            _sequence_features(database, visits.index),
            parameter_statistics(database, vocabulary.parameters, norms).reindex(visits.index),
            action_shares(database, vocabulary.actions).reindex(visits.index),
        ]
    if norms.signals is not None:
        families.append(norms.signals.drop(columns="label").reindex(visits.index))
    return pd.concat(families, axis="columns")


def _sequence_features(cursor: DuckDBPyConnection, users: pd.Index) -> pd.DataFrame:
    numbered = pa.table({"user_id": pa.array(users, pa.string()), "number": np.arange(len(users))})
    columns = cursor.register("numbered", numbered).execute(
        """
        SELECT
            number,
            time_s,
            coalesce(list_contains($file_types, request_type), false) AS is_file,
            coalesce(COLUMNS('^(place_)?(lat|lon)$'), 'NaN')
        FROM batch JOIN numbered USING (user_id) ORDER BY ALL
        """,
        {"file_types": FILE_TYPES},
    )
    number, *arrays = (np.asarray(column) for column in columns.fetchnumpy().values())
    bounds = np.searchsorted(number, np.arange(len(users) + 1))
    starts = range(0, max(len(users), 1), _USERS_A_TASK)
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        values = threads.map(
            lambda at: _sweep(bounds[at : at + _USERS_A_TASK + 1], *arrays), starts
        )
    return pd.DataFrame(np.concatenate(list(values)), index=users, columns=_SEQUENCE)


@compiled
def _sweep(
    bounds: NDArray[np.intp],
    time_s: Floats,
    is_file: Flags,
    lat: Floats,
    lon: Floats,
    place_lat: Floats,
    place_lon: Floats,
) -> NDArray[np.float32]:
    values = np.empty((len(bounds) - 1, len(_SEQUENCE)), dtype=np.float32)
    for user in range(len(values)):
        own = np.arange(bounds[user], bounds[user + 1])
        row = np.full(len(_SEQUENCE), np.nan)
        # A page's images arrive at the browser's pace, not the visitor's.
        asked = own if is_file[own].all() else own[~is_file[own]]
        rhythm(time_s[asked], row[1:_TRAIL_AT])
        located = own[np.isfinite(lat[own] + lon[own])]
        if len(located):
            movement(time_s[located], lat[located], lon[located], row[_TRAIL_AT:_VIEWED_AT])
        looks = own[np.isfinite(place_lat[own] + place_lon[own])]
        if len(looks):
            movement(time_s[looks], place_lat[looks], place_lon[looks], row[_VIEWED_AT:])
        both = looks[np.isfinite(lat[looks] + lon[looks])]
        if len(both):
            row[0] = median(
                np.array([hop_km(lat[i], lon[i], place_lat[i], place_lon[i]) for i in both])
            )
        for column, value in enumerate(row):  # assigning it whole takes seconds to compile
            values[user, column] = value
    return values
