"""One model's verdict on a user's week: by the whole of it, by a stretch, or by their group."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from botsieve.models.aanet.stored import with_views
from botsieve.models.cards import Model, probability
from botsieve.users.batches import joined_batch
from botsieve.users.features import batch_features
from botsieve.users.linking.pieces import week_groups
from botsieve.users.linking.stretches import Stretch, batch_stretches
from botsieve.users.linking.threads import Ints
from botsieve.users.measures.visits import Norms, Vocabulary
from botsieve.workspace import Period

_FEWEST_ORDINARY_REQUESTS = 8
_ORDINARY_SHARE_OF_THRESHOLD = 0.1


@dataclass(frozen=True, eq=False)
class Groups:
    """A week's groups that the model flags."""

    of_user: "pd.Series[str]"
    features: pd.DataFrame
    """Of each one's joined trail."""

    @classmethod
    def of_week(cls, cursor: DuckDBPyConnection, week: Period, model: Model, norms: Norms) -> Self:
        members = week_groups(cursor, week)
        joined = joined_batch(cursor, week, members) if len(members) else None
        return cls.flagged(members, joined, model, norms)

    @classmethod
    def flagged(
        cls, members: pd.DataFrame, joined: pa.Table | None, model: Model, norms: Norms
    ) -> Self:
        """From `week_groups` and their `joined_batch`."""
        features = pd.DataFrame()
        if joined:
            features = model_features(model, joined, norms)
            features = features[model.score(features) >= model.card.threshold]
        of_user = members.set_index("user_id")["group_id"]
        return cls(of_user[of_user.isin(features.index)], features)


@dataclass(frozen=True, eq=False)
class Judged:
    """Both are indexed by user."""

    features: pd.DataFrame
    """Those that gave the score."""
    verdicts: pd.DataFrame
    """`score`, `own_score` (of the week by itself), `group_id`, `stretch` and `allowance`."""


def model_features(model: Model, batch: pa.Table, norms: Norms) -> pd.DataFrame:
    vocabulary = Vocabulary.of_features(model.card.features)
    return with_views(model, batch, batch_features(batch, norms, vocabulary))


def judge(model: Model, batch: pa.Table, week: Period, norms: Norms, groups: Groups) -> Judged:
    """For one of `user_batches`. A group or a stretch counts only where it is flagged."""
    features = model_features(model, batch, norms)
    own = pd.Series(model.score(features), index=features.index)
    group_id = groups.of_user.reindex(features.index)
    times: dict[str, np.ndarray] = {}
    allowance = pd.Series(np.nan, index=features.index)
    members = group_id.dropna()
    instead = [groups.features.loc[list(members)].set_axis(members.index)]
    for user_id, rows, values, taken_off, score in _hidden_crawls(model, batch, norms, own):
        if pd.isna(group_id[user_id]):
            seconds = np.unique(batch["time_s"].take(rows))
            times[user_id] = np.datetime64(week.start, "us") + np.round(seconds * 1e6).astype("i8")
            if score > own[user_id]:
                allowance[user_id] = taken_off
                instead.append(values.set_axis([user_id]))
    scores = own.copy()
    if len(others := pd.concat(instead)):
        features = pd.concat([features.drop(others.index), others]).loc[own.index]
        log_odds = model.log_odds(others) - allowance[others.index].fillna(0).to_numpy()
        scores[others.index] = probability(log_odds)
    verdicts = {"score": scores, "own_score": own, "group_id": group_id, "allowance": allowance}
    return Judged(features, pd.DataFrame(verdicts).assign(stretch=pd.Series(times, dtype=object)))


def _hidden_crawls(
    model: Model, batch: pa.Table, norms: Norms, own: "pd.Series[float]"
) -> Iterator[tuple[str, Ints, pd.DataFrame, float, float]]:
    """For each user with one: its rows, and the oddest stretch's features, allowance and score.

    A week that is flagged as a whole has one only if the rest of it is somebody's ordinary life.
    """
    stretches = batch_stretches(batch)
    if not stretches:
        return
    features = _features_of_parts(model, batch, [each.rows for each in stretches], norms)
    scores = probability(model.log_odds(features) - [each.allowance for each in stretches])
    oddest: dict[str, int] = {}
    chosen: dict[str, list[Stretch]] = {}
    for at in np.argsort(-scores, kind="stable")[: (scores >= model.card.threshold).sum()]:
        stretch = stretches[at]
        user_id = batch["user_id"][stretch.rows[0]].as_py()
        oddest.setdefault(user_id, int(at))
        if not any(stretch.overlaps(other) for other in chosen.setdefault(user_id, [])):
            chosen[user_id].append(stretch)
    crawls = {user: np.concatenate([s.rows for s in parts]) for user, parts in chosen.items()}
    flagged = {user: rows for user, rows in crawls.items() if own[user] >= model.card.threshold}
    ordinary = _ordinary_otherwise(model, batch, flagged, norms)
    for user_id, at in oddest.items():
        if user_id in ordinary or user_id not in flagged:
            allowance = stretches[at].allowance
            yield user_id, crawls[user_id], features.iloc[[at]], allowance, scores[at]


def _ordinary_otherwise(
    model: Model, batch: pa.Table, crawls: dict[str, Ints], norms: Norms
) -> set[str]:
    """The users whose other requests score low and come back to a place on another day."""
    if not crawls:
        return set()
    theirs = pc.is_in(batch["user_id"], pa.array(list(crawls))).to_numpy().copy()
    theirs[np.concatenate(list(crawls.values()))] = False
    if not theirs.any():
        return set()
    rest = model_features(model, batch.filter(theirs), norms)
    low = model.score(rest) < _ORDINARY_SHARE_OF_THRESHOLD * model.card.threshold
    lived = (rest["requests"] >= _FEWEST_ORDINARY_REQUESTS) & (rest["home_day_share"] > 0)
    return set(rest.index[low & lived])


def _features_of_parts(
    model: Model, batch: pa.Table, parts: list[Ints], norms: Norms
) -> pd.DataFrame:
    """Each set of rows is measured as if it were a user's whole week."""
    names = [f"stretch {number}" for number in range(len(parts))]
    rows = batch.take(np.concatenate(parts)).drop_columns("user_id")
    renamed = pa.array(names).take(np.repeat(np.arange(len(parts)), list(map(len, parts))))
    return model_features(model, rows.append_column("user_id", renamed), norms).loc[names]
