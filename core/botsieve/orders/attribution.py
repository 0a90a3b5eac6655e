"""Find each order's click. Nothing of it is stored, so it is right whichever file came first."""

from datetime import timedelta

import pyarrow as pa

from botsieve.orders.settings import OrderSettings
from botsieve.workspace import Period, Snapshot

DAY = timedelta(days=1)

_MATCHED = """
    WITH near AS MATERIALIZED (FROM orders WHERE time >= $start - INTERVAL 1 DAY),
    by_id AS (
        SELECT order_id, clicks.click_id, clicks.time, clicks.store_id
        FROM clicks JOIN near USING (click_id)
        WHERE clicks.time >= $start AND clicks.time < $end
            AND near.time >= clicks.time - INTERVAL 1 DAY  -- a store's clock may be in another zone
    ),
    -- An order with a date and no clock may have come at any time of that day.
    unnamed AS MATERIALIZED (
        SELECT order_id, user_id, store_id, time - $window AS earliest,
            time + to_days((local(time) = local(time)::DATE)::INTEGER) AS latest
        FROM near WHERE click_id IS NULL AND time < $end + $window
    ),
    by_user AS (
        SELECT order_id, click_id, time, clicks.store_id
        FROM clicks JOIN unnamed USING (user_id)
        WHERE time >= $start AND time < $end + $window + INTERVAL 1 DAY
            AND time BETWEEN earliest AND latest
            AND (unnamed.store_id IS NULL OR unnamed.store_id IN (clicks.store_id, store_name))
        QUALIFY row_number() OVER (PARTITION BY order_id ORDER BY time DESC, click_id DESC) = 1
    )
    SELECT found.*, near.time AS ordered_at, near.click_id IS NULL AS by_user, order_value,
        coalesce(from_clicks, false) AS from_clicks, import_id
    FROM (FROM by_id UNION ALL FROM by_user WHERE time < $end) AS found JOIN near USING (order_id)
"""


def matched_orders(snapshot: Snapshot, clicks: Period) -> pa.Table:
    """The orders whose click is in the period, each with that click's id, time and store.

    An order that names a click goes to it. Any other goes to its user's last click within the
    window, on the order's store if it names one.
    """
    return snapshot.arrow(_MATCHED, window=snapshot.settings(OrderSettings).window, **clicks.bounds)
