"""What the stores' orders say of some clicks."""

from dataclasses import dataclass
from datetime import timedelta

import pandas as pd
import pyarrow as pa

from botsieve.causes import few_orders
from botsieve.causes.registry import flagged_by
from botsieve.orders.conversions import COUNTED, Conversions, has_orders, with_orders
from botsieve.wording import counted
from botsieve.workspace import Period, Snapshot


@dataclass(frozen=True)
class OrderFacts:
    buying_clicks: int
    """Those that led to an order, whether or not any was expected of them."""
    conversions: Conversions

    @property
    def brief(self) -> str:
        """As a part of the line of facts."""
        some = self.conversions
        if some.expected < 1:
            return f"{counted(self.buying_clicks, 'click')} with an order"
        return f"{counted(some.orders, 'order')} against {some.expected:,.0f} expected"

    def __str__(self) -> str:
        person = (
            f"{counted(self.buying_clicks, 'click')} led to an order, which speaks for a person "
            "but is no proof."
        )
        said = [str(self.conversions)] * (self.conversions.expected >= 1)
        return " ".join(said + [person] * bool(self.buying_clicks))


def orders_behind(snapshot: Snapshot, clicks: pd.DataFrame) -> OrderFacts | None:
    """None where there is nothing to say: no order came, and less than one was expected."""
    if clicks.empty or not has_orders(snapshot):
        return None
    # That cause leaves out the source's buyers, and its own sentence has the true count.
    if "causes" in clicks and flagged_by(clicks, few_orders.CAUSE).all():
        return None
    first, last = (time.to_pydatetime() for time in clicks["time"].agg(["min", "max"]))
    period = Period(first, last + timedelta(microseconds=1))
    own = "FROM given"
    if not {"store_id", "user_id"} <= set(clicks):
        own = f"""
            FROM clicks SEMI JOIN given USING (click_id) WHERE time BETWEEN '{first}' AND '{last}'
        """
    texts = dict.fromkeys({"click_id", "store_id", "user_id"} & set(clicks), "string")
    [(buying, *counts)] = snapshot.rows(
        f"""
        SELECT count(*) FILTER (orders > 0), {COUNTED}
        FROM ({with_orders(snapshot, period, own)})
        """,
        given=pa.Table.from_pandas(clicks[["time", *texts]].astype(texts), preserve_index=False),
    )
    facts = OrderFacts(buying, Conversions(*counts))
    return facts if buying or facts.conversions.expected >= 1 else None
