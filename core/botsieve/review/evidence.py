"""The evidence for a decision: the log's facts, the model's explanation and a few sentences."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path

import pandas as pd

from botsieve.causes import model
from botsieve.causes.registry import flagged_by
from botsieve.models.explanation import Explanation
from botsieve.review.facts.orders import orders_behind
from botsieve.workspace import Workspace


@dataclass(frozen=True)
class _ScoredClicks:
    """As a cache key it outlasts decisions, so a press keeps what the page has just worked out."""

    folder: Path
    digest: str
    workspace: Workspace = field(compare=False)
    clicks: pd.DataFrame = field(compare=False)


def left_to_the_model(clicks: pd.DataFrame) -> pd.DataFrame:
    """Those that it flagged, or all where nothing flagged any. A rule speaks for its own."""
    flagged = clicks["causes"].notna().any()
    return clicks[flagged_by(clicks, model.CAUSE)] if flagged else clicks


def explanation_of_clicks(workspace: Workspace, clicks: pd.DataFrame) -> Explanation | None:
    """Why those that are `left_to_the_model` scored as they did. None where none has a score."""
    clicks = left_to_the_model(clicks)
    scored = clicks.loc[clicks["score"].notna(), ["click_id", "time", "score", "model_id"]]
    if scored.empty:
        return None
    digest = hashlib.sha256(pd.util.hash_pandas_object(scored, index=False).to_numpy().tobytes())
    return _explained(_ScoredClicks(workspace.path, digest.hexdigest(), workspace, scored))


@lru_cache(maxsize=64)
def _explained(scored: _ScoredClicks) -> Explanation:
    from botsieve.models.clicks.explaining import explain_clicks  # slow to load

    return explain_clicks(scored.workspace, scored.clicks)


def facts_of_clicks(workspace: Workspace, clicks: pd.DataFrame) -> str | None:
    """The line that a case leads with."""
    from botsieve.review.facts.summary import facts_line  # slow to load
    from botsieve.review.facts.visits import visits_behind

    snapshot = workspace.read()
    if not (visits := visits_behind(snapshot, clicks)):
        return None
    orders = orders_behind(snapshot, clicks)
    return facts_line(visits) + (f", {orders.brief}" if orders else "")


def explanation_of_weeks(
    workspace: Workspace, user_id: str, weeks: pd.DataFrame
) -> Explanation | None:
    """That of the week with the highest `score`. None where the model has scored none of them."""
    scored = weeks.dropna(subset="score").sort_values(["score", "period_start"])
    if scored.empty:
        return None
    from botsieve.models.users.explaining import explain_user  # slow to load

    return explain_user(workspace, user_id, scored["period_start"].iloc[-1].date())


def main_evidence(sentences: "pd.Series[str]", limit: int = 3) -> Sequence[str]:
    """The commonest of the rows' sentences, which are one to a line."""
    counts = sentences.dropna().astype("str").value_counts()
    lines = (line for text in counts.index[:50] for line in text.splitlines())
    return list(dict.fromkeys(lines))[:limit]


def kept_evidence(
    sentences: "pd.Series[str]", explanation: Explanation | None, facts: str | None = None
) -> str:
    """As the JSON that is stored with a decision."""
    reasons = [*main_evidence(sentences), *(explanation.for_spam() if explanation else ())]
    kept = {
        "facts": facts,
        "reasons": list(dict.fromkeys(reasons)),
        "explanation": asdict(explanation) if explanation else None,
    }
    return json.dumps(kept, ensure_ascii=False)
