"""Every column of clicks, requests and orders. docs/architecture.md says how to add one."""

from dataclasses import replace

from botsieve.columns import values
from botsieve.columns.definition import EventTable, Holds, InputField, StoredColumn


def _text(name: str, holds: Holds, aliases: str = "", *, compared: bool = False) -> StoredColumn:
    return StoredColumn(name, "VARCHAR", holds, aliases=aliases, compared=compared)


def _degrees(name: str, aliases: str, *, loss: str = "", compared: bool = False) -> StoredColumn:
    return StoredColumn(
        name, "DOUBLE", Holds.DETAIL, aliases=aliases, repeats=False, loss=loss, compared=compared
    )


CLICK_ID = StoredColumn("click_id", "VARCHAR", Holds.NOTHING_PERSONAL, repeats=False)
TIME = StoredColumn(
    "time",
    "TIMESTAMP",
    Holds.NOTHING_PERSONAL,
    aliases="StartUTC tidpunkt timestamp datetime click_time clicked_at event_time request_date "
    "ts time_iso8601 time_local local_time msec created_at tid EdgeStartTimestamp",
    repeats=False,
    rejection="The time cannot be read",
    compared=True,
)
IP = StoredColumn(
    "ip",
    "VARCHAR",
    Holds.IDENTITY,
    aliases="from_ip_int ip_address ip_addr ip_int client_ip remote_addr remote_ip source_ip "
    "src_ip visitor_ip from_ip ip_adress request.client_ip request.remote_ip ClientHost "
    "ClientAddr request.remote_addr httpRequest.remoteIp address",
    repeats=False,
    rejection="The address cannot be read",
    compared=True,
)
USER_ID = StoredColumn(
    "user_id",
    "VARCHAR",
    Holds.IDENTITY,
    aliases="user uid visitor_id remote_user ClientUsername username",
    repeats=False,
    compared=True,
)
URL = StoredColumn(
    "url",
    "VARCHAR",
    Holds.URL,
    aliases="request_uri request_url uri path RequestPath request.uri page_url "
    "ClientRequestURI httpRequest.requestUrl",
    repeats=False,
    compared=True,
)
METHOD = _text(
    "method",
    Holds.NOTHING_PERSONAL,
    "request_method http_method verb ClientRequestMethod httpRequest.requestMethod",
)
STATUS = StoredColumn(
    "status",
    "SMALLINT",
    Holds.NOTHING_PERSONAL,
    aliases="status_code http_status response_code DownstreamStatus EdgeResponseStatus "
    "httpRequest.status",
    read=values.status_code,
)
PROTOCOL = StoredColumn(
    "protocol",
    "VARCHAR",
    Holds.NOTHING_PERSONAL,
    aliases="server_protocol http_version cs-protocol-version cs-version request.proto "
    "RequestProtocol ClientRequestProtocol httpRequest.protocol protocol",
    read=values.protocol,
)
REFERRER = _text(
    "referrer",
    Holds.URL,
    "referer http_referer http_referrer request.headers.Referer request_Referer "
    "ClientRequestReferer httpRequest.referer",
)
USER_AGENT = _text(
    "user_agent",
    Holds.DETAIL,
    "http_user_agent ua agent request.headers.User-Agent request_User-Agent "
    "ClientRequestUserAgent httpRequest.userAgent",
)
# The crawler that the user agent names, if any.
CRAWLER = StoredColumn("crawler", "VARCHAR", Holds.NOTHING_PERSONAL, in_files=False)
# `host` is who runs the network, and `hosting` whether it is a data centre's.
NETWORK = (
    StoredColumn(
        "asn", "BIGINT", Holds.NOTHING_PERSONAL, aliases="as_number", read=values.as_number
    ),
    _text("host", Holds.LOGGED, "as_name as_org isp"),
    _text("range", Holds.LOGGED, "ip_range cidr"),
    StoredColumn(
        "country", "VARCHAR", Holds.NOTHING_PERSONAL, aliases="country_code land", loss="country"
    ),
    StoredColumn(
        "hosting", "BOOLEAN", Holds.NOTHING_PERSONAL, aliases="is_hosting", read=values.flag
    ),
)
# crawler, cdn, relay, private or NULL, as `ingest/lookups/network_kinds.py` describes them.
NETWORK_KIND = StoredColumn("network_kind", "VARCHAR", Holds.NOTHING_PERSONAL, in_files=False)
# 1: spam, removed before the import; 0: ham; NULL: unknown or unreviewed.
LABEL = StoredColumn(
    "label",
    "TINYINT",
    Holds.NOTHING_PERSONAL,
    aliases="spam_removed_id is_spam spam is_bot is_fraud is_crawler",
    read=values.label,
    rejection="The label is neither spam nor valid",
)
IMPORT_ID = StoredColumn("import_id", "INTEGER", Holds.NOTHING_PERSONAL, in_files=False)
# Where a click came from. A URL's parameters of these names count too, as `tags.py` says.
TAGS = (
    _text(
        "publisher",
        Holds.PARTNER,
        "publisher_name affiliate affiliate_name partner partner_name publisher_id pub_id "
        "affiliate_id aff_id partner_id",
    ),
    _text("campaign", Holds.URL, "campaign_name kampanj campaign_id"),
    *(
        _text(f"utm_{tag}", Holds.URL)
        for tag in ("source", "medium", "campaign", "term", "content")
    ),
)
# The columns that an import was told to keep, by their names. A row has only its filled ones.
OWN = StoredColumn("own", "MAP(VARCHAR, VARCHAR)", Holds.DETAIL, in_files=False)

_DATE = InputField("date", aliases="datum day", repeats=False)
_CURRENCY = InputField("currency", aliases="currency_code valuta")
_STORE_IDS = "ftgid shop_id merchant_id advertiser_id"
_STORE_NAMES = "store shop shop_name merchant merchant_name advertiser butik"
_ORDER_TIMES = (
    "order_time ordered_at order_timestamp order_datetime conversion_time converted_at "
    "attributed_time purchase_time purchased_at transaction_time"
)
_ORDER_VALUES = "conversion_value order_amount order_total sale_amount purchase_value ordervärde"
_OTHER_FIELDS = (
    _DATE,
    InputField(
        "forwarded_for",
        aliases="x_forwarded_for http_x_forwarded_for xff request.headers.X-Forwarded-For "
        "request_X-Forwarded-For CF-Connecting-IP http_cf_connecting_ip True-Client-IP "
        "http_true_client_ip X-Real-IP http_x_real_ip",
    ),
    InputField("query_string", aliases="args", repeats=False),
    InputField("request", aliases="request_line", repeats=False),
    InputField(
        "sec_purpose",
        aliases="http_sec_purpose request.headers.Sec-Purpose request_Sec-Purpose cs(Sec-Purpose)",
    ),
    InputField(
        "purpose",
        aliases="http_purpose request.headers.Purpose request_Purpose cs(Purpose) purpose",
    ),
    InputField("x_moz", aliases="http_x_moz request.headers.X-Moz request_X-Moz cs(X-Moz)"),
    InputField("simulated"),
)

_CLICKS = EventTable(
    columns=(
        CLICK_ID,
        TIME,
        IP,
        USER_ID,
        _text("store_id", Holds.TARGET, _STORE_IDS, compared=True),
        _text("store_name", Holds.TARGET, _STORE_NAMES),
        _text("product_id", Holds.TARGET, "item_id sku", compared=True),
        _text("product_name", Holds.TARGET, "product produkt"),
        _text("offer_id", Holds.TARGET, "pris_id price_id offer", compared=True),
        _text("category_id", Holds.TARGET, compared=True),
        _text("category_name", Holds.TARGET, "category kategori"),
        _text("top_category_id", Holds.TARGET, "parent_category_id"),
        _text(
            "top_category_name", Holds.TARGET, "top_category parent_category parent_category_name"
        ),
        StoredColumn(
            "price",
            "DECIMAL(18, 6)",
            Holds.NOTHING_PERSONAL,
            # Beside a price per click, a plain price is the product's.
            aliases="price_per_click cpc cost_per_click click_price click_cost klickpris "
            "price cost",
            rejection="The price is not an amount of zero or more",
            compared=True,
        ),
        URL,
        USER_AGENT,
        CRAWLER,
        *NETWORK,
        LABEL,
        IMPORT_ID,
        REFERRER,
        METHOD,
        STATUS,
        PROTOCOL,
        NETWORK_KIND,
        *TAGS,
        OWN,
    ),
    other_fields=(
        *_OTHER_FIELDS,
        _CURRENCY,
        InputField("landing_url", aliases="landing_page landing_page_url entry_url", repeats=False),
        # Each of these three can say that the click led to an order.
        InputField(
            "converted",
            aliases="is_converted has_converted conversion is_conversion conversions "
            "is_attributed purchased ordered has_order orders",
        ),
        InputField("converted_at", aliases=_ORDER_TIMES, repeats=False),
        InputField("order_value", aliases=_ORDER_VALUES),
    ),
    required=(("time", "date"), ("ip",)),
)

_REQUESTS = EventTable(
    columns=(
        StoredColumn("request_id", "VARCHAR", Holds.NOTHING_PERSONAL, repeats=False),
        TIME,
        USER_ID,  # the address, where the log names no user
        IP,
        URL,
        replace(METHOD, compared=True),
        replace(STATUS, compared=True),
        _text("request_type", Holds.NOTHING_PERSONAL),
        _text("action", Holds.LOGGED),
        # The site's section, or the place's category.
        _text("topic", Holds.LOGGED, "poi_category place_category venue_category category"),
        _degrees(
            "lat",
            "latitude user_lat user_latitude latitudeE7 latE7",
            loss="coordinates",
            compared=True,
        ),
        _degrees(
            "lon",
            "lng long longitude user_lon user_lng user_longitude longitudeE7 lngE7 lonE7",
            compared=True,
        ),
        _degrees("place_lat", "place_latitude poi_lat poi_latitude", loss="place"),
        _degrees("place_lon", "place_lng place_longitude poi_lon poi_lng poi_longitude"),
        _text("place_id", Holds.TARGET, "poi_id venue_id location_id"),
        StoredColumn("params", "STRUCT(key VARCHAR, value VARCHAR)[]", Holds.URL, in_files=False),
        REFERRER,
        USER_AGENT,
        CRAWLER,
        *NETWORK,
        LABEL,
        IMPORT_ID,
        PROTOCOL,
        NETWORK_KIND,
        # For a line that an import of clicks read: the id that it has if it counts as a click, and
        # that import. The id rests on the line as it was before hashing, so it has to be kept.
        replace(CLICK_ID, in_files=False),
        replace(IMPORT_ID, name="click_import_id"),
    ),
    other_fields=(
        InputField("geohash", aliases="user_geohash geom geometry wkt lat_lon lat_lng"),
        InputField("place_geohash", aliases="poi_geohash"),
        *_OTHER_FIELDS,
    ),
    required=(
        ("time", "date"),
        ("user_id", "ip"),
        ("url", "request", "lat", "geohash", "place_lat", "place_geohash", "action"),
    ),
)

_ORDERS = EventTable(
    columns=(
        # With its store before it, as 412/1001, since each store numbers its own orders.
        StoredColumn(
            "order_id",
            "VARCHAR",
            Holds.NOTHING_PERSONAL,
            aliases="order_number order_no order_nr order_ref order_reference ordernummer "
            "transaction_id conversion_id order id",
            repeats=False,
        ),
        replace(
            TIME,
            aliases=f"{_ORDER_TIMES} time tidpunkt timestamp datetime event_time "
            "created_at created ts tid",
        ),
        # These three are as the file gave them. `orders/attribution.py` finds the order's click.
        replace(CLICK_ID, aliases="click_ref click_reference click", compared=True),
        replace(USER_ID, aliases="user uid visitor_id username customer_id"),
        _text("store_id", Holds.TARGET, _STORE_IDS),
        StoredColumn(
            "order_value",
            "DECIMAL(18, 6)",
            Holds.NOTHING_PERSONAL,
            aliases=f"{_ORDER_VALUES} value amount total total_price revenue belopp summa",
            compared=True,
        ),
        # Whether it stands for a yes in a click table's own conversion column.
        StoredColumn("from_clicks", "BOOLEAN", Holds.NOTHING_PERSONAL, in_files=False),
        IMPORT_ID,
    ),
    other_fields=(
        replace(
            _DATE,
            aliases="order_date conversion_date purchase_date transaction_date orderdatum "
            f"date {_DATE.aliases}",
        ),
        InputField("store_name", aliases=_STORE_NAMES),
        _CURRENCY,
        InputField("simulated"),
    ),
    required=(("time", "date"), ("click_id", "user_id")),
)

TABLES = {"clicks": _CLICKS, "requests": _REQUESTS, "orders": _ORDERS}
