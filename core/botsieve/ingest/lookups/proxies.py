"""Which stored addresses are not a visitor's own, but a CDN's, a relay's or the site's."""

from contextlib import suppress
from ipaddress import ip_address

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.lookups.network_kinds import network_kinds, within
from botsieve.ingest.settings import ImportSettings
from botsieve.workspace import Period, Snapshot

PROXIES = {"cdn": "the CDN", "relay": "a privacy relay", "proxy": "the site's proxy"}
"""The kinds of address that stand for many visitors, as in "through the CDN"."""

# A private address is taken for a proxy if it has a share of all clicks from several visitors, or
# most of them. Other private addresses are single machines, or visitors whom the log renumbered.
_CROWD = {"share": 0.01, "visitors": 3, "most": 100}


def address_kinds(snapshot: Snapshot, period: Period, rows: pa.Table) -> pa.Table:
    """The `ip` and `kind` of those of the rows' addresses that have one. Reads `ip` and `asn`.

    A kind is a `network_kind`, or `proxy` for the site's own.
    """
    addresses = rows.select(["ip", "asn"]).group_by("ip").aggregate([("asn", "max")])
    kinds = snapshot.arrow(
        """
        SELECT ip, if(worked_out = 'proxy', 'proxy', coalesce(network_kind, worked_out)) AS kind
        FROM addresses LEFT JOIN stored USING (ip) WHERE kind IS NOT NULL
        """,
        addresses=addresses.append_column("worked_out", _worked_out(snapshot, addresses)),
        stored=snapshot.scan(
            "clicks",
            period,
            """
            SELECT ip, min(network_kind) AS network_kind FROM clicks
            WHERE time >= $start AND time < $end AND network_kind IS NOT NULL GROUP BY ip
            """,
        ),
    )
    if not pc.any(pc.equal(kinds["kind"], "private")).as_py():
        return kinds
    return snapshot.arrow(
        """
        WITH month AS NOT MATERIALIZED (FROM clicks WHERE time >= $start AND time < $end),
        crowded AS (
            SELECT ip FROM month SEMI JOIN (FROM kinds WHERE kind = 'private') USING (ip),
                (SELECT count(*) AS total FROM month)
            GROUP BY ip, total
            HAVING count(*) >= greatest($most, total / 2) OR (
                count(*) >= $share * total AND count(DISTINCT (user_id, user_agent)) >= $visitors
            )
        )
        SELECT ip, if(ip IN (FROM crowded), 'proxy', kind) AS kind FROM kinds
        """,
        kinds=kinds,
        **_CROWD,
        **period.bounds,
    )


def _worked_out(snapshot: Snapshot, addresses: pa.Table) -> pa.Array:
    """For today's trusted proxies, and for rows from before kinds were stored."""
    numbers = addresses["asn_max"]
    versions, starts = np.zeros(len(addresses), int), np.zeros(len(addresses), np.uint64)
    for row, text in enumerate(() if snapshot.simulated else addresses["ip"].to_pylist()):
        with suppress(ValueError):  # a host name or a hash
            address = ip_address(text)
            versions[row] = address.version
            starts[row] = int(address) >> 64 * (address.version == 6)
    known = pa.table({"asn": numbers, "use": pa.nulls(len(addresses), pa.string())})
    kinds = np.full(len(addresses), None, object)
    for version in (0, 4, 6):
        here = versions == version
        found = np.array(network_kinds(starts[here], version, known.filter(here)).to_pylist(), "O")
        # A log that names a private address's network has renumbered its visitors.
        found[(found == "private") & np.asarray(numbers.filter(here).is_valid())] = None
        for subnet in snapshot.settings(ImportSettings).trusted_proxies:
            found[within(starts[here], version, subnet) & (found != "cdn")] = "proxy"
        kinds[here] = found
    return pa.array(kinds, pa.string())
