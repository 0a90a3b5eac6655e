"""Attacks on one store, found without labels: swarms and patient sources."""

from datetime import timedelta

import pandas as pd

from botsieve.clicks.rules import FLAG_COLUMNS
from botsieve.workspace import Snapshot

HISTORY = timedelta(days=35)
LOOKAHEAD = timedelta(days=7)


def spike_flags(snapshot: Snapshot, month: str) -> pd.DataFrame:
    return pd.DataFrame(columns=FLAG_COLUMNS, dtype="str")
