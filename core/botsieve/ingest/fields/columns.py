"""The fields that an import reads, and the column names by which each is recognised."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from botsieve.errors import BotsieveError

_UTC = re.compile(r"(?:utc|gmt)(?![a-z]| ?[+-]\d)|^utc(?=time|date)")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """A name with no case, punctuation or unit: "Price per click (SEK)" is priceperclick."""
    return re.sub(r"[\W_]+", "", re.sub(r"\s[(\[].*[)\]]$", "", name.strip().lower()))


def says_utc(column: str) -> bool:
    return bool(_UTC.search(column.lower()))


@dataclass(frozen=True)
class Fields:
    """What a kind of table can hold."""

    aliases: Mapping[str, str]
    """For each field, the column names that stand for it, best first, with spaces between.

    The field's own name is the best, unless it is listed.
    """
    required: Sequence[Sequence[str]] = ()
    """Groups of fields. A file needs one of each group."""

    def recognises(self, column: str) -> bool:
        return not self._all_keys.isdisjoint(_keys(column))

    def match(self, columns: Sequence[str], mapping: Mapping[str, str]) -> dict[str, str]:
        """The column of each field that has one. The user's mapping goes first."""
        if unknown := [field for field in mapping if field not in self.aliases]:
            raise BotsieveError(
                f"There is no field {unknown[0]}. A mapping reads FIELD=COLUMN, and the fields "
                f"are: {', '.join(self.aliases)}."
            )
        by_key = {key: column for column in reversed(columns) for key in _keys(column)}
        matched = {}
        for field, wanted in mapping.items():
            if column := wanted if wanted in columns else by_key.get(name_key(wanted)):
                matched[field] = column
        for field, keys in self._keys_by_field.items():
            free = [by_key[k] for k in keys if k in by_key and by_key[k] not in matched.values()]
            if free and field not in mapping:
                # Of a local time and a UTC time, only the second is never ambiguous.
                matched[field] = next(filter(says_utc, free), free[0])
        # In a web server's log, "host" is the site itself and not the visitor's network.
        is_log = matched.keys() & {"url", "request"} and "asn" not in matched
        if is_log and "host" not in mapping and name_key(matched.get("host", "")) == "host":
            del matched["host"]
        return matched

    def missing(self, matched: Mapping[str, str]) -> list[Sequence[str]]:
        return [group for group in self.required if not matched.keys() & set(group)]

    @cached_property
    def _keys_by_field(self) -> dict[str, list[str]]:
        return {
            field: [
                name_key(name) for name in [field] * (field not in names.split()) + names.split()
            ]
            for field, names in self.aliases.items()
        }

    @cached_property
    def _all_keys(self) -> set[str]:
        return {key for keys in self._keys_by_field.values() for key in keys}


def _keys(column: str) -> set[str]:
    return {name_key(column), name_key(_UTC.sub("", column.lower()))} - {""}


_VISITOR = {
    "time": "StartUTC tidpunkt timestamp datetime click_time clicked_at event_time request_date "
    "ts time_iso8601 time_local local_time msec created_at tid",
    "date": "datum day",
    "ip": "from_ip_int ip_address ip_addr ip_int client_ip remote_addr remote_ip source_ip src_ip "
    "visitor_ip from_ip ip_adress request.client_ip request.remote_ip ClientHost ClientAddr "
    "request.remote_addr address",
    "user_id": "user uid visitor_id remote_user ClientUsername username",
    "forwarded_for": "x_forwarded_for http_x_forwarded_for xff request.headers.X-Forwarded-For "
    "request_X-Forwarded-For",
    "url": "request_uri request_url uri path RequestPath request.uri page_url",
    "query_string": "args",
    "request": "request_line",
    "user_agent": "http_user_agent ua agent request.headers.User-Agent request_User-Agent",
    "label": "spam_removed_id is_spam spam is_bot is_fraud is_crawler",
    "asn": "as_number",
    "host": "as_name as_org isp",
    "range": "ip_range cidr",
    "country": "country_code land",
    "hosting": "is_hosting",
    "simulated": "",
}

CLICK_FIELDS = Fields(
    {
        "click_id": "",
        **_VISITOR,
        "store_id": "ftgid shop_id merchant_id advertiser_id",
        "store_name": "store shop shop_name merchant merchant_name advertiser butik",
        "product_id": "item_id sku",
        "product_name": "product produkt",
        "offer_id": "pris_id price_id offer",
        "category_id": "",
        "category_name": "category kategori",
        "top_category_id": "parent_category_id",
        "top_category_name": "top_category parent_category parent_category_name",
        # Beside a price per click, a plain price is the product's.
        "price": "price_per_click cpc cost_per_click click_price click_cost klickpris price cost",
    },
    required=[("time", "date"), ("ip",)],
)

REQUEST_FIELDS = Fields(
    {
        "request_id": "",
        **_VISITOR,
        "method": "request_method http_method verb",
        "status": "status_code http_status response_code DownstreamStatus",
        "request_type": "",
        "action": "",
        "topic": "poi_category place_category venue_category category",
        "lat": "latitude user_lat user_latitude",
        "lon": "lng long longitude user_lon user_lng user_longitude",
        "geohash": "user_geohash",
        "place_lat": "place_latitude poi_lat poi_latitude",
        "place_lon": "place_lng place_longitude poi_lon poi_lng poi_longitude",
        "place_geohash": "poi_geohash",
        "place_id": "poi_id venue_id location_id",
        "referrer": "referer http_referer http_referrer request.headers.Referer request_Referer",
    },
    required=[
        ("time", "date"),
        ("user_id", "ip"),
        ("url", "request", "lat", "geohash", "place_lat", "place_geohash", "action"),
    ],
)

FIELDS = {"clicks": CLICK_FIELDS, "requests": REQUEST_FIELDS}
