"""The allow and deny lists. The allow list wins.

An entry expires by the time of the traffic, not of the review: one that lasts through January
still covers January's clicks when they are reviewed in February.
"""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

import pandas as pd

from botsieve.errors import BotsieveError
from botsieve.filters.addresses import common_text, overlap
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
        return any(
            entry.value == given.get(entry.scope)
            or (entry.scope in ("address", "range") and overlap(entry.value, ip))
            for entry in self.entries
            if entry.expires is None or day <= entry.expires
        )

    def match(self, rows: pd.DataFrame) -> "pd.Series[int]":
        """For rows with `time`, `ip`, `asn` and `user_id`: the newest covering entry's id, or 0."""
        found = pd.Series(0, index=rows.index)
        addresses = rows["ip"].dropna().drop_duplicates().astype("str")
        for entry in self.entries:
            if entry.scope == "range":
                near = addresses[addresses.str.startswith(common_text(entry.value))]
                hit = rows["ip"].isin([ip for ip in near if overlap(entry.value, ip)])
            else:
                value = int(entry.value) if entry.scope == "asn" else entry.value
                hit = rows[_COLUMNS[entry.scope]].isin([value])
            found[hit & (rows["time"] < self._end(entry))] = entry.entry_id
        return found

    def clicks(self, snapshot: Snapshot, period: Period, columns: str) -> pd.DataFrame:
        """These columns of the period's listed clicks, and `entry_id`."""
        values = {
            scope: [entry.value for entry in self.entries if entry.scope == scope]
            for scope in ("address", "range", "asn", "user")
        }
        beginnings = "|".join(re.escape(common_text(text)) for text in values["range"])
        near = snapshot.frame(
            f"""
            SELECT {columns} FROM clicks
            WHERE time >= $start AND time < $end AND (
                ip IN (SELECT unnest($addresses::VARCHAR[]))
                OR asn IN (SELECT unnest($asns::BIGINT[]))
                OR user_id IN (SELECT unnest($users::VARCHAR[]))
                OR regexp_matches(ip, $ranges)
            )
            """,
            addresses=values["address"],
            asns=values["asn"],
            users=values["user"],
            ranges=f"^({beginnings})" if values["range"] else None,
            **period.bounds,
        )
        return near.assign(entry_id=self.match(near)).query("entry_id > 0")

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


def _listing(snapshot: Snapshot, name: ListName) -> Listing:
    listed = tuple(entry for entry in entries(snapshot) if entry.list == name)
    return Listing(listed, snapshot.site.time_zone)
