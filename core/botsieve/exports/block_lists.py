"""The addresses behind confirmed spam, as lists for a firewall, nginx or Google Ads."""

import ipaddress
from bisect import bisect_right
from decimal import Decimal

import pyarrow as pa

from botsieve.billing.ledger import Books, within
from botsieve.exports.tables import Document
from botsieve.review.lists import Network, allow_list, network_of, require_addresses
from botsieve.review.prices import BillingSettings

GOOGLE_ADS_ENTRIES = 500


def cidr(books: Books) -> Document:
    return _listed([str(network) for network in _networks(books)])


def nginx(books: Books) -> Document:
    return _listed(
        [f"deny {network};" for network in _networks(books)], heading=f"# {books.about}\n"
    )


def google_ads(books: Books) -> Document:
    networks = _networks(books)
    kept = [
        str(network.network_address if network.num_addresses == 1 else network)
        for network in networks[:GOOGLE_ADS_ENTRIES]
    ]
    left = len(networks) - len(kept)
    remark = f"Google Ads takes {GOOGLE_ADS_ENTRIES}, so {left:,} cheaper ones are left out."
    return _listed(kept, remark=remark * bool(left))


def blockable(books: Books) -> pa.Table:
    """Each address with confirmed spam that may be blocked, in the columns of `closed_blocks`.

    An address is shared if many visitors made billable, unflagged clicks from it. Where the log
    tells no visitors apart, each day with such clicks counts as one.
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
        WHERE decision_id IN (SELECT decision_id FROM decisions WHERE verdict = 'spam')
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


def _networks(books: Books) -> list[Network]:
    """The costliest first. Neighbours are merged only into ranges that hold no other address."""
    require_addresses(books.snapshot, "No block list can be made")
    rows = [(ipaddress.ip_network(row["ip"]), row) for row in blockable(books).to_pylist()]
    costs: dict[Network, tuple[Decimal, int]] = {}
    for version in (4, 6):
        singles = [(single, row) for single, row in rows if single.version == version]
        merged = sorted(ipaddress.collapse_addresses(single for single, _ in singles))  # type: ignore[type-var]
        starts = [int(network.network_address) for network in merged]
        for single, row in singles:
            network = merged[bisect_right(starts, int(single.network_address)) - 1]
            amount, clicks = costs.get(network, (Decimal(), 0))
            costs[network] = amount + (row["amount"] or 0), clicks + row["clicks"]
    return sorted(costs, key=lambda network: (-costs[network][0], -costs[network][1], str(network)))


def _listed(entries: list[str], heading: str = "", remark: str = "") -> Document:
    text = heading + "".join(f"{entry}\n" for entry in entries)
    return Document(text, f"{len(entries):,} {'entry' if len(entries) == 1 else 'entries'}", remark)
