"""How long work tells a person where it stands."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share done, from 0 to 1, and what is going on now."""


def silent(share: float, activity: str) -> None:
    """Report to nobody."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one step, which fills the whole from `start` to `end`."""
    return lambda share, activity: progress(start + share * (end - start), activity)
