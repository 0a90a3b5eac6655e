"""Store the yeses of a click table's own conversion column as orders."""

from botsieve.ingest.storing.scratch import Scratch
from botsieve.workspace import Part


def store_conversions(scratch: Scratch, import_id: int) -> list[Part]:
    """One order for each click, also for one that was here already and has converted since."""
    said = scratch.database.sql(
        """
        SELECT 'click/' || id AS order_id, id AS click_id,
            min(greatest(converted_at, time)) AS time, max(order_value) AS order_value
        FROM (SELECT id, position, time, converted_at, order_value FROM incoming WHERE converted)
        WHERE position NOT IN (SELECT position FROM repeats WHERE conflict IS NOT NULL)
        GROUP BY id
        """
    ).to_arrow_table()
    if not len(said):
        return []
    snapshot = scratch.snapshot
    new = snapshot.arrow(
        """
        SELECT *, true AS from_clicks, $import_id AS import_id, month_of(time) AS month
        FROM said ANTI JOIN orders USING (order_id)
        """,
        said=said,
        import_id=import_id,
    )
    of_month = "FROM new WHERE month = $month ORDER BY time, order_id"
    return [
        scratch.workspace.stage(
            "orders", month, snapshot.arrow(of_month, new=new, month=month), str(import_id)
        )
        for month in new["month"].unique().to_pylist()
    ]
