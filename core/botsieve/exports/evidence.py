"""The evidence report: what one store was billed for, what was removed and why, as one file."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from botsieve.billing.disputes.matching import Match
from botsieve.billing.ledger import Books
from botsieve.billing.statements import add_up, find_store, store_totals
from botsieve.exports.billed_clicks import billed_section, match_section
from botsieve.exports.contents import Document
from botsieve.exports.masking import mask_address, masker, without_notes
from botsieve.exports.rendering import axis_top, render
from botsieve.filters.addresses import network_of
from botsieve.review.closed_months import closings
from botsieve.review.prices import money
from botsieve.workspace.period import first_day, local_time

_LISTED_CLICKS = 1_000
_SENTENCES = 4
_ABOUT_A_TARGET = re.compile("store|product|categor|offer", re.IGNORECASE)


@dataclass(frozen=True)
class _Day:
    day: date
    billable: int
    removed: int


def evidence_report(books: Books, store: str, match: Match | None = None) -> Document:
    """`store` is an id, or a name that only one store has."""
    assert books.month
    stores = store_totals(books).dropna(subset="store_id")
    names = dict(zip(stores["store_id"], stores["store_name"].fillna(""), strict=True))
    store_id = find_store(books, store)
    clicks = books.snapshot.arrow(
        f"""
        SELECT click_id, time, local(time) AS wall, ip, host, country, amount, status, decision_id
        FROM ({books.standings}) WHERE store_id = $store
        """,
        store=store_id,
    )
    adjusted = _adjusted_clicks(books, store_id)
    addresses = {*clicks["ip"].unique().to_pylist(), *adjusted["ip"].unique().to_pylist()}
    hosts = [ip for ip in addresses if ip and not network_of(ip)]
    known = [*names.items(), *_stores_of_corrected_months(books)]
    hide = masker((store_id, names[store_id]), known, hosts)
    drop_notes = without_notes(books.snapshot)

    def mask(text: str) -> str:
        return hide(drop_notes(text))

    totals = add_up(stores[stores["store_id"] == store_id], books.currency)
    zone = books.snapshot.site.time_zone
    days = _days(books, first_day(books.month), clicks)
    reopened = books.closing and books.closing.reopened_at
    versions = len(closings(books.snapshot, books.month))
    text = render(
        "evidence.html",
        store=names[store_id] or store_id,
        store_id=store_id,
        month=first_day(books.month),
        closing=books.closing,
        closed_on=books.closing and local_time(books.closing.closed_at, zone).date(),
        reopened_on=reopened and local_time(reopened, zone).date(),
        replaced_by=books.closing and books.closing.version < versions and versions,
        simulated=books.simulated,
        zone=zone,
        currency=books.currency,
        totals=totals,
        days=days,
        top=axis_top(max(day.billable + day.removed for day in days)),
        findings=_findings(books, clicks, store_id, mask),
        adjustments=_adjustments(books, adjusted, store_id, mask),
        listed=_listed_clicks(books, clicks),
        billed=billed_section(books, store_id, clicks, mask),
        match=match and match_section(match, zone),
        money=partial(_money, books.currency),
        mask=mask,
        mask_address=mask_address,
    )
    return Document(text, f"the report for {names[store_id] or store_id}")


def _money(usual: str, amount: Any, currency: str | None = None) -> str:
    return money(amount, currency or usual)


def _days(books: Books, first: date, clicks: pa.Table) -> list[_Day]:
    counted = books.snapshot.rows(
        """
        SELECT wall::DATE, count(*) FILTER (status = 'billable'),
            count(*) FILTER (status <> 'billable')
        FROM own GROUP BY ALL
        """,
        own=clicks,
    )
    known = {row[0]: _Day(*row) for row in counted}
    days = (first + timedelta(days=number) for number in range(31))
    return [known.get(day, _Day(day, 0, 0)) for day in days if day.month == first.month]


def _findings(
    books: Books, clicks: pa.Table, store_id: str, mask: Callable[[str], str]
) -> list[dict[str, Any]]:
    """One for each decision, with figures from this store's clicks alone. The costliest first."""
    findings: list[dict[str, Any]] = books.snapshot.arrow(
        """
        WITH credited AS (
            FROM own WHERE status IN ('removed by standing rule', 'removed after analysis')
        ), figures AS (
            SELECT decision_id, count(*) AS clicks, sum(amount) AS amount,
                min(wall) AS first, max(wall) AS last, count(DISTINCT ip) AS addresses,
                list_sort(list(DISTINCT ip) FILTER (ip IS NOT NULL)) AS sources,
                list_sort(list(DISTINCT host) FILTER (host IS NOT NULL)) AS networks,
                list_sort(list(DISTINCT country) FILTER (country IS NOT NULL)) AS countries,
                count(*) FILTER (hour(wall) < 6) AS at_night
            FROM credited GROUP BY decision_id
        ), sentences AS (
            SELECT decision_id, unnest(string_split(evidence, chr(10))) AS sentence
            FROM decided_clicks SEMI JOIN credited USING (click_id, decision_id)
        ), flags AS (
            SELECT decision_id, list(sentence ORDER BY clicks DESC, sentence) AS flags
            FROM (SELECT *, count(*) AS clicks FROM sentences GROUP BY ALL) GROUP BY decision_id
        ), reach AS (
            SELECT decision_id, bool_and(store_id IS NOT DISTINCT FROM $store) AS only_here,
                count(DISTINCT case_id) <= 1 AS one_case
            FROM decided_clicks GROUP BY decision_id
        )
        SELECT figures.*, flags, only_here, one_case, method, kind, reason,
            evidence::VARCHAR AS evidence, local(decided_at) AS decided
        FROM figures JOIN decisions USING (decision_id) JOIN reach USING (decision_id)
        LEFT JOIN flags USING (decision_id)
        ORDER BY amount DESC, clicks DESC, decision_id
        """,
        own=clicks,
        store=store_id,
    ).to_pylist()
    for finding in findings:
        finding["sentences"] = list(dict.fromkeys(filter(None, map(mask, _sentences(finding)))))
        finding["sources"] = list(dict.fromkeys(map(mask_address, finding["sources"] or ())))
        finding["networks"] = [mask(network) for network in finding["networks"] or ()]
    return findings


def _sentences(finding: dict[str, Any]) -> list[str]:
    """The clicks' own flags, and the model's reasons unless they may describe another store."""
    explanation = json.loads(finding["evidence"] or "{}").get("explanation") or {"reasons": []}
    telling = (reason for reason in explanation["reasons"] if reason.get("telling", True))
    reasons = [reason["sentence"] for reason in telling if reason["log_odds"] > 0]
    if not finding["only_here"]:
        reasons = [
            text for text in reasons if finding["one_case"] and not _ABOUT_A_TARGET.search(text)
        ]
    return [*(finding["flags"] or [])[:2], *reasons][:_SENTENCES]


def _adjusted_clicks(books: Books, store_id: str) -> pa.Table:
    """The clicks of the store's adjustments, with the columns that the month's own clicks have."""
    lines = books.snapshot.arrow(
        f"""
        SELECT click_id, time, local(time) AS wall, carried.number, line.amount, decision_id,
            if(cause = 'confirmed as spam', 'removed after analysis', cause) AS status
        FROM ({books.adjustments}) AS carried
        JOIN adjusted_clicks AS line ON line.number = coalesce(reverses, carried.number)
        WHERE carried.store_id = $store
        """,
        store=store_id,
    )
    return books.snapshot.arrow(
        """
        SELECT lines.*, ip, host, country
        FROM lines LEFT JOIN (FROM clicks WHERE time BETWEEN $min AND $max) USING (click_id, time)
        ORDER BY lines.time, lines.click_id
        """,
        lines=lines,
        **pc.min_max(lines["time"]).as_py(),
    )


def _stores_of_corrected_months(books: Books) -> list[tuple[str, str | None]]:
    """An adjustment's reason may name a store that has no click in this month."""
    corrected = books.snapshot.rows(f"SELECT DISTINCT closing_id FROM ({books.adjustments})")
    query = """
        SELECT DISTINCT store_id, store_name FROM closed_clicks
        WHERE closing_id = $closing AND store_id IS NOT NULL
    """
    return [row for (each,) in corrected for row in books.snapshot.rows(query, closing=each)]


def _adjustments(
    books: Books, adjusted: pa.Table, store_id: str, mask: Callable[[str], str]
) -> list[dict[str, Any]]:
    """Each with its `findings` where it credits spam, and its share of the `listed` clicks."""
    query = f"FROM ({books.adjustments}) WHERE store_id = $store ORDER BY number"
    entries: list[dict[str, Any]] = books.snapshot.arrow(query, store=store_id).to_pylist()
    for entry in entries:
        own = adjusted.filter(pc.field("number") == entry["number"])
        entry["findings"] = _findings(books, own, store_id, mask)
        entry["listed"] = own.slice(0, max(_LISTED_CLICKS // len(entries), 10)).to_pylist()
    return entries


def _listed_clicks(books: Books, clicks: pa.Table) -> list[dict[str, Any]]:
    listed = books.snapshot.arrow(
        """
        FROM own WHERE status IN ('removed by standing rule', 'removed after analysis')
        ORDER BY time, click_id LIMIT $limit
        """,
        own=clicks,
        limit=_LISTED_CLICKS,
    )
    return list(listed.to_pylist())
