"""The evidence for a decision, in few enough sentences to read and to keep."""

import json
from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from botsieve.models.explanation import Explanation


def main_evidence(sentences: "pd.Series[str]", limit: int = 3) -> Sequence[str]:
    """The commonest of the rows' sentences, which are one to a line."""
    counts = sentences.dropna().astype("str").value_counts()
    lines = (line for text in counts.index[:50] for line in text.splitlines())
    return list(dict.fromkeys(lines))[:limit]


def kept_evidence(sentences: "pd.Series[str]", explanation: Explanation | None) -> str:
    """As the JSON that is stored with a decision."""
    reasons = [*main_evidence(sentences), *(explanation.for_spam() if explanation else ())]
    kept = {
        "reasons": list(dict.fromkeys(reasons)),
        "explanation": asdict(explanation) if explanation else None,
    }
    return json.dumps(kept, ensure_ascii=False)
