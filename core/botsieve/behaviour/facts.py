"""What each visitor did in a stretch of a log: counts, with no opinion in them."""

from typing import Any, Protocol

import pandas as pd
import pyarrow as pa

from botsieve.behaviour.browsers import browser_of
from botsieve.ingest.fields.urls import ASSET_TYPES

VISITOR = "hash(ip, user_agent)"
"""SQL for one browser at one address."""

LINE_COLUMNS = """
    time, ip, url, request_type, method, status, protocol, referrer, user_agent, crawler, asn,
    range, country, hosting, network_kind, import_id
"""

# What no link leads to: secrets, other systems' back doors, and ways out of the web root.
_PROBES = (
    r"(?i)/\.(env|git|aws|ssh|svn|ds_store)|\.\./|/etc/passwd|phpmyadmin|/cgi-bin/|/phpinfo"
    r"|wp-config|/vendor/phpunit|/actuator|/boaform|\.(sql|bak)$|union(\+|%20)select|[?&]author=\d"
)
_SIGN_INS = r"(?i)/(wp-login|xmlrpc)\.php|/administrator/|/wp-admin/?$"
_FOR_MACHINES = r"(?i)/(feed|rss|atom)(/|$|\.)|\.(rss|atom|xml)$|[?&]\w+=(rss|atom)\w*"

_FACTS = """
    WITH lines AS MATERIALIZED (
        SELECT {visitor} AS visitor, ip, time, user_agent, crawler, asn, range,
            country, hosting, network_kind, method, status, protocol,
            coalesce(import_id, 0) AS import_id,
            regexp_replace(url, '^[a-zA-Z]+://[^/]*', '') AS url,
            lower(regexp_extract(referrer, '^[a-zA-Z-]+://(?:www\\.)?([^/:]+)', 1)) AS from_host,
            regexp_replace(referrer, '^[a-zA-Z-]+://[^/]*', '') AS from_url,
            coalesce(list_contains($assets, request_type), false) AS is_asset,
            coalesce(url LIKE '%/robots.txt', false) AS is_robots,
            NOT is_asset AND NOT is_robots AND request_type IS DISTINCT FROM 'background' AS is_page
        FROM ({lines}) WHERE request_type IS DISTINCT FROM 'prefetch' AND ip IS NOT NULL
    ),
    -- A host is the site's own if the pages that it refers from are pages of this log.
    own_hosts AS (
        SELECT from_host FROM lines WHERE from_host <> '' GROUP BY from_host
        HAVING count(DISTINCT from_url) FILTER (
            length(from_url) > 1 AND from_url IN (SELECT url FROM lines WHERE is_page)
        ) >= 2 OR count(*) FILTER (is_asset) >= 5 + (SELECT count(*) / 5 FROM lines WHERE is_asset)
    ),
    marked AS (
        SELECT *, coalesce(from_host IN (FROM own_hosts), false) AS from_own,
            -- Anyone can name the site as referrer. A link leads from a page that was fetched.
            is_page AND from_url <> url AND from_host IN (FROM own_hosts)
                AND hash(ip, from_url) IN (SELECT hash(ip, url) FROM lines) AS is_link,
            is_page AND coalesce(status < 300 OR status = 304, true) AS is_served,
            is_asset AND url NOT LIKE '%.ico%' AND url NOT LIKE '%apple-touch-icon%' AS is_part
        FROM lines
    ),
    -- A log that lacks a kind of evidence holds it against nobody.
    logs AS (
        SELECT import_id, bool_or(user_agent IS NOT NULL) AS log_has_agents,
            count(from_host) >= 0.01 * count(*) AS log_has_referrers,
            count(DISTINCT visitor) FILTER (is_link) >= 0.02 * count(DISTINCT visitor)
                AS log_has_links,
            count(DISTINCT visitor) FILTER (is_part) >= 0.02 * count(DISTINCT visitor)
                AS log_has_assets
        FROM marked GROUP BY import_id
    ),
    steps AS (
        SELECT visitor, epoch(time - lag(time) OVER own) AS gap_s,
            try_cast(regexp_extract(url, '[/=](\\d{{2,12}})(?:[/&?.]|$)', 1) AS BIGINT) AS id,
            id - lag(id) OVER own AS stride
        FROM marked WHERE is_page WINDOW own AS (PARTITION BY visitor ORDER BY time, url)
    ),
    rhythms AS (
        SELECT visitor, count(*) FILTER (gap_s >= 2) AS pauses,
            median(gap_s) FILTER (gap_s >= 2) AS usual_pause_s,
            mad(gap_s) FILTER (gap_s >= 2) AS pause_spread_s,
            count(*) FILTER (abs(stride) BETWEEN 1 AND 2) AS ids_in_order
        FROM steps GROUP BY visitor
    ),
    visitors AS (
        SELECT visitor, any_value(ip) AS ip, any_value(user_agent) AS user_agent,
            any_value(crawler) IS NOT NULL AS declared,
            min(asn) AS asn, min(range) AS range, min(country) AS country,
            coalesce(bool_or(hosting), false) AS hosting, min(network_kind) AS network_kind,
            min(time) AS first_time, count(*) AS requests,
            count(*) FILTER (is_page) AS pages,
            count(*) FILTER (is_served AND method IS DISTINCT FROM 'HEAD') AS served,
            count(DISTINCT url) FILTER (is_page) AS different_pages,
            arg_min(url, (time, url)) FILTER (is_page) AS landing,
            count(*) FILTER (is_part) AS assets,
            count(*) FILTER (is_asset AND (from_host IS NOT NULL OR NOT log_has_referrers))
                AS shown_assets,
            -- An iPhone fetches these, and nothing else, for a page that its owner shares or keeps.
            count(*) FILTER (url LIKE '/apple-touch-icon%' AND user_agent LIKE '%CFNetwork%')
                AS phone_icons,
            count(*) FILTER (is_page AND from_host IS NOT NULL) AS referred,
            count(*) FILTER (is_link) AS links,
            count(*) FILTER (is_page AND from_host IS NOT NULL AND NOT from_own) AS arrivals,
            -- Crawlers read it first. A browser's add-on may read it once the page has come.
            if(
                shown_assets >= 3 * pages
                    AND min(time) FILTER (is_robots) >= min(time) FILTER (is_page),
                0, count(*) FILTER (is_robots)
            ) AS robots,
            count(*) FILTER (regexp_matches(url, $probes)) AS probes,
            count(*) FILTER (is_page AND regexp_matches(url, $sign_ins)) AS sign_ins,
            count(*) FILTER (is_page AND regexp_matches(url, $for_machines)) AS feeds,
            count(*) FILTER (is_page AND status BETWEEN 400 AND 498) AS errors,
            count(*) FILTER (method = 'HEAD') AS heads,
            count(*) FILTER (protocol = 'HTTP/1.0') AS old_protocol,
            count(DISTINCT time::DATE) AS days,
            count(DISTINCT hour(time)) AS clock_hours,
            bool_or(COLUMNS('log_has_.*'))
        FROM marked JOIN logs USING (import_id) GROUP BY visitor
    ),
    addresses AS (
        SELECT ip, count(*) FILTER (pages > 0) AS agents_at_address,
            sum(shown_assets + phone_icons)::BIGINT AS assets_at_address,
            sum(phone_icons) > 0 AS is_phone, sum(links)::BIGINT AS links_at_address,
            sum(robots)::BIGINT AS robots_at_address,
            -- The site's own proxy or CDN stands in front of everyone, and names nobody.
            coalesce(
                min(network_kind) = 'cdn' OR min(network_kind) = 'private' AND count(*) >= 8, false
            ) AS is_front
        FROM visitors GROUP BY ip
    )
    SELECT * REPLACE (log_has_assets AND network_kind IS DISTINCT FROM 'cdn' AS log_has_assets)
    FROM visitors JOIN rhythms USING (visitor) JOIN addresses USING (ip) ORDER BY visitor
"""


class Tables(Protocol):
    def arrow(self, sql: str, /, **arguments: Any) -> pa.Table: ...


def visitor_facts(tables: Tables, lines: str, **arguments: Any) -> pd.DataFrame:
    """A row for each `VISITOR` who asked for a page. `lines` is a query for `LINE_COLUMNS`."""
    facts = tables.arrow(
        _FACTS.format(visitor=VISITOR, lines=lines),
        assets=list(ASSET_TYPES),
        probes=_PROBES,
        sign_ins=_SIGN_INS,
        for_machines=_FOR_MACHINES,
        **arguments,
    ).to_pandas()
    codes, agents = pd.factorize(facts["user_agent"].fillna(""))
    browsers = pd.DataFrame([vars(browser_of(agent)) for agent in agents]).take(codes)
    time = facts["first_time"].dt
    return facts.assign(
        address=pd.factorize(facts["ip"])[0],
        browser=browsers["name"].to_numpy(),
        is_tool=browsers["is_tool"].to_numpy(),
        is_impossible=browsers["is_impossible"].to_numpy(),
        age_years=time.year + time.day_of_year / 365 - browsers["released"].to_numpy(),
    ).set_index("visitor")
