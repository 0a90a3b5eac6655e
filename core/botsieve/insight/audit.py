"""The audit trail: every write to the workspace, with who made it and when."""

from collections.abc import Sequence

import pandas as pd

from botsieve.workspace import Snapshot


def audit_entries(
    snapshot: Snapshot, *, actors: Sequence[str] = (), actions: Sequence[str] = (), text: str = ""
) -> pd.DataFrame:
    """The entries that pass the filters, newest first, in local time. No filter passes all."""
    return snapshot.frame(
        """
        SELECT entry_id, local(time) AS time, actor, action, summary FROM audit
        WHERE (len($actors::VARCHAR[]) = 0 OR actor IN $actors::VARCHAR[])
            AND (len($actions::VARCHAR[]) = 0 OR action IN $actions::VARCHAR[])
            AND contains(lower(summary), lower($text))
        ORDER BY entry_id DESC
        """,
        actors=list(actors),
        actions=list(actions),
        text=text.strip(),
    )
