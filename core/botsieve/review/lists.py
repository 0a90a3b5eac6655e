"""The allow and deny lists. The allow list wins.

An entry expires by the time of the traffic, not of the review: one that lasts through January
still covers January's clicks when they are reviewed in February.
"""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np
import pandas as pd

from botsieve.errors import BotsieveError
from botsieve.filters.addresses import common_text, network_of, overlap
from botsieve.workspace import Snapshot
from botsieve.workspace.period import ALWAYS, Period, local_time, midnight, now
from botsieve.workspace.privacy import PrivacySettings
from botsieve.workspace.queries import Queries

ListName = Literal["allow", "deny"]
Scope = Literal["address", "range", "asn", "user"]

_COLUMNS = {"address": "ip", "asn": "asn", "user": "user_id"}


@dataclass(frozen=True)
class Entry:
    entry_id: int
    list: ListName
    scope: Scope
    value: str
    note: str
    expires: date | None
    """The last day whose traffic it covers."""
    standing: bool
    """Whether its clicks are confirmed without review, in the name of `added_by`."""
    added_by: str
    added_at: datetime

    def __str__(self) -> str:
        return f"AS{self.value}" if self.scope == "asn" else f"{self.scope} {self.value}"

    @property
    def terms(self) -> str:
        """Its expiry and standing, as words to follow its name."""
        until = f" until {self.expires}" if self.expires else ""
        return until + (" as a standing decision" if self.standing else "")


@dataclass(frozen=True)
class Listing:
    """One list's entries, to hold traffic against."""

    entries: tuple[Entry, ...]
    zone: str

    def covers(
        self,
        *,
        ip: str | None = None,
        asn: int | None = None,
        user_id: str | None = None,
        on: date | None = None,
    ) -> bool:
        """Whether an address, a network or a user is listed on a day, by default today.

        `ip` may be a range, which counts as listed if any part of it is.
        """
        day = on or local_time(now(), self.zone).date()
        given = {"address": ip, "asn": str(asn), "user": user_id}
        found = [self._by_value[scope].get(value or "") for scope, value in given.items()]
        if (network := network_of(ip or "")) and network.num_addresses > 1:
            of_addresses = (entry for entry in self.entries if entry.scope in ("address", "range"))
            found += [entry for entry in of_addresses if overlap(entry.value, ip)]
        elif ip:
            found += [ranges.get(_first_of(ip, size)) for size, ranges in self._ranges.items()]
        return any(entry and (entry.expires is None or day <= entry.expires) for entry in found)

    def match(self, rows: pd.DataFrame) -> "pd.Series[int]":
        """For rows with `time`, `ip`, `asn` and `user_id`: the newest covering entry's id, or 0."""
        lookups = [(_COLUMNS[scope], entries) for scope, entries in self._by_value.items()]
        beginnings, lengths = self._beginnings, {len(text) for text in self._beginnings}
        addresses = rows["ip"].dropna().unique() if beginnings else ()
        near = [ip for ip in addresses if any(ip[:n] in beginnings for n in lengths)]
        for size, ranges in self._ranges.items():
            inside = {ip: entry for ip in near if (entry := ranges.get(_first_of(ip, size)))}
            lookups.append(("ip", inside))
        found = np.zeros(len(rows), int)
        for column, entries in lookups:
            if entries:
                values = rows[column].astype("Int64") if column == "asn" else rows[column]
                places = pd.Index(list(entries)).get_indexer(pd.Index(values.astype("str")))
                ids = np.array([entry.entry_id for entry in entries.values()])
                ends = np.array(list(map(self._end, entries.values())), "datetime64[us]")
                covered = (places >= 0) & (rows["time"].to_numpy() < ends[places])
                found = np.maximum(found, ids[places] * covered)
        return pd.Series(found, rows.index, dtype=int)

    def clicks(self, snapshot: Snapshot, period: Period, columns: str) -> pd.DataFrame:
        """These columns of the period's listed clicks, and `entry_id`."""
        lengths = sorted({len(text) for text in self._beginnings})
        sieves = [
            *(
                f"left(ip, {n}) IN (SELECT value FROM listed WHERE scope = 'range')"
                for n in lengths
            ),
            *(
                f"{_COLUMNS[scope]}::VARCHAR IN (SELECT value FROM listed WHERE scope = '{scope}')"
                for scope, entries in self._by_value.items()
                if entries
            ),
        ]
        listed = [(scope, value) for scope, values in self._by_value.items() for value in values]
        listed += [("range", text) for text in self._beginnings]
        near = snapshot.frame(
            f"""
            SELECT {columns} FROM clicks
            WHERE time >= $start AND time < $end AND ({" OR ".join(sieves) or "false"})
            """,
            listed=pd.DataFrame(listed, columns=["scope", "value"], dtype="str"),
            **period.bounds,
        )
        return near.assign(entry_id=self.match(near)).query("entry_id > 0")

    @cached_property
    def _by_value(self) -> dict[str, dict[str, Entry]]:
        return {scope: {e.value: e for e in self.entries if e.scope == scope} for scope in _COLUMNS}

    @cached_property
    def _ranges(self) -> dict[tuple[int, int], dict[int | None, Entry]]:
        """By the version and prefix length, and then by the first address."""
        ranges: dict[tuple[int, int], dict[int | None, Entry]] = {}
        for entry in self.entries:
            if entry.scope == "range" and (network := network_of(entry.value)):
                size = network.version, network.prefixlen
                ranges.setdefault(size, {})[int(network.network_address)] = entry
        return ranges

    @cached_property
    def _beginnings(self) -> set[str]:
        return {common_text(entry.value) for entry in self.entries if entry.scope == "range"}

    def _end(self, entry: Entry) -> datetime:
        if entry.expires is None or entry.expires >= ALWAYS.end.date():
            return ALWAYS.end
        return midnight(entry.expires + timedelta(days=1), self.zone)


def allow_list(snapshot: Snapshot) -> Listing:
    """`allow_list(snapshot).covers(ip=..., asn=...)`, or `.covers(user_id=..., on=monday)`."""
    return _listing(snapshot, "allow")


def deny_list(snapshot: Snapshot) -> Listing:
    return _listing(snapshot, "deny")


def entries(store: Queries) -> list[Entry]:
    """Both lists, oldest entry first."""
    listed = store.rows(
        "SELECT * EXCLUDE (removed_at) FROM list_entries WHERE removed_at IS NULL ORDER BY entry_id"
    )
    return [Entry(*row) for row in listed]


def require_addresses(store: Queries, refusal: str) -> None:
    if store.settings(PrivacySettings).hash_identities:
        raise BotsieveError(f"{refusal}, because this workspace stores addresses only as hashes.")


def _first_of(ip: str, size: tuple[int, int]) -> int | None:
    """The first address of the range of this version and prefix length that holds `ip`."""
    (version, length), address = size, network_of(ip)
    if not address or address.version != version:
        return None
    free = address.max_prefixlen - length
    return int(address.network_address) >> free << free


@lru_cache(maxsize=4)
def _listing(snapshot: Snapshot, name: ListName) -> Listing:
    listed = tuple(entry for entry in entries(snapshot) if entry.list == name)
    return Listing(listed, snapshot.site.time_zone)
