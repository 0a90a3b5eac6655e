"""The columns that imports were told to keep. Their values are in the clicks' column `own`."""

from botsieve.columns.tables import TABLES
from botsieve.workspace.queries import Queries

_DERIVED = """
    hour day weekday month referrer_site status state cause flagged score amount orders order_value
    expected_orders
"""
TAKEN_NAMES = frozenset([*(column.name for column in TABLES["clicks"].columns), *_DERIVED.split()])
"""What a filter already knows by these names cannot also be a kept column."""


def own_columns(snapshot: Queries) -> list[str]:
    """Their names, in the order in which they were first kept."""
    names = snapshot.rows(
        """
        SELECT name FROM own_columns
        WHERE import_id NOT IN (SELECT import_id FROM imports WHERE taken_back_at IS NOT NULL)
        GROUP BY name ORDER BY min(import_id), name
        """
    )
    return [name for (name,) in names]
