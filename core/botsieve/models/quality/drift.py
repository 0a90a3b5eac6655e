"""Signs that the traffic has moved away from what the active model learned."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from botsieve.behaviour.signals import SIGNALS
from botsieve.clicks.features import NETWORK_KEYS
from botsieve.clicks.sections import worded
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
_MOST_TOPICS = 3
_CHANGED_SHARE = 0.05
_ENDS = {0.9: "At the highest tenth", 0.1: "At the lowest tenth"}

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
    then, now = (_shown_or_not(rows) for rows in (then, now))
    index = pd.Series({name: stability_index(then[name], now[name]) for name in read}, dtype=float)
    warnings: dict[str, str] = {}
    for name in index[index >= _MOVED].sort_values(ascending=False).index:
        topic = kind.topic_of(name)
        if topic in warnings or len(warnings) == _MOST_TOPICS:
            continue
        if change := what_differs(then[name], now[name], partial(kind.describe, name), subject):
            moved = f"{topic} has moved since {reference} (stability index {index[name]:.2f})."
            warnings[topic] = worded(snapshot, f"{moved} {change}")
    return list(warnings.values())


def what_differs(
    then: "pd.Series[float]",
    now: "pd.Series[float]",
    describe: Callable[[float, None], str],
    rows: str,
) -> str | None:
    """How a feature's values differ, or None where they read alike in both months."""
    said = [
        values.sort_values(na_position="first").map(lambda value: describe(value, None))
        for values in (then, now)
    ]

    def at(rank: float, place: str) -> str | None:
        was, has = (sentences.iloc[int(rank * len(sentences))] for sentences in said)
        return f"{place} then: “{was}”. Now: “{has}”." if was != has else None

    was, has = (
        said[0]
        .value_counts(normalize=True)
        .align(said[1].value_counts(normalize=True), fill_value=0)
    )
    # Of a yes and a no that have changed alike, the rarer one is the news.
    changes = (has - was).abs().round(6)
    most = (was + has)[changes == changes.max()].idxmin()
    by_share = f"“{most}” held for {was[most]:.0%} of {rows} then, and for {has[most]:.0%} now."
    ways = [at(0.5, "In the middle"), by_share if changes[most] >= _CHANGED_SHARE else None]
    return next(filter(None, [*ways, *(at(*end) for end in _ENDS.items())]), None)


def stability_index(then: "pd.Series[float]", now: "pd.Series[float]") -> float:
    """The population stability index over the earlier deciles, with a bin for missing values."""
    edges = then.quantile(np.arange(1, 10) / 10, interpolation="lower").dropna().unique()

    def counts(values: "pd.Series[float]") -> np.ndarray:
        bins = np.where(values.isna(), len(edges) + 1, np.searchsorted(edges, values))
        return np.bincount(bins, minlength=len(edges) + 2)

    return _index_of(counts(then), counts(now))


def _shown_or_not(rows: pd.DataFrame) -> pd.DataFrame:
    """A signal's weight is reckoned anew each month. What can drift is how many show it."""
    signals = rows.columns.intersection(list(SIGNALS))
    return rows.assign(**{name: rows[name].abs().gt(0).astype(float) for name in signals})


def _index_of(then: np.ndarray, now: np.ndarray) -> float:
    before, after = ((counts + 0.5) / (counts + 0.5).sum() for counts in (then, now))
    return float((after - before) @ np.log(after / before))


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
