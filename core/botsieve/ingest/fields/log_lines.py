"""Which lines of a server's log are clicks. The others are evidence, and are never billed.

Each line is judged by itself, so the answer is the same in whatever file or batch it comes.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from http import HTTPMethod

import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.fields.urls import ASSET_TYPES, Urls
from botsieve.ingest.settings import ImportSettings
from botsieve.ingest.shapes.shape import Shape
from botsieve.ingest.vectors import Column, coded, only, plain, recode

_WEBDAV = ("PROPFIND", "PROPPATCH", "MKCOL", "COPY", "MOVE", "LOCK", "UNLOCK")
HTTP_METHODS = pa.array([*(method.value for method in HTTPMethod), *_WEBDAV, "PRI", "PURGE"])

# These are matched against the path in lower case. A plain word such as "ping" may be a brand or
# a tag, so it counts only at the root or in the site's own machinery.
_MACHINERY = r"^(/+(site|settings|app|api|v\d|_[^/]*))*/+"
_BACKGROUND = "|".join(
    [
        r"/(admin-ajax|wp-cron)\.php$|^/cdn-cgi/",
        r"/(manifest\.json|[^/]*\.webmanifest|browserconfig\.xml|service-?worker)$",
        r"/(amp-[^/]*frame|iframe)(\.html)?$|/[^/]*auto[-_]?complete$",
        _MACHINERY + r"(logo|ping|beacon|collect|heartbeat|telemetry|csp-report|suggest)$",
        r"^/+site/[^/]*anal[iy]tics?$",
    ]
)
# With no referrer, these are an app's or a script's own requests.
_CALLED_BY_A_PAGE = r"^/+(api|graphql|wp-json|xhr|ajax[^/]*|_next/data)(/|$)|/ajax/|\.json$"
_WAY_OUT = r"/(go|goto|go-?to-?(shop|store)|out|click|clickout|redir|redirect|r|exit)(/|\.\w+$|$)"
_PREFETCHING_PROXY = "Mozilla/4.0 (compatible;)"

_CALLS = "background calls"
_UNTICKED = "pages of a shape that is no click"
_UNFITTING = "pages that fit no URL pattern"
UP_TO_THE_USER = (_CALLS, _UNTICKED, _UNFITTING)
"""The causes that a choice of shapes can overrule."""


def request_types(urls: Urls, lines: Mapping[str, Column], purpose: Column) -> Column:
    """As `Urls.request_types`, and also background and prefetch.

    `purpose` is the header in which a browser says that nobody has asked for the page yet.
    """
    by_url = plain(urls.request_types())
    called = pc.and_(urls.path_fits(_CALLED_BY_A_PAGE), lines["referrer"].is_valid())
    by_amp_page = urls.parameter(["__amp_source_origin"]).is_valid()
    unseen = reduce(pc.or_, [called, by_amp_page, _among(lines["status"], 101, 204)])
    leaves = pc.or_(urls.path_fits(_WAY_OUT), _among(lines["status"], 302, 303, 307))
    background = pc.or_(urls.path_fits(_BACKGROUND), pc.and_not(unseen, leaves))
    prefetch = pc.or_(
        pc.match_substring_regex(purpose, "(?i)prefetch|prerender|preview").fill_null(False),
        recode(
            lines["user_agent"], lambda agent: only(_among(agent, _PREFETCHING_PROXY), agent)
        ).indices.is_valid(),
    )
    told = _first_that_applies({"prefetch": prefetch, "background": background})
    return coded(pc.coalesce(only(pc.invert(_among(by_url, *ASSET_TYPES)), told), by_url))


@dataclass(frozen=True)
class Judged:
    targets: dict[str, Column]
    """The store, product, offer and categories, under the names of the clicks' columns."""
    skipped: Column
    """Why a line is no click, or null."""


def judge_lines(urls: Urls, lines: Mapping[str, Column], settings: ImportSettings) -> Judged:
    """`lines` has each line's method, status and request_type."""
    targets, fitting = urls.targets(settings.url_patterns)
    method, status, kind = plain(lines["method"]), lines["status"], plain(lines["request_type"])
    # What the user has named as a click is one, whatever it looks like.
    named = pc.and_(fitting, bool(settings.url_patterns))
    ticked, unticked, store = _by_shapes(urls, settings.shapes, pc.invert(named))
    if store.null_count < len(store):
        targets["store"] = pc.coalesce(store, plain(targets["store"]))
    chosen = pc.or_(named, ticked)
    skipped = _first_that_applies(
        {
            "images, scripts and other assets": pc.and_not(_among(kind, *ASSET_TYPES), named),
            "broken request lines": _among(kind, "broken"),
            "HEAD, OPTIONS and other methods that fetch no page": pc.and_not(
                method.is_valid(), _among(method, "GET", "POST")
            ),
            "robots.txt": urls.path_fits(r"^/+robots\.txt$"),
            "errors (status 400 to 599)": pc.and_(pc.greater(status, 399), pc.less(status, 600)),
            "prefetches": _among(kind, "prefetch"),
            _CALLS: pc.and_not(_among(kind, "background"), chosen),
            _UNTICKED: unticked,
            _UNFITTING: pc.and_not(not settings.other_pages_count, chosen),
        }
    )
    columns = {f"{target}_id": coded(column) for target, column in targets.items()}
    columns |= {f"{t}_name": columns[f"{t}_id"] for t in targets if t != "offer"}
    return Judged(columns, skipped)


def _by_shapes(
    urls: Urls, shapes: Mapping[Shape, bool], among: Column
) -> tuple[Column, Column, Column]:
    """Whether each line has a shape that is a click, or one that is none, and the store named."""
    fitted, store = only(among, urls.narrowest(list(shapes))), pa.nulls(len(among), pa.string())
    for index, shape in enumerate(shapes):
        if shape.store is not None:
            store = pc.coalesce(store, only(pc.equal(fitted, index), urls.store_by(shape)))
    ticked = pa.array(list(shapes.values()), pa.bool_()).take(fitted)
    return ticked.fill_null(False), pc.invert(ticked).fill_null(False), store


def _among(column: Column, *values: object) -> Column:
    return pc.is_in(column, pa.array(values, column.type))


def _first_that_applies(conditions: Mapping[str, Column]) -> Column:
    return pc.case_when(pc.make_struct(*conditions.values()), *conditions)
