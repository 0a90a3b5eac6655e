"""Match a store's own list with its month: by click id, and else by address and time."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pandas as pd

from botsieve.billing.disputes.pairing import Integers, pairs, within_reach
from botsieve.billing.disputes.store_list import StoreList
from botsieve.billing.ledger import Books
from botsieve.billing.statements import find_store
from botsieve.errors import BotsieveError
from botsieve.review.cases import Stake
from botsieve.review.frames import among, exact_frame
from botsieve.wording import counted
from botsieve.workspace import Period
from botsieve.workspace.keys import workspace_key
from botsieve.workspace.period import local_time
from botsieve.workspace.privacy import PrivacySettings

TOLERANCE_S = 120
"""Enough for a slow page, and for a list that drops the seconds."""
RESULTS = {
    "billed, seen": "Billed, and in the store's list",
    "billed, not seen": "Billed, and not in the store's list",
    "billed, not covered": "Billed on days that the list does not cover",
    "not billed, seen": "Not billed, though in the store's list",
    "not billed, not seen": "Not billed, and not in the store's list",
    "not ours": "Rows of the list that match no click of the month",
    "repeat": "Rows that repeat an earlier row's click id",
    "other bill": "Rows from outside this month's bill",
}
"""The first five share out the month's clicks, and the others the rows that matched none."""

_HALF_DAY_S, _DAY = 43_200, timedelta(days=1)
_APART_S = 2**34
"""More than any two instants differ by, so that one sorted list can hold every address's times."""
_SHIFTS_S = [half * 1_800 for half in sorted(range(-28, 29), key=abs) if half]


@dataclass(frozen=True)
class Match:
    books: Books
    store_id: str
    lines: pd.DataFrame
    """One for each click of the month, and then for each row that matched none of them.

    `result`, the click's `click_id`, `time`, `ip`, `status` and `amount`, `matched_by`, and the
    row's `list_line` and `list_time`.
    """
    notes: list[str]
    """How the match was made, and what limits it."""

    @property
    def totals(self) -> dict[str, Stake]:
        """For each of `RESULTS`."""
        return {name: Stake.of(self.lines[self.lines["result"] == name]) for name in RESULTS}

    def __str__(self) -> str:
        figures = [
            f"{RESULTS[name]}: "
            + (stake.text(self.books.currency) if "billed" in name else f"{stake.clicks:,}")
            for name, stake in self.totals.items()
            if stake.clicks or name in ("billed, seen", "billed, not seen", "not ours")
        ]
        return "\n".join([*figures, *self.notes, self.books.about])


def match_list(
    books: Books, store: str, listed: StoreList, tolerance_s: int = TOLERANCE_S
) -> Match:
    """A click matches at most one row, and a row one click. No other store's click is read."""
    if not 0 <= tolerance_s <= _HALF_DAY_S:
        raise BotsieveError(
            f"The tolerance must be from 0 to {_HALF_DAY_S:,} seconds.", option="tolerance"
        )
    store_id, month = find_store(books, store), books.snapshot.period(books.month)
    ours, theirs = _clicks(books, store_id), listed.rows.assign(click=-1, matched_by=None)
    left_out = [f"Lines left out as {why}: {count:,}." for why, count in listed.left_out.items()]
    notes = [f"The list has {counted(len(theirs), 'row')}.", *left_out]

    notes += _by_id(ours, theirs)
    if (theirs["click_id"].isna() & theirs["time"].notna()).any():
        notes += _by_time(books, ours, theirs, listed, tolerance_s)
    elif theirs["click_id"].isna().all():
        raise BotsieveError(
            f"No id in {listed.name} is that of a click on this store in {books.month}, and it "
            "has no times to match by. Check the store and the month, or name its column of times.",
            option="mapping",
        )
    covered = _covered(books, theirs["time"].dropna(), month)
    if covered.start >= covered.end:
        notes.append(f"No row of the list is from {books.month}.")
    elif covered != month:
        zone = books.snapshot.site.time_zone
        first, after = (local_time(each, zone).date() for each in (covered.start, covered.end))
        notes.append(f"It covers {first}{f' to {after - _DAY}' * (after - first > _DAY)}.")
    return Match(books, store_id, _lines(ours, theirs, month, covered), notes)


def _clicks(books: Books, store_id: str) -> pd.DataFrame:
    """The bill's, and with no `status` those just outside it, which would leave rows unmatched."""
    found = books.snapshot.arrow(
        f"""
        WITH billed AS MATERIALIZED (
            SELECT click_id, time, ip, status, amount FROM ({books.standings})
            WHERE store_id = $store
        )
        FROM billed
        UNION ALL BY NAME
        SELECT click_id, time, ip FROM clicks ANTI JOIN billed USING (click_id)
        WHERE store_id = $store AND time >= $start AND time < $end
        ORDER BY time, click_id
        """,
        store=store_id,
        **books.snapshot.period(books.month).widened(_DAY, _DAY).bounds,
    )
    return exact_frame(found)


def _by_id(ours: pd.DataFrame, theirs: pd.DataFrame) -> list[str]:
    """Fills in their `click`. Ids of which none is ours are the store's own, and are dropped."""
    if theirs["click_id"].isna().all():
        return []
    ids, given = ours["click_id"], theirs["click_id"].astype("str")
    # A spreadsheet drops leading zeros, and a tracker may change the case.
    if (plainer := ids.str.lower().str.lstrip("0")).is_unique:
        ids, given = plainer, given.str.lower().str.lstrip("0")
    clicks = pd.Index(ids).get_indexer(pd.Index(given))
    if (clicks < 0).all():
        theirs["click_id"] = None
        return ["None of its ids is one of our clicks', so they are not used."]
    repeats = (clicks >= 0) & given.duplicated()
    theirs["click"] = np.where(repeats, -1, clicks)
    theirs.loc[theirs["click"] >= 0, "matched_by"] = "click id"
    theirs.loc[repeats, "matched_by"] = "repeat"
    return [f"Matched by click id: {(theirs['click'] >= 0).sum():,}."]


def _by_time(
    books: Books, ours: pd.DataFrame, theirs: pd.DataFrame, listed: StoreList, tolerance_s: int
) -> list[str]:
    """Fills in the `click` of their rows with no id: first those with an address."""
    our_places, their_places, notes = _addresses(books, ours["ip"], theirs["ip"], listed)
    waiting = theirs["click_id"].isna() & theirs["time"].notna()
    near = f"within {counted(tolerance_s, 'second')}"
    if listed.by_day:
        tolerance_s, near = _HALF_DAY_S, "on the same day"
    for way, chosen in {
        "address and time": waiting & their_places.notna(),
        "time": waiting & their_places.isna(),
    }.items():
        # Where ids work, a row with neither id nor address is likelier a visit from elsewhere.
        if not chosen.any() or (way == "time" and theirs["click_id"].notna().any()):
            continue
        if way == "time" and listed.by_day:
            if (theirs["click"] < 0).all() and their_places.isna().all():
                raise BotsieveError(
                    f"{listed.name} has days, but no times of day, addresses or ids of our clicks. "
                    "Ask the store for one of those, or name the column that has it.",
                    option="mapping",
                )
            continue
        free = ours[~ours.index.isin(theirs["click"])]
        places = pd.concat([our_places[free.index], their_places[chosen]])
        groups = places.factorize()[0] * (way != "time")
        clicks = _instants(free["time"], groups[: len(free)])
        rows = _instants(theirs.loc[chosen, "time"], groups[len(free) :])
        sides = clicks.to_numpy(), rows.to_numpy()
        own, other = pairs(*sides, tolerance_s)
        theirs.loc[rows.index[other], "click"] = clicks.index[own]
        theirs.loc[rows.index[other], "matched_by"] = way
        notes.append(f"Matched by {way}{' alone' * (way == 'time')}, {near}: {len(own):,}.")
        if not listed.by_day:
            notes += _doubts(*sides, tolerance_s, way)
    return notes


def _addresses(
    books: Books, ours: "pd.Series[str]", theirs: "pd.Series[str]", listed: StoreList
) -> tuple["pd.Series[str]", "pd.Series[str]", list[str]]:
    """Both sides' addresses in one spelling, and what to say of it."""
    hashed = books.snapshot.settings(PrivacySettings).hash_identities
    ours, theirs = ours.astype("str"), theirs.astype("str")
    if listed.masked_parts and hashed:
        note = "Its addresses are cut short and ours are hashed, so they cannot be compared."
        return ours, theirs.where(theirs.isna()), [note]
    if listed.masked_parts:
        end = rf"(\.\w+){{{listed.masked_parts}}}$"
        # How much of an IPv6 address has been blanked cannot be told.
        theirs = theirs.mask(theirs.str.contains(":", regex=False))
        ours, theirs = (each.str.replace(end, "", regex=True) for each in (ours, theirs))
        return ours, theirs, ["Its addresses are cut short, so ours are cut likewise."]
    if hashed:
        pseudonym = workspace_key(books.snapshot.root).pseudonym
        theirs = theirs.map({each: pseudonym(each) for each in theirs.dropna().unique()})
    if theirs.notna().any() and not among(ours, theirs.dropna()).any():
        note = "None of its addresses made a click. If they are a proxy's, leave that column out."
        return ours, theirs, [note]
    return ours, theirs, []


def _instants(times: "pd.Series[pd.Timestamp]", groups: Integers) -> "pd.Series[int]":
    seconds = times.to_numpy("datetime64[s]").astype(np.int64)
    return pd.Series(groups * _APART_S + seconds, times.index).sort_values(kind="stable")


def _doubts(clicks: Integers, rows: Integers, tolerance_s: int, way: str) -> list[str]:
    """Moved by whole half hours, a list shows whether its zone is wrong, and what chance gives."""

    def near_a_click(shift_s: int) -> float:
        starts, ends = within_reach(clicks, rows - shift_s, tolerance_s)
        return float((ends > starts).mean())

    shares = {shift_s: near_a_click(shift_s) for shift_s in _SHIFTS_S}
    ahead_s, as_given = max(shares, key=shares.__getitem__), near_a_click(0)
    if shares[ahead_s] > max(1.5 * as_given, as_given + 2 / len(rows)):
        hours = f"{abs(ahead_s) / 3_600:g} hour" + "s" * (abs(ahead_s) != 3_600)
        side = "ahead of" if ahead_s > 0 else "behind"
        return [f"Its times seem to be {hours} {side} ours. Name its time zone, and match again."]
    chance = (shares[3_600] + shares[-3_600]) / 2
    if way == "time" and chance >= 0.05:
        return [f"Time alone proves little: moved by an hour, {chance:.0%} are still near a click."]
    return []


def _covered(books: Books, times: "pd.Series[pd.Timestamp]", month: Period) -> Period:
    """From the list's first day to its last. With no times it is taken to cover the month."""
    if times.empty:
        return month
    zone = books.snapshot.site.time_zone
    first, last = (
        local_time(each.to_pydatetime(), zone).date() for each in times.agg(["min", "max"])
    )
    days = Period.of_days(first, last + _DAY, zone)
    return Period(max(days.start, month.start), min(days.end, month.end))


def _lines(
    ours: pd.DataFrame, theirs: pd.DataFrame, month: Period, covered: Period
) -> pd.DataFrame:
    rows = theirs[["click", "matched_by"]].assign(
        list_line=theirs["line"].astype("Int64"), list_time=theirs["time"]
    )
    on_bill = ours[ours["status"].notna()]
    clicks = on_bill.join(rows[rows["click"] >= 0].set_index("click"))
    billed, seen = clicks["status"] == "billable", clicks["list_line"].notna()
    inside = clicks["time"].between(covered.start, covered.end, "left")
    conditions = [billed & seen, billed & inside, billed, seen, ~seen]
    clicks["result"] = np.select(conditions, list(RESULTS)[:5], "")

    rest = rows[~rows["click"].isin(on_bill.index)]
    elsewhen = (rest["list_time"] < month.start) | (rest["list_time"] >= month.end)
    conditions = [rest["matched_by"] == "repeat", (rest["click"] >= 0) | elsewhen]
    rest = rest[["list_line", "list_time"]].assign(
        result=np.select(conditions, ["repeat", "other bill"], "not ours")
    )
    lines = pd.concat([clicks, rest], ignore_index=True)
    return lines[["result", *ours.columns, "matched_by", "list_line", "list_time"]]
