"""Keep erased people out of an import, and hash addresses and user ids where that is set."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.columns.definition import EventTable, Holds
from botsieve.ingest.fields.addresses import canonical_address
from botsieve.ingest.fields.events import Events
from botsieve.ingest.formats.batches import Unreadable
from botsieve.ingest.vectors import map_distinct, only, plain, whole
from botsieve.workspace import Snapshot
from botsieve.workspace.keys import workspace_key
from botsieve.workspace.privacy import ErasedPeople, PrivacySettings

BETWEEN_WORDS = r"""[\s/?&=#;,"'“”()<>\[\]{}|\\]+"""

_LIKE_ADDRESS = re.compile(r"-?\d{8,10}|[\d.:]+\.\d+(:\d+)?|[\da-f]*:[\da-f]*:[\da-f:.]*", re.I)
_SHORTEST_IN_URL = 5
"""A shorter id would be found in every URL."""


class Identities:
    def __init__(self, snapshot: Snapshot, table: EventTable) -> None:
        self._identities = table.holding(Holds.IDENTITY)
        self._urls = table.holding(Holds.URL) + table.holding(Holds.PARTNER)
        self._plain = snapshot.settings(PrivacySettings).plain_columns
        hashed = snapshot.settings(PrivacySettings).hash_identities
        self._key = workspace_key(snapshot.root) if hashed else None
        self._erased = ErasedPeople(snapshot.root)

    def protect(self, events: Events) -> Events:
        """The network look-up must have been made, since it needs the real address."""
        kept = self._without_erased(events.kept)
        skipped = Counter({"rows of people who have been erased": len(events.kept) - len(kept)})
        return replace(
            events,
            kept=self._hashed(kept),
            rejected=[self._without_personal_text(row) for row in events.rejected],
            skipped=events.skipped + skipped,
        )

    def without_expired(self, evidence: Events) -> Events:
        """Retention deletes requests and keeps clicks. An old log must not bring them back."""
        if not self._erased.everyone_before:
            return evidence
        kept = evidence.kept.filter(pc.field("time") >= self._erased.everyone_before)
        expired = Counter({"lines that retention has erased": len(evidence.kept) - len(kept)})
        return replace(evidence, kept=kept, skipped=evidence.skipped + expired)

    def _without_erased(self, rows: pa.Table) -> pa.Table:
        if not self._erased.latest:
            return rows
        time = rows["time"]
        early = pc.less(time, self._erased.latest)
        erased = (
            pc.less(time, map_distinct(only(early, rows[name]), self._erased.erased_at, time.type))
            for name in self._identities
        )
        return rows.filter(pc.invert(reduce(pc.or_kleene, erased).fill_null(False)))

    def _hashed(self, rows: pa.Table) -> pa.Table:
        if not self._key:
            return rows
        hashes = {name: map_distinct(rows[name], self._key.pseudonym) for name in self._identities}
        hashes |= _hashed_in_urls(rows, self._urls, hashes) if self._urls else {}
        if "own" in rows.column_names:
            hashes["own"] = self._hashed_own(whole(rows["own"]), self._key.pseudonym)
        for name, column in hashes.items():
            rows = rows.set_column(rows.column_names.index(name), name, column)
        return rows

    def _hashed_own(self, own: pa.MapArray, pseudonym: Callable[[str], str]) -> pa.MapArray:
        """Any of them may name a person, unless the user has said that it does not."""
        plain_names = pa.array([name.lower() for name in self._plain], pa.string())
        secret = pc.invert(pc.is_in(pc.utf8_lower(own.keys), plain_names))
        values = pc.coalesce(map_distinct(only(secret, own.items), pseudonym), own.items)
        return pa.MapArray.from_arrays(own.offsets, own.keys, values, mask=own.is_null())

    def _without_personal_text(self, row: Unreadable) -> Unreadable:
        """A row that cannot be read cannot be hashed either, so its text is not kept."""
        words = re.split(BETWEEN_WORDS, row.text) if self._erased.latest else []
        if self._key or any(
            self._erased.erased_at(n) for word in words for n in possible_identities(word)
        ):
            return replace(row, cause=row.cause.partition(": ")[0], text="")
        return row


def possible_identities(word: str) -> set[str]:
    """The user id and the address that a word of some text may be."""
    address = canonical_address(word) if _LIKE_ADDRESS.fullmatch(word) else None
    return {word, address or word}


def _hashed_in_urls(
    rows: pa.Table, urls: list[str], hashes: dict[str, pa.Array]
) -> dict[str, pa.ChunkedArray]:
    """The columns `urls`, in which a row may repeat its own address or user id."""

    def hashed(text: str) -> str:
        for name in hashes:
            own = f"""if(length("{name}") >= {_SHORTEST_IN_URL}, "{name}", '')"""
            for spelling in (own, f"url_encode({own})"):
                text = f"replace({text}, {spelling}, coalesce(hashed_{name}, ''))"
        return text

    def hashed_column(name: str) -> str:
        if pa.types.is_list(rows[name].type):  # a URL's parameters
            return f'[{{key: p.key, value: {hashed("p.value")}}} FOR p IN "{name}"]'
        return hashed(f'"{name}"')

    given = {name: plain(rows[name]) for name in (*hashes, *urls)}
    given |= {f"hashed_{name}": column for name, column in hashes.items()}
    with duckdb.cursor() as cursor:
        selected = ", ".join(f'{hashed_column(name)} AS "{name}"' for name in urls)
        changed = cursor.from_arrow(pa.table(given)).select(selected).to_arrow_table()
    return {name: changed[name].cast(given[name].type) for name in urls}
