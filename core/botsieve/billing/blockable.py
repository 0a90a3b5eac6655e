"""The addresses behind a month's confirmed spam that may be blocked. Closing freezes them."""

import pyarrow as pa

from botsieve.billing.ledger import Books
from botsieve.billing.standings import within
from botsieve.filters.addresses import network_of
from botsieve.review.lists import allow_list
from botsieve.workspace.billing_settings import BillingSettings

_CONFIRMED = "decision_id IN (SELECT decision_id FROM decisions WHERE verdict = 'spam')"


def confirmed_addresses(books: Books) -> pa.ChunkedArray:
    query = f"SELECT DISTINCT ip FROM ({books.statuses}) WHERE {_CONFIRMED}"
    return books.snapshot.arrow(query)["ip"]


def blockable(books: Books) -> pa.Table:
    """Each address with confirmed spam that may be blocked, in the columns of `closed_blocks`.

    An address is shared if many visitors made billable, unflagged clicks from it. Where the log
    tells no visitors apart, each day with such clicks counts as one. The block lists then
    take out what is `never_blocked`, so that this holds for months that were closed long ago.
    """
    snapshot = books.snapshot
    if frozen := books.frozen("closed_blocks"):
        return snapshot.arrow(f"SELECT ip, time, clicks, amount FROM ({frozen})")
    spammers = snapshot.arrow(
        f"""
        WITH standings AS (
            FROM ({books.standings})
            WHERE ip IN (SELECT ip FROM decided_clicks WHERE {within(snapshot, books.month)})
        ), shared AS (
            SELECT ip FROM standings ANTI JOIN click_flags USING (click_id)
            WHERE status = 'billable' GROUP BY ip, month_of(time)
            HAVING count(DISTINCT coalesce(user_id, user_agent, time::DATE::VARCHAR)) >= $visitors
        )
        SELECT ip, max(time) AS time, count(*) AS clicks, sum(amount) AS amount,
            max(asn) AS asn, list(DISTINCT user_id) FILTER (user_id IS NOT NULL) AS users
        FROM standings ANTI JOIN shared USING (ip)
        WHERE {_CONFIRMED}
        GROUP BY ip ORDER BY ip
        """,
        visitors=snapshot.settings(BillingSettings).shared_address_visitors,
    )
    allowed, placeholders = allow_list(snapshot), snapshot.site.placeholder_ranges

    def may_block(ip: str, asn: int | None, users: list[str] | None) -> bool:
        network = network_of(ip)
        return not (
            network is None
            or any(network.network_address in placeholder for placeholder in placeholders)
            or allowed.covers(ip=ip, asn=asn)
            or any(allowed.covers(user_id=user) for user in users or ())
        )

    kept = [may_block(**row) for row in spammers.select(["ip", "asn", "users"]).to_pylist()]
    return spammers.filter(pa.array(kept, pa.bool_())).drop_columns(["asn", "users"])
