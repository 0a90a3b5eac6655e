"""Check the big crawlers against their operators' networks, offline."""

import re
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.lookups.networks import Networks
from botsieve.ingest.lookups.proxies import address_kinds
from botsieve.workspace import Period, Snapshot


@dataclass(frozen=True)
class Operator:
    name: str
    crawlers: str
    """A pattern for their names."""
    own: tuple[int, ...] = ()
    """The AS numbers that only it uses."""
    shared: tuple[int, ...] = ()
    """Those of clouds that it crawls from. The bundled data lacks some of its ranges there."""
    countries: tuple[str, ...] = ()
    """Where it crawls from the carriers' networks."""
    searches: bool = True


_AZURE, _AMAZON = (8075, 8068, 8069, 58593), (14618, 16509)
OPERATORS = (
    Operator(
        "Google",
        "Googlebot.*|GoogleOther.*|Google-InspectionTool|(AdsBot|Mediapartners|Storebot)-Google.*",
        own=(15169,),
        shared=(396982, 19527, 36040, 36384, 36385, 36492, 43515, 139070, 139190),
    ),
    Operator("Bing", "bingbot|msnbot.*|BingPreview|Adidxbot", shared=(*_AZURE, 3598)),
    Operator("Apple", "Applebot.*", own=(714, 6185)),
    Operator(
        "Yandex",
        r"yandex\.com/bots|YandexRenderResourcesBot",
        own=(13238, 208398, 208722),
        shared=(200350,),
    ),
    Operator("Baidu", "Baiduspider.*", own=(38627,), shared=(38365, 55967), countries=("CN", "HK")),
    Operator("DuckDuckGo", "DuckDuckBot.*|DuckAssistBot", shared=(*_AZURE, *_AMAZON)),
    Operator("Seznam", "SeznamBot", own=(43037,)),
    # Not facebookexternalhit: people's phones send that name to preview a link in a chat.
    Operator("Meta", "meta-(external.*|webindexer)|FacebookBot", (32934, 63293), searches=False),
    Operator("OpenAI", "GPTBot|OAI-SearchBot|ChatGPT-User", (401518,), _AZURE, searches=False),
)

_EXAMPLES = ("192.0.2.", "198.51.100.", "203.0.113.", "2001:db8:")
"""The ranges for documentation, which stand for somebody else's public addresses."""
_PRIVATE_NUMBERS = (range(64_512, 65_536), range(4_200_000_000, 2**32))
_BROWSERS_OF_A_CROWD = 20


def checked_claims(snapshot: Snapshot, period: Period) -> pa.Table:
    """Each `ip` that names a big `crawler`, with the `operator` and whether it is `genuine`.

    That is null where the address cannot tell: behind a proxy, on an unknown network, or in a
    cloud that the operator shares with others.
    """
    claims = snapshot.scan(
        "clicks",
        period,
        """
        SELECT crawler, ip, max(asn) AS asn, max(host) AS host, max(country) AS country FROM clicks
        WHERE time >= $start AND time < $end AND regexp_full_match(crawler, $names) GROUP BY ALL
        """,
        names="|".join(operator.crawlers for operator in OPERATORS),
    )
    rows = []
    if len(claims):
        kinds, front = with_crawler_ranges(snapshot, period, claims), _front(snapshot, period)
        for claim in claims.to_pylist():
            operator = next(o for o in OPERATORS if re.fullmatch(o.crawlers, claim["crawler"]))
            genuine = _is_genuine(operator, claim, kinds.get(claim["ip"]))
            if genuine is False and claim["asn"] in front:
                genuine = None
            rows.append(claim | {"operator": operator.name, "genuine": genuine})
    texts = dict.fromkeys(["crawler", "ip", "host", "operator"], pa.string())
    return pa.Table.from_pylist(rows, pa.schema(texts | {"genuine": pa.bool_()}))


def with_crawler_ranges(snapshot: Snapshot, period: Period, rows: pa.Table) -> dict[str, str]:
    """`address_kinds` by address, with today's crawler ranges in place of the import's."""
    kinds = {row["ip"]: row["kind"] for row in address_kinds(snapshot, period, rows).to_pylist()}
    if snapshot.simulated:
        return kinds
    addresses = rows["ip"].unique()
    published = pc.equal(Networks().look_up(addresses)["network_kind"], "crawler")
    return dict.fromkeys(addresses.filter(published).to_pylist(), "crawler") | kinds


def _is_genuine(operator: Operator, claim: dict[str, Any], kind: str | None) -> bool | None:
    number = claim["asn"]
    if number in operator.own or (kind == "crawler" and number in operator.shared):
        return True
    if number is None:
        is_known = claim["host"] is not None or claim["ip"].startswith(_EXAMPLES)
    else:
        is_known = not any(number in private for private in _PRIVATE_NUMBERS)
    may_be_theirs = (
        number in operator.shared
        or claim["country"] in operator.countries
        or operator.name.lower() in (claim["host"] or "").lower()
    )
    return False if is_known and kind is None and not may_be_theirs else None


def _front(snapshot: Snapshot, period: Period) -> list[int]:
    """The network, if any, that carries most of the site's visitors: a CDN that is not listed."""
    found = snapshot.scan(
        "clicks",
        period,
        """
        SELECT asn FROM clicks WHERE time >= $start AND time < $end GROUP BY asn
        QUALIFY count(*) > sum(count(*)) OVER () / 2 AND asn IS NOT NULL
            AND approx_count_distinct(user_agent) >= $browsers
        """,
        browsers=_BROWSERS_OF_A_CROWD,
    )
    return list(found["asn"].to_pylist())
