"""Flagged clicks into cases: the things that one person can decide at once.

A case's id is its kind and its source, such as `subnet:192.0.2.0/24`. It depends on no decision,
and is the same from month to month, so links keep working and a source has a history.
"""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from botsieve.ingest.lookups.crawlers import declared_crawlers
from botsieve.review.lists import Network, network_of
from botsieve.workspace import Snapshot

_FEW = 3
"""Fewer clicks than this say nothing about a source."""
_MANY = 10
"""So many clicks are worth a decision of their own, whatever flagged them."""
_ROTATING = 4
"""So many flagged addresses in one subnet are taken for one actor."""

# Each step names the case of some clicks, and leaves the others to the next.
_STEPS = """
    WITH named AS (
        SELECT click_id, ip, user_id, asn, store_id, causes, finding_id, subnet,
            hash(ip, user_agent, user_id) AS visitor,
            -- People set the other two rules off as well: on a VPN, or with a double click.
            NOT regexp_full_match(causes, '(data_centre|repeat_click| )+') AS strong,
            causes = 'repeat_click' AS only_repeat,
            coalesce(
                'listed:' || denied,
                if(causes LIKE '%declared_crawler%', 'crawler:' || coalesce(crawler, ip), NULL)
            ) AS case_id,
            count(*) OVER (PARTITION BY ip) AS at_address
        FROM flagged LEFT JOIN subnets USING (ip) LEFT JOIN crawlers USING (user_agent)
    ),
    -- A user on several addresses, unless the name is one of many that a bot there takes on.
    roaming_users AS (
        SELECT user_id, 'user:' || user_id AS user_case
        FROM (SELECT user_id, ip, at_address, count(*) AS own FROM named GROUP BY ALL)
        GROUP BY user_id
        HAVING count(*) > 1 AND sum(own) >= $few AND sum(own * own / at_address) > sum(own) / 2
    ),
    by_user AS (
        SELECT named.* REPLACE (coalesce(case_id, user_case) AS case_id)
        FROM named LEFT JOIN roaming_users USING (user_id)
    ),
    -- Addresses of one subnet that take turns. One far busier than the others is not of them.
    peers AS (
        SELECT ip, subnet FROM by_user WHERE case_id IS NULL AND NOT only_repeat GROUP BY ip, subnet
        QUALIFY count(*) < $many * median(count(*)) OVER (PARTITION BY subnet)
    ),
    rotating AS (
        SELECT ip, 'subnet:' || subnet AS subnet_case FROM peers
        QUALIFY count(*) OVER (PARTITION BY subnet) >= $rotating
    ),
    -- Where one browser stands out on a shared address, its neighbours are a case apart.
    standing_out AS (
        SELECT visitor, 'visitor:' || ip AS visitor_case FROM by_user
        WHERE case_id IS NULL GROUP BY ip, visitor
        WINDOW busiest AS (PARTITION BY ip ORDER BY count(*) DESC)
        QUALIFY row_number() OVER busiest = 1 AND count(*) >= $many
            AND count(*) >= 4 * lead(count(*)) OVER busiest
    ),
    by_source AS (
        SELECT by_user.* REPLACE (
            coalesce(case_id, subnet_case, visitor_case, 'address:' || ip) AS case_id
        )
        FROM by_user LEFT JOIN rotating USING (ip) LEFT JOIN standing_out USING (visitor)
    ),
    -- What else flagged an attacker's clicks on the same store belongs to the same attack.
    widened AS (
        SELECT * REPLACE (
            coalesce(
                finding_id, if(strong, min(finding_id) OVER (PARTITION BY case_id, store_id), NULL)
            ) AS finding_id
        )
        FROM by_source
    ),
    members AS (
        SELECT case_id, finding_id, count(*) AS own,
            own / sum(count(*)) OVER (PARTITION BY finding_id) AS share,
            sum(count(*) FILTER (strong AND finding_id IS NULL))
                OVER (PARTITION BY case_id) AS elsewhere
        FROM widened GROUP BY case_id, finding_id
    ),
    -- A finding's clicks stay together, but for a source that is most of it or more than it.
    absorbed AS (
        SELECT case_id FROM members WHERE finding_id IS NOT NULL GROUP BY case_id
        HAVING NOT regexp_matches(case_id, '^(listed|crawler):')
            AND max(elsewhere) < greatest($many, sum(own) / 4)
            AND NOT bool_or(own >= $many AND share >= 0.5)
    ),
    by_finding AS (
        SELECT * REPLACE (
            if(
                finding_id IS NOT NULL AND case_id IN (FROM absorbed),
                'finding:' || finding_id,
                case_id
            ) AS case_id
        ),
            count(*) OVER (PARTITION BY visitor) AS by_visitor
        FROM widened
    ),
    -- Sources too slight to judge one by one: by network where it has many, else by cause.
    slight_sources AS (
        SELECT case_id FROM by_finding GROUP BY case_id
        HAVING NOT regexp_matches(case_id, '^(listed|crawler|finding):')
            AND count(*) FILTER (strong) < $few
            AND count(*) FILTER (NOT only_repeat) < $many
            AND max(by_visitor) < $many
    ),
    slight AS (FROM by_finding SEMI JOIN slight_sources USING (case_id)),
    busy_networks AS (
        SELECT asn, 'network:' || asn AS network_case FROM slight
        WHERE strong AND subnet IS NOT NULL GROUP BY asn HAVING count(DISTINCT ip) >= $many
    ),
    long_tail AS (
        SELECT click_id, coalesce(
            if(strong AND subnet IS NOT NULL, network_case, NULL),
            'scattered:' || if(strong, 'model', split_part(causes, ' ', 1))
        ) AS tail_case
        FROM slight LEFT JOIN busy_networks USING (asn)
    ),
    grouped AS (
        SELECT click_id, coalesce(tail_case, case_id) AS case_id
        FROM by_finding LEFT JOIN long_tail USING (click_id)
    )
    SELECT flagged.* EXCLUDE (denied), case_id FROM flagged JOIN grouped USING (click_id)
"""


def with_cases(snapshot: Snapshot, flagged: pa.Table) -> pa.Table:
    """Add `case_id` to one row for each flagged click.

    Reads `ip`, `user_id`, `user_agent`, `asn`, `store_id`, `causes`, `finding_id` and `denied`,
    the deny list's entry in words.
    """
    addresses = flagged["ip"].unique()
    subnets = _subnets(addresses.to_pylist(), snapshot.site.placeholder_ranges)
    agents = snapshot.arrow(
        "SELECT DISTINCT user_agent FROM flagged WHERE causes LIKE '%declared_crawler%'",
        flagged=flagged,
    )
    return snapshot.arrow(
        _STEPS,
        flagged=flagged,
        subnets=pa.table({"ip": addresses, "subnet": pa.array(subnets, pa.string())}),
        crawlers=declared_crawlers(agents["user_agent"].drop_null().combine_chunks()),
        few=_FEW,
        many=_MANY,
        rotating=_ROTATING,
    )


def _subnets(addresses: Iterable[str], placeholders: Sequence[Network]) -> list[str | None]:
    """Each address's /24 or /48. Host names and placeholder addresses have none."""
    return [
        str(address.supernet(new_prefix=24 if address.version == 4 else 48))
        if address and not any(address.network_address in each for each in placeholders)
        else None
        for address in map(network_of, addresses)
    ]
