"""The lines of a month's checklist."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    title: str
    passed: bool
    finding: str
    details: tuple[str, ...] = ()
