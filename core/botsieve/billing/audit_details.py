"""A change to a bill in the audit trail: what was done, and a line for each store or rate."""

from collections.abc import Sequence

from botsieve.workspace import Transaction

_LINES_IN_ENTRY = 25


def enter_details(change: Transaction, action: str, done: str, details: Sequence[str]) -> None:
    """Many lines go on in further entries, so that each fits a page and a workbook's cell."""
    change.summary = "\n".join([done, *details[:_LINES_IN_ENTRY]])
    for start in range(_LINES_IN_ENTRY, len(details), _LINES_IN_ENTRY):
        change.record(action)
        change.summary = "\n".join(["Continued.", *details[start : start + _LINES_IN_ENTRY]])


def store_named(store_id: str | None) -> str:
    return f"store {store_id}" if store_id else "no store"
