"""What a user asks for: visit statistics, and how much each URL parameter varies."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import duckdb
import pandas as pd
from duckdb import DuckDBPyConnection

from botsieve.behaviour.users import signals_of_users
from botsieve.ingest.fields.urls import ASSET_TYPES
from botsieve.users.batches import some_users
from botsieve.workspace import Period

# What a browser fetches by itself to show a page.
FILE_TYPES = list(ASSET_TYPES)
MOST_ACTIONS = 30
MOST_PARAMETERS = 12
_STATISTICS = ("count", "distinct", "entropy")
NORM_REQUESTS = 100_000
_COMMON_SHARE = 0.05

# `variety` is 0 for a key that always has the same value, and 1 where no value comes twice.
_BY_KEY = """
    sent AS (
        SELECT user_id, unnest(params, recursive := true) FROM batch
    ), by_value AS (
        SELECT user_id, key, count(*) AS times FROM sent GROUP BY user_id, key, value
    ), by_key AS (
        SELECT
            user_id, key, sum(times) AS count, count(*) AS "distinct",
            log2(sum(times)) - sum(times * log2(times)) / sum(times) AS entropy,
            if(sum(times) >= 5, (count(*) - 1) / (sum(times) - 1), NULL) AS variety
        FROM by_value GROUP BY user_id, key
    )
"""


@dataclass(frozen=True)
class Vocabulary:
    """A site's own actions and parameter keys, each of which gets features of its own."""

    actions: tuple[str, ...] = ()
    parameters: tuple[str, ...] = ()

    @classmethod
    def of_features(cls, names: Iterable[str]) -> "Vocabulary":
        """The vocabulary that a model with these features was trained with."""
        parts = [name.partition(":") for name in names]
        return cls(
            tuple(word for kind, _, word in parts if kind == "action_share"),
            tuple(word for kind, _, word in parts if kind == "parameter_count"),
        )

    @classmethod
    def commonest(cls, cursor: DuckDBPyConnection, weeks: list[Period]) -> "Vocabulary":
        """The actions and keys that most users share, from the first of the weeks to the last."""
        period = Period(weeks[0].start, weeks[-1].end)

        def words(word: str, limit: int) -> tuple[str, ...]:
            ranked = f"""
                WITH used AS (
                    SELECT DISTINCT user_id, {word} AS word FROM requests
                    WHERE time >= $start AND time < $end
                )
                SELECT word FROM used WHERE word IS NOT NULL
                GROUP BY word HAVING count(*) >= 5 ORDER BY count(*) DESC, word LIMIT $limit
            """
            rows = cursor.execute(ranked, {**period.bounds, "limit": limit}).fetchall()
            return tuple(word for (word,) in rows)

        return cls(words("action", MOST_ACTIONS), words("unnest(params).key", MOST_PARAMETERS))


@dataclass(frozen=True)
class Norms:
    """What a week's users do at large: all that a user's features take from other users."""

    unusual: tuple[str, ...]
    """To send no referrer or fetch no images means nothing where hardly anybody does."""
    variety: Mapping[str, float]
    """How much the value of each common parameter key varies for the median user."""
    signals: pd.DataFrame | None = field(default=None, compare=False)
    """What each user's visits show, which is weighed against all of the week's visitors."""

    @classmethod
    def of(cls, cursor: DuckDBPyConnection, week: Period) -> "Norms":
        """From the cursor's `requests`; in a large week, from a fixed sample of its users."""
        with duckdb.connect() as database:
            database.register("batch", some_users(cursor, week, NORM_REQUESTS))
            habits = database.execute(
                """
                SELECT bool_or(referred) AS referred_share,
                    count_if(request_type = 'image') > 0 AS image_share,
                    count_if(list_contains($file_types, request_type)) > 0 AS file_share
                FROM batch GROUP BY user_id
                """,
                {"file_types": FILE_TYPES},
            ).df()
            variety = database.execute(
                f"""
                WITH {_BY_KEY}
                SELECT key, median(variety) FROM by_key GROUP BY key HAVING count(variety) >= 5
                """
            ).fetchall()
        is_common = habits.fillna(False).mean() >= _COMMON_SHARE
        return cls(tuple(habits.columns[~is_common]), dict(variety), signals_of_users(cursor, week))


def visit_statistics(cursor: DuckDBPyConnection, norms: Norms) -> pd.DataFrame:
    """A row for each user in the cursor's `batch`, in order of id.

    What the log does not record is missing, not zero.
    """
    statistics = """
        SELECT
            user_id,
            count(*) AS requests,
            1 - count(DISTINCT url) / nullif(count(url), 0) AS repeat_share,
            nullif(count(DISTINCT action), 0) AS actions,
            if(count(action) > 0, entropy(action), NULL) AS action_entropy,
            nullif(count(DISTINCT topic), 0) AS topics,
            nullif(count(DISTINCT place_id), 0) AS viewed_ids,
            nullif(count(DISTINCT ip), 0) AS addresses,
            avg((status < 300)::INT) AS success_share,
            avg((status BETWEEN 300 AND 399 AND status <> 304)::INT) AS redirect_share,
            avg((status = 304)::INT) AS unchanged_share,
            avg((status BETWEEN 400 AND 499)::INT) AS refused_share,
            avg((status >= 500)::INT) AS failed_share,
            avg((method = 'GET')::INT) AS get_share,
            avg((method = 'POST')::INT) AS post_share,
            avg((method = 'HEAD')::INT) AS head_share,
            avg((request_type = 'image')::INT) AS image_share,
            avg(list_contains($file_types, request_type)::INT) AS file_share,
            avg((action = '/robots.txt')::INT) AS robots_share,
            avg(regexp_matches(action, '(^|[/.])(feed|rss|atom)(\\.xml)?/?$')::INT) AS feed_share,
            avg(referred::INT) AS referred_share,
            avg(hosting::INT) AS hosting_share
        FROM batch GROUP BY user_id ORDER BY user_id
    """
    rows = cursor.execute(statistics, {"file_types": FILE_TYPES}).df().set_index("user_id")
    return rows.assign(**dict.fromkeys(norms.unusual)).astype("float32")


def action_shares(cursor: DuckDBPyConnection, actions: tuple[str, ...]) -> pd.DataFrame:
    """The share of each user's requests that went to each of the actions."""
    shares = [f"avg((action = $action_{number})::INT)" for number in range(len(actions))]
    rows = cursor.execute(
        f"SELECT {', '.join(['user_id', *shares])} FROM batch GROUP BY user_id",
        {f"action_{number}": action for number, action in enumerate(actions)},
    ).df()
    names = [f"action_share:{action}" for action in actions]
    return rows.set_index("user_id").set_axis(names, axis="columns").astype("float32")


def parameter_statistics(
    cursor: DuckDBPyConnection, keys: tuple[str, ...], norms: Norms
) -> pd.DataFrame:
    """Count, distinct count and entropy of each of the keys, and a summary over all keys.

    The summary compares a user with the week's other users, and so needs no vocabulary: a key
    is frozen where theirs keeps changing, and restless where theirs mostly stays the same.
    """
    columns = [
        f'max("{statistic}") FILTER (key = $key_{number})'
        for number in range(len(keys))
        for statistic in _STATISTICS
    ]
    statistics = f"""
        WITH {_BY_KEY}, norms AS (
            SELECT unnest($common::VARCHAR[]) AS key, unnest($variety::DOUBLE[]) AS norm
        )
        SELECT
            user_id,
            count(*) AS parameter_keys,
            max(if("distinct" = 1, norm, 0)) FILTER (variety + norm IS NOT NULL)
                AS frozen_parameter,
            max(greatest(variety - norm, 0)) FILTER (variety + norm IS NOT NULL)
                AS restless_parameter,
            {", ".join(columns)}
        FROM by_key LEFT JOIN norms USING (key) GROUP BY user_id
    """
    bound = {"common": list(norms.variety), "variety": list(norms.variety.values())}
    named = {f"key_{number}": key for number, key in enumerate(keys)}
    rows = cursor.execute(statistics, bound | named).df().set_index("user_id")
    names = [f"parameter_{statistic}:{key}" for key in keys for statistic in _STATISTICS]
    return rows.set_axis([*rows.columns[:3], *names], axis="columns").astype("float32")
