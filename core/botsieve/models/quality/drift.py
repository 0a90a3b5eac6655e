"""Signs that the traffic has moved away from what the active model learned."""

import numpy as np
import pandas as pd

from botsieve.clicks.features import NETWORK_KEYS
from botsieve.models.cards import ModelCard, Subject
from botsieve.models.quality.subjects import SUBJECTS
from botsieve.models.registry import active_card
from botsieve.workspace import Snapshot, Workspace
from botsieve.workspace.period import local_time

_MOVED = 0.25
"""The population stability index from which a shift is usually called large."""
_RATE_FOLD = 1.5
_FEWEST_ROWS = 200
_FEWEST_DECISIONS = 5
_SAMPLE = 5000

_SCORES: dict[Subject, tuple[str, str]] = {
    "clicks": ("click_scores", "time"),
    "users": ("user_scores", "period_start::TIMESTAMP"),
}
_VERDICTS: dict[Subject, str] = {
    "clicks": "SELECT time, score, decision_id, verdict, method FROM click_verdicts",
    "users": "SELECT period_start::TIMESTAMP AS time, * FROM user_verdicts",
}


def reference_month(workspace: Workspace, subject: Subject, month: str) -> str | None:
    """The last month that the active model learned from, else the one before `month`."""
    snapshot, card = workspace.read(), active_card(workspace, subject)
    workspace.require("measure drift")
    earlier = [each for each in snapshot.months(SUBJECTS[subject].table) if each < month]
    learned_until = f"{local_time(card.last_time, snapshot.site.time_zone):%Y-%m}"
    learned = [each for each in earlier if each <= learned_until and not card.starter]
    return max(learned or earlier, default=None)


def verdict_drift(workspace: Workspace, subject: Subject, month: str) -> list[str]:
    """Warnings about the month's scores, flag rate and overturned verdicts. Quick to work out."""
    snapshot, card = workspace.read(), active_card(workspace, subject)
    warnings = _overturned(snapshot, card, month)
    if reference := reference_month(workspace, subject, month):
        warnings += _scores_moved(snapshot, card, reference, month)
    return warnings


def feature_drift(workspace: Workspace, subject: Subject, month: str) -> list[str]:
    """Warnings about the three topics of features that have moved most, on a sample of rows."""
    if not (reference := reference_month(workspace, subject, month)):
        return []
    snapshot, card, kind = workspace.read(), active_card(workspace, subject), SUBJECTS[subject]
    then, now = (
        kind.sample(snapshot, card, snapshot.period(m), _SAMPLE) for m in (reference, month)
    )
    if min(len(then), len(now)) < _FEWEST_ROWS:
        return []
    read = then.columns.intersection(card.features).difference(NETWORK_KEYS)
    index = pd.Series({name: stability_index(then[name], now[name]) for name in read}, dtype=float)
    leaders = index[index >= _MOVED].groupby(kind.topic_of).idxmax()

    def middle(rows: pd.DataFrame, name: str) -> str:
        values = rows[name].sort_values(na_position="first")
        return kind.describe(name, values.iloc[len(values) // 2], None)

    return [
        f"{kind.topic_of(name)} has moved since {reference} (stability index {moved:.2f}). "
        f"In the middle then: “{middle(then, name)}”. Now: “{middle(now, name)}”."
        for name, moved in zip(*_largest(index[leaders], 3), strict=True)
    ]


def stability_index(then: "pd.Series[float]", now: "pd.Series[float]") -> float:
    """The population stability index over the earlier deciles, with a bin for missing values."""
    edges = then.quantile(np.arange(1, 10) / 10, interpolation="lower").dropna().unique()

    def counts(values: "pd.Series[float]") -> np.ndarray:
        bins = np.where(values.isna(), len(edges) + 1, np.searchsorted(edges, values))
        return np.bincount(bins, minlength=len(edges) + 2)

    return _index_of(counts(then), counts(now))


def _index_of(then: np.ndarray, now: np.ndarray) -> float:
    before, after = ((counts + 0.5) / (counts + 0.5).sum() for counts in (then, now))
    return float((after - before) @ np.log(after / before))


def _largest(values: "pd.Series[float]", count: int) -> tuple[list[str], list[float]]:
    top = values.nlargest(count)
    return list(top.index), top.tolist()


def _scores_moved(snapshot: Snapshot, card: ModelCard, reference: str, month: str) -> list[str]:
    table, time = _SCORES[card.subject]
    then, now = (
        snapshot.scan(
            table,
            snapshot.period(each),
            f"""
            SELECT floor(2 * log10(greatest(score, 1e-6))) AS bin, count(*) AS rows,
                count(*) FILTER (score >= $threshold) AS flagged
            FROM (SELECT {time} AS time, score, model_id FROM {table})
            WHERE time >= $start AND time < $end AND model_id = $model GROUP BY bin
            """,
            model=card.model_id,
            threshold=card.threshold,
        )
        .to_pandas()
        .set_index("bin")
        for each in (reference, month)
    )
    if min(then["rows"].sum(), now["rows"].sum()) < _FEWEST_ROWS:
        return []
    warnings = []
    then, now = then.align(now, fill_value=0)
    if (moved := _index_of(then["rows"].to_numpy(), now["rows"].to_numpy())) >= _MOVED:
        warnings.append(f"The scores have moved since {reference} (stability index {moved:.2f}).")
    was, has = (rows["flagged"].sum() / rows["rows"].sum() for rows in (then, now))
    expected = was * now["rows"].sum()
    beyond_chance = abs(now["flagged"].sum() - expected) > 3 * np.sqrt(expected + 1)
    if beyond_chance and not was / _RATE_FOLD <= has <= was * _RATE_FOLD:
        warnings.append(
            f"The model flags {has:.2%} of {card.subject} in {month}, "
            f"against {was:.2%} in {reference}."
        )
    return warnings


def _overturned(snapshot: Snapshot, card: ModelCard, month: str) -> list[str]:
    """Counted in decisions, so that one large case does not outvote the others."""
    [(decided, now, before)] = snapshot.rows(
        f"""
        WITH on_flags AS (
            SELECT DISTINCT decision_id, verdict = 'ham' AS overturned, time >= $start AS is_now
            FROM ({_VERDICTS[card.subject]})
            WHERE method = 'analyst' AND score >= $threshold AND time < $end
        )
        SELECT count(*) FILTER (is_now), avg(overturned::INT) FILTER (is_now),
            avg(overturned::INT) FILTER (NOT is_now)
        FROM on_flags
        """,
        threshold=card.threshold,
        **snapshot.period(month).bounds,
    )
    if decided < _FEWEST_DECISIONS or now < (before or 0.1) + 0.15:
        return []
    earlier = "" if before is None else f", against {before:.0%} in earlier months"
    return [
        f"Analysts overturned {now:.0%} of the model's verdicts "
        f"that they decided in {month}{earlier}."
    ]
