"""The month's stores."""

import pyarrow as pa

from botsieve.workspace import Snapshot, Workspace


def store_names(workspace: Workspace, month: str) -> dict[str, str]:
    """The month's stores by id, in the order of their names."""
    snapshot = workspace.read()
    names = snapshot.rows(
        """
        SELECT store_id,
            coalesce(nullif(name, store_id) || ' (' || store_id || ')', store_id) AS own
        FROM stores ORDER BY lower(own)
        """,
        stores=store_sizes(snapshot, month),
    )
    return dict(names)


def store_sizes(snapshot: Snapshot, month: str) -> pa.Table:
    """The `store_id`, `name` and `clicks` of the month's stores."""
    return snapshot.scan(
        "clicks",
        snapshot.period(month),
        """
        SELECT store_id, min(store_name) AS name, count(*) AS clicks FROM clicks
        WHERE time >= $start AND time < $end AND store_id IS NOT NULL GROUP BY store_id
        """,
    )
