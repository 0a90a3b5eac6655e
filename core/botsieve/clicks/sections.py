"""Where no URL names a store, a site's sections stand in for stores, and texts call them so."""

import re

from botsieve.workspace import Snapshot

_STORE = re.compile(r"\b([Ss])tore(?=s?\b)")
# A section's id is the first part of a path. A stray ?shop=1 does not make a site of stores.
_MOSTLY_SECTIONS = """
    SELECT coalesce(avg(starts_with(store_id, '/')::INT) > 0.99, false) FROM clicks
    WHERE time >= $start AND time < $end
"""


def has_sections(snapshot: Snapshot) -> bool:
    """By the latest month."""
    return any(
        snapshot.scan("clicks", snapshot.period(month), _MOSTLY_SECTIONS)[0][0].as_py()
        for month in snapshot.months("clicks")[-1:]
    )


def worded(snapshot: Snapshot, text: str) -> str:
    """For Botsieve's own words only: a name or a URL that is put in them may say "store" too."""
    return _STORE.sub(r"\1ection", text) if has_sections(snapshot) else text
