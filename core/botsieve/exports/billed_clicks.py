"""The evidence report's parts on the billed clicks: their profile, their checks, and the match."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import pandas as pd
import pyarrow as pa

from botsieve.billing.disputes.matching import RESULTS, Match
from botsieve.billing.disputes.profile import CHECKS, OUTCOMES, profiles
from botsieve.billing.ledger import Books
from botsieve.exports.rendering import axis_top
from botsieve.workspace.period import local_time

_LARGEST = 5
_UNMATCHED = 500
_UNKNOWN = "Not recorded"
_PER_ADDRESS = {"1 click": 1, "2 to 5": 5, "6 to 20": 20, "Over 20": float("inf")}


def billed_section(
    books: Books, store_id: str, clicks: pa.Table, mask: Callable[[str], str]
) -> dict[str, Any]:
    """`clicks` are the store's. Each table's rows add up to its billable clicks."""

    def counted_by(value: str) -> Counter[Any]:
        query = f"SELECT {value}, count(*) FROM own WHERE status = 'billable' GROUP BY 1 ORDER BY 1"
        return Counter(dict(books.snapshot.rows(query, own=clicks)))

    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in profiles(books, store_id).to_pylist():
        counts[row["subject"]][row["kind"]] += row["clicks"]
    hours, addresses = counted_by("hour(wall)"), counted_by("ip")
    per_address = Counter(dict.fromkeys(_PER_ADDRESS, 0))
    for made in addresses.values():
        per_address[next(name for name, most in _PER_ADDRESS.items() if made <= most)] += made
    tables = {
        "Clicks from the same address": list(per_address.items()),
        "Device": counts["device"].most_common(),
        "Country": _largest(counted_by("country"), mask),
        "Network": _largest(counted_by("host"), mask),
    }
    return {
        "addresses": len(addresses),
        "hours": [hours[hour] for hour in range(24)],
        "top": axis_top(max(hours.values(), default=0)),
        "tables": {
            title: rows for title, rows in tables.items() if any(n != _UNKNOWN for n, _ in rows)
        },
        "outcomes": [
            (text, n) for name, text in OUTCOMES.items() if (n := counts["outcome"][name])
        ],
        "checks": [
            (
                check.passing,
                counts["passed"][name] + counts["flagged"][name],
                counts["passed"][name],
            )
            for name, check in CHECKS.items()
            if counts["passed"][name] or counts["flagged"][name]
        ],
        "checks_recorded": bool(counts["device"]),
    }


def _largest(counts: Counter[str | None], mask: Callable[[str], str]) -> list[tuple[str, int]]:
    unknown = counts.pop(None, 0)
    rows = [(mask(str(name)), clicks) for name, clicks in counts.most_common(_LARGEST)]
    rest = ("Others", counts.total() - sum(clicks for _, clicks in rows)), (_UNKNOWN, unknown)
    return rows + [row for row in rest if row[1]]


def match_section(match: Match, zone: str) -> dict[str, Any]:
    def first(result: str, time: str) -> list[dict[Any, Any]]:
        lines = match.lines[match.lines["result"] == result].head(_UNMATCHED).to_dict("records")
        return [
            line | {"wall": local_time(line[time], zone) if pd.notna(line[time]) else None}
            for line in lines
        ]

    return {
        "results": RESULTS,
        "totals": match.totals,
        "notes": match.notes,
        "unseen": first("billed, not seen", "time"),
        "unknown": first("not ours", "list_time"),
    }
