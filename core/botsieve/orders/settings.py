"""The settings for finding an order's click."""

from datetime import timedelta

from pydantic import Field

from botsieve.workspace import Section


class OrderSettings(Section):
    """How orders are matched with clicks. A change holds for the stored orders too."""

    section = "orders"

    window_days: int = Field(
        default=7,
        ge=1,
        le=90,
        title="Days from click to order",
        description="An order with no click id goes to its user's last click on the store, if "
        "that came within so many days before it.",
    )

    @property
    def window(self) -> timedelta:
        return timedelta(days=self.window_days)
