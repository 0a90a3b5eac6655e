"""Rises that nobody has explained. They are billed, so this informs and does not warn."""

from botsieve.billing.checks import Check
from botsieve.causes.rises.unexplained import unexplained_rises
from botsieve.workspace import Snapshot


def check_rises(snapshot: Snapshot, month: str) -> list[Check]:
    if not (rises := unexplained_rises(snapshot, month)):
        return []
    finding = (
        "Their visitors behave like people, so they are billed. You may want to ask the store."
    )
    return [Check("Unexplained rises", True, finding, tuple(map(str, rises)))]
