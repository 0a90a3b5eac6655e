"""What a user asks for: visit statistics, and how much each URL parameter varies."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd
from duckdb import DuckDBPyConnection

from botsieve.ingest.urls import ASSET_TYPES
from botsieve.workspace import Period

# What a browser fetches by itself to show a page.
FILE_TYPES = list(ASSET_TYPES)
MOST_ACTIONS = 30
MOST_PARAMETERS = 12
_STATISTICS = ("count", "distinct", "entropy")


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


def visit_statistics(cursor: DuckDBPyConnection, period: Period) -> pd.DataFrame:
    """A row for each user, in order of id. What the log does not record is missing, not zero."""
    statistics = """
        WITH tallied AS (
            SELECT
                user_id,
                count(*) AS requests,
                1 - count(DISTINCT hash(url)) FILTER (url IS NOT NULL) / nullif(count(url), 0)
                    AS repeat_share,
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
                avg((referrer IS NOT NULL)::INT) AS referred_share,
                avg(hosting::INT) AS hosting_share
            FROM requests WHERE time >= $start AND time < $end
            GROUP BY user_id
        )
        -- To send no referrer or fetch no images means something only where others do.
        SELECT * REPLACE (
            if(max(referred_share) OVER () > 0, referred_share, NULL) AS referred_share,
            if(max(image_share) OVER () > 0, image_share, NULL) AS image_share,
            if(max(file_share) OVER () > 0, file_share, NULL) AS file_share
        )
        FROM tallied ORDER BY user_id
    """
    rows = cursor.execute(statistics, {**period.bounds, "file_types": FILE_TYPES})
    return rows.df().set_index("user_id").astype("float32")


def action_shares(
    cursor: DuckDBPyConnection, period: Period, actions: tuple[str, ...]
) -> pd.DataFrame:
    """The share of each user's requests that went to each of the actions."""
    shares = [f"avg((action = $action_{number})::INT)" for number in range(len(actions))]
    rows = cursor.execute(
        f"""
        SELECT {", ".join(["user_id", *shares])}
        FROM requests WHERE time >= $start AND time < $end GROUP BY user_id
        """,
        period.bounds | {f"action_{number}": action for number, action in enumerate(actions)},
    ).df()
    names = [f"action_share:{action}" for action in actions]
    return rows.set_index("user_id").set_axis(names, axis="columns").astype("float32")


def parameter_statistics(
    cursor: DuckDBPyConnection, period: Period, keys: tuple[str, ...]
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
        WITH sent AS (
            SELECT user_id, unnest(params, recursive := true) FROM requests
            WHERE time >= $start AND time < $end
        ), by_value AS (
            SELECT user_id, key, count(*) AS times FROM sent GROUP BY user_id, key, hash(value)
        ), by_key AS (
            SELECT
                user_id, key, sum(times) AS count, count(*) AS "distinct",
                log2(sum(times)) - sum(times * log2(times)) / sum(times) AS entropy,
                if(sum(times) >= 5, (count(*) - 1) / (sum(times) - 1), NULL) AS variety
            FROM by_value GROUP BY user_id, key
        ), norms AS (
            SELECT key, median(variety) AS norm FROM by_key GROUP BY key HAVING count(variety) >= 5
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
    bound = period.bounds | {f"key_{number}": key for number, key in enumerate(keys)}
    rows = cursor.execute(statistics, bound).df().set_index("user_id")
    names = [f"parameter_{statistic}:{key}" for key in keys for statistic in _STATISTICS]
    return rows.set_axis([*rows.columns[:3], *names], axis="columns").astype("float32")
