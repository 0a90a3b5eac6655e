"""What comes back of one month's clicks or one week's requests."""

from dataclasses import dataclass

import pyarrow as pa


@dataclass(frozen=True)
class Extract:
    events: pa.Table
    """The clicks or requests of the sources that are kept, in order of time."""
    scores: dict[str, pa.Table]
    """Their rows in each table of scores."""
    outcome: str
    """Such as "5,000 clicks scored, 75 flagged"."""
