"""Flagged clicks into cases: the things that one person can decide at once.

A case's id is its kind and its source, such as `subnet:192.0.2.0/24`. It depends on no decision,
and is the same from month to month, so links keep working and a source has a history. Where a case
gathers a category, each source in it keeps an id of its own, such as `crawler:Googlebot`.
"""

from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from botsieve.causes import model
from botsieve.causes.cause import ByAttack, ByCategory, BySource, OwnCases, Strength
from botsieve.causes.registry import CAUSES, causes_in, named
from botsieve.filters.addresses import Network, network_of
from botsieve.ingest.lookups.proxies import PROXIES, address_kinds
from botsieve.workspace import Period, Snapshot

_FEW = 3
"""Fewer clicks than this say nothing about a source."""
_MANY = 10
"""So many clicks are worth a decision of their own, whatever flagged them."""
_ROTATING = 4
"""So many flagged addresses in one subnet are taken for one actor."""

_ONE_ROW_A_CLICK = """
    WITH flags AS (
        FROM stored ANTI JOIN (FROM claims WHERE source_id IS NULL) USING (click_id, cause)
    ),
    twice AS (SELECT click_id FROM flags GROUP BY click_id HAVING count(*) > 1)
    -- Most clicks have one flag, and are spared the lists.
    SELECT * EXCLUDE (cause, finding_id, evidence), cause AS causes, evidence,
        if(cause IN $attacks, finding_id, NULL) AS finding_id
    FROM flags ANTI JOIN twice USING (click_id)
    UNION ALL
    SELECT click_id,
        any_value(COLUMNS(* EXCLUDE (click_id, cause, finding_id, evidence))),
        array_to_string(list_sort(list(DISTINCT cause)), ' '),
        nullif(array_to_string(list_sort(list(DISTINCT evidence)), chr(10)), ''),
        arg_min(finding_id, (cause, finding_id)) FILTER (cause IN $attacks)
    FROM flags SEMI JOIN twice USING (click_id) GROUP BY click_id
"""

# Each step names the case of some clicks, and leaves the others to the next.
_STEPS = """
    WITH proxies AS (SELECT ip, kind AS proxy FROM kinds WHERE kind IN $proxy_kinds),
    own_cases AS (
        SELECT click_id, arg_max(case_id, (precedence, case_id)) AS case_id,
            arg_max(source_id, (precedence, case_id)) AS source_id
        FROM claims GROUP BY click_id
    ),
    named AS (
        SELECT click_id, ip, user_id, asn, store_id, finding_id, strong, faint,
            -- A proxy's address is no source, so its clicks go by their user or their browser.
            if(proxy IS NULL, subnet, NULL) AS subnet,
            coalesce(
                case_id,
                if(proxy IS NULL, NULL, 'user:' || user_id),
                'browser:' || left(md5(coalesce(user_agent, '')), 12) || ':' || proxy
            ) AS case_id,
            concat_ws(':', stray_case, proxy) AS stray_case,
            hash(ip, user_agent, user_id) AS visitor,
            count(*) OVER (PARTITION BY ip) AS at_address
        FROM flagged JOIN mixes USING (causes)
        LEFT JOIN subnets USING (ip) LEFT JOIN proxies USING (ip)
        LEFT JOIN own_cases USING (click_id)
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
        SELECT ip, subnet FROM by_user WHERE case_id IS NULL AND NOT faint GROUP BY ip, subnet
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
        HAVING case_id NOT IN (SELECT case_id FROM own_cases)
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
        HAVING case_id NOT IN (SELECT case_id FROM own_cases)
            AND NOT starts_with(case_id, 'finding:')
            AND count(*) FILTER (strong) < $few
            AND count(*) FILTER (NOT faint) < $many
            AND max(by_visitor) < $many
    ),
    slight AS (FROM by_finding SEMI JOIN slight_sources USING (case_id)),
    busy_networks AS (
        SELECT asn, 'network:' || asn AS network_case FROM slight
        WHERE strong AND subnet IS NOT NULL GROUP BY asn HAVING count(DISTINCT ip) >= $many
    ),
    long_tail AS (
        SELECT click_id,
            coalesce(if(strong AND subnet IS NOT NULL, network_case, NULL), stray_case) AS tail_case
        FROM slight LEFT JOIN busy_networks USING (asn)
    ),
    grouped AS (
        SELECT click_id, coalesce(tail_case, case_id) AS case_id
        FROM by_finding LEFT JOIN long_tail USING (click_id)
    )
    SELECT flagged.*, grouped.case_id, coalesce(source_id, grouped.case_id) AS source_id
    FROM flagged JOIN grouped USING (click_id) LEFT JOIN own_cases USING (click_id)
"""


def with_cases(snapshot: Snapshot, period: Period, flags: pa.Table) -> pa.Table:
    """A month's `click_flags` as one row a click, with its `causes`, `case_id` and `source_id`.

    Reads `click_id`, which comes first, `cause`, `finding_id`, `evidence`, `ip`, `user_id`,
    `user_agent`, `asn` and `store_id`.
    """
    attacks = [name for name, cause in CAUSES.items() if isinstance(cause.cases, ByAttack)]
    claims = _claims(snapshot, flags)
    flagged = snapshot.arrow(_ONE_ROW_A_CLICK, stored=flags, claims=claims, attacks=attacks)
    addresses = flagged["ip"].unique()
    subnets = _subnets(addresses.to_pylist(), snapshot.site.placeholder_ranges)
    return snapshot.arrow(
        _STEPS,
        flagged=flagged,
        claims=claims.drop_null(),
        mixes=_mixes(snapshot, flagged["causes"].unique().to_pylist()),
        subnets=pa.table({"ip": addresses, "subnet": pa.array(subnets, pa.string())}),
        kinds=address_kinds(snapshot, period, flagged),
        proxy_kinds=list(PROXIES),
        few=_FEW,
        many=_MANY,
        rotating=_ROTATING,
    )


def _claims(snapshot: Snapshot, flags: pa.Table) -> pa.Table:
    """The case and source that each cause with cases of its own would give each of its clicks."""
    claims = []
    for name, cause in causes_in(snapshot).items():
        if isinstance(cases := cause.cases, OwnCases):
            own = flags.filter(pc.field("cause") == name)
            if isinstance(cases, ByCategory):
                own = cases.sort(snapshot, own)
                case_ids = _ids(f"{cases.kind}:category", own["category"])
                source_ids = _ids(cases.kind, own["source"])
            else:
                case_ids = source_ids = _ids(cases.kind, own["finding_id"])
            columns = {
                "click_id": own["click_id"],
                "cause": pa.repeat(name, len(own)),
                "case_id": case_ids,
                "source_id": source_ids,
                "precedence": pa.repeat(cases.precedence, len(own)),
            }
            claims.append(pa.table(columns))
    return pa.concat_tables(claims)


def _ids(kind: str, sources: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(kind, sources, ":")


def _mixes(snapshot: Snapshot, mixes: list[str]) -> pa.Table:
    """What each mix of causes says of a click: as much as the strongest of them."""
    rows = []
    for mix in mixes:
        causes = named(snapshot, mix.split())
        lead = max(causes, key=lambda cause: cause.strength, default=model.CAUSE)
        gathers = lead if isinstance(lead.cases, BySource) and lead.cases.strays else model.CAUSE
        rows.append(
            {
                "causes": mix,
                "strong": lead.strength is Strength.STRONG,
                "faint": lead.strength is Strength.FAINT,
                "stray_case": f"scattered:{gathers.name}",
            }
        )
    text, truth = pa.string(), pa.bool_()
    columns = {"causes": text, "strong": truth, "faint": truth, "stray_case": text}
    return pa.Table.from_pylist(rows, pa.schema(columns))


def _subnets(addresses: Iterable[str], placeholders: Sequence[Network]) -> list[str | None]:
    """Each address's /24 or /48. Host names and placeholder addresses have none."""
    return [
        str(address.supernet(new_prefix=24 if address.version == 4 else 48))
        if address and not any(address.network_address in each for each in placeholders)
        else None
        for address in map(network_of, addresses)
    ]
