"""Users' weeks as AANet reads them: action tokens, time and place, and parameter statistics."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from botsieve.models.aanet.presets import DAYS
from botsieve.models.aanet.vocabulary import CLS, FIRST_ACTION, SEP, UNKNOWN, Vocabulary

Rows = NDArray[np.intp]

CHANNELS = ("gap", "east", "north", "place_east", "place_north", "located", "placed")
STATISTICS = ("count", "distinct", "entropy")
STEP = np.dtype([("token", "i4"), ("request", "i4"), ("motion", "f4", len(CHANNELS))])
"""One position of a sequence. `request` counts the user's from 0, and is -1 at [CLS] and [SEP]."""
WITHIN_AN_INSTANT = "action, topic, lat, lon, place_lat, place_lon"
"""Orders requests of one time by all that a sequence holds of them, whatever their ids."""

_USERS_AT_ONCE = 10_000
_KM_A_DEGREE = 111.195
# Distances are linear within a neighbourhood and logarithmic beyond it, so that both a street
# grid and a hop between cities show.
_NEIGHBOURHOOD_KM = 1.0
# Brings the logarithms of gaps and counts to about the size of the other inputs.
_LOG_UNIT = 4.0


@dataclass(frozen=True, eq=False)
class Sequences:
    users: pd.DataFrame
    """For each sequence: `source` (the user), `length` and, if of several weeks, their `time`."""
    steps: NDArray[Any]
    """Of type `STEP`: all the sequences, end to end."""
    context: NDArray[np.float32]
    """By sequence, key's slot and statistic."""

    def __len__(self) -> int:
        return len(self.users)

    @cached_property
    def lengths(self) -> Rows:
        return self.users["length"].to_numpy(np.intp)

    @cached_property
    def starts(self) -> Rows:
        return np.asarray(self.lengths.cumsum() - self.lengths)

    def rows_of(self, wanted: pd.DataFrame) -> Rows:
        """Where the sequence of each `source` and `time` is."""
        key = ["source", "time"]
        known = pd.MultiIndex.from_frame(self.users[key])
        return known.get_indexer(pd.MultiIndex.from_frame(wanted[key]))


def read_sequences(batch: pa.Table, vocabulary: Vocabulary, day_tokens: int) -> Iterator[Sequences]:
    """The users of one of `user_batches`, in order of id and a portion at a time."""
    with duckdb.connect() as database:
        database.register("batch", batch)
        database.register("words", _numbered(vocabulary.actions, "token", FIRST_ACTION))
        database.register("slots", _numbered(vocabulary.keys, "slot", 0))
        present = database.execute("SELECT DISTINCT user_id FROM batch ORDER BY user_id").df()
        for first in range(0, len(present), _USERS_AT_ONCE):
            users = present["user_id"][first : first + _USERS_AT_ONCE].reset_index(drop=True)
            database.register("chosen", users.rename_axis("owner").reset_index())
            lengths, steps = _laid_out(_first_requests(database, day_tokens - 1), len(users))
            context = _parameter_statistics(database, len(users), vocabulary.slots)
            yield Sequences(pd.DataFrame({"source": users, "length": lengths}), steps, context)


def spool(portions: Iterable[Sequences], folder: Path) -> Sequences:
    """Gather sequences in files, from which only those in use are paged into memory."""
    folder.mkdir(parents=True, exist_ok=True)
    users = []
    with (folder / "steps").open("wb") as steps, (folder / "context").open("wb") as context:
        for portion in portions:
            users.append(portion.users)
            portion.steps.tofile(steps)
            portion.context.tofile(context)
    everyone = pd.concat(users, ignore_index=True)
    statistics = np.memmap(folder / "context", np.float32, "r")
    return Sequences(
        everyone,
        np.memmap(folder / "steps", STEP, "r"),
        statistics.reshape(len(everyone), -1, len(STATISTICS)),
    )


def _first_requests(database: DuckDBPyConnection, a_day: int) -> pd.DataFrame:
    """Each day's first requests, with positions in km from a middle point of the user's week."""
    return database.execute(
        f"""
        WITH numbered AS (
            SELECT
                owner, lat, lon, place_lat, place_lon,
                coalesce(action, topic) AS word,
                -- The week in which the clocks go back has an hour more.
                least(floor(time_s / 86400), {DAYS - 1})::INTEGER AS day,
                row_number() OVER in_order - 1 AS request,
                coalesce(time_s - lag(time_s) OVER in_order, 0) AS gap_s
            FROM batch JOIN chosen USING (user_id)
            WINDOW in_order AS (PARTITION BY owner ORDER BY time_s, {WITHIN_AN_INSTANT})
        ), kept AS (
            FROM numbered
            QUALIFY row_number() OVER (PARTITION BY owner, day ORDER BY request) <= $a_day
        ), middles AS (
            -- A longitude that was seen, since the mean of two could lie across the globe.
            SELECT owner,
                quantile_disc(coalesce(lat, place_lat), 0.5) AS middle_lat,
                quantile_disc(coalesce(lon, place_lon), 0.5) AS middle_lon,
                {_KM_A_DEGREE} * cos(radians(middle_lat)) AS km_east
            FROM kept GROUP BY owner
        )
        SELECT
            owner, day, request, gap_s,
            coalesce(token, {UNKNOWN}) AS token,
            ((lon - middle_lon + 540) % 360 - 180) * km_east AS east,
            (lat - middle_lat) * {_KM_A_DEGREE} AS north,
            ((place_lon - middle_lon + 540) % 360 - 180) * km_east AS place_east,
            (place_lat - middle_lat) * {_KM_A_DEGREE} AS place_north
        FROM kept JOIN middles USING (owner) LEFT JOIN words USING (word)
        ORDER BY owner, request
        """,
        {"a_day": a_day},
    ).df()


def _laid_out(requests: pd.DataFrame, users: int) -> tuple[Rows, NDArray[Any]]:
    """[CLS], then each of the seven days' requests and a [SEP], for one user after another."""
    owner = requests["owner"].to_numpy()
    lengths = np.bincount(owner, minlength=users) + 1 + DAYS
    steps = np.zeros(lengths.sum(), STEP)
    steps["token"], steps["request"] = SEP, -1
    steps["token"][lengths.cumsum() - lengths] = CLS
    markers_before = owner * (1 + DAYS) + 1 + requests["day"].to_numpy()
    at = np.arange(len(requests)) + markers_before
    km = requests[["east", "north", "place_east", "place_north"]].to_numpy(float, na_value=np.nan)
    steps["token"][at], steps["request"][at] = requests["token"], requests["request"]
    steps["motion"][at] = np.column_stack(
        [
            np.log1p(requests["gap_s"]) / _LOG_UNIT,
            np.arcsinh(np.nan_to_num(km) / _NEIGHBOURHOOD_KM),
            np.isfinite(km[:, ::2]),
        ]
    )
    return lengths, steps


def _parameter_statistics(
    database: DuckDBPyConnection, users: int, slots: int
) -> NDArray[np.float32]:
    """Over all of the week's requests, also those past a day's last token."""
    found = database.execute(
        """
        WITH sent AS (
            SELECT owner, unnest(params, recursive := true) FROM batch JOIN chosen USING (user_id)
        ), by_value AS (
            SELECT owner, coalesce(slot, $other) AS slot, count(*) AS times
            FROM sent LEFT JOIN slots ON key = word GROUP BY owner, slots.slot, key, value
        )
        SELECT owner, slot,
            ln(1 + sum(times)) AS count,
            ln(1 + count(*)) AS "distinct",
            log2(sum(times)) - sum(times * log2(times)) / sum(times) AS entropy
        FROM by_value GROUP BY owner, slot
        """,
        {"other": slots - 1},
    ).df()
    context = np.zeros((users, slots, len(STATISTICS)), np.float32)
    # Rounded, because the last digits of a parallel sum differ from run to run.
    context[found["owner"], found["slot"]] = found[list(STATISTICS)].round(6) / _LOG_UNIT
    return context


def _numbered(words: tuple[str, ...], name: str, first: int) -> pa.Table:
    # An erasure strikes names from a stored vocabulary, which can leave two words alike.
    numbers = {word: number for number, word in enumerate(words, first)}
    schema = pa.schema({"word": pa.string(), name: pa.int64()})
    return pa.table([list(numbers), list(numbers.values())], schema=schema)
