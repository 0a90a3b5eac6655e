"""The settings that hold for every import."""

from pathlib import Path
from typing import Annotated

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import AfterValidator, Field, IPvAnyNetwork

from botsieve.ingest.shapes.shape import Shape
from botsieve.workspace import Section

URL_TARGETS = ("store", "product", "offer", "category", "top_category")


def _regular_expression(pattern: str) -> str:
    try:
        pc.match_substring_regex(pa.array([""]), pattern)
    except pa.ArrowInvalid as error:
        raise ValueError(f"{pattern} is not a regular expression: {error}") from error
    return pattern


def _url_pattern(pattern: str) -> str:
    try:
        groups = {group.name for group in pc.extract_regex(pa.array([""]), pattern).type}
    except pa.ArrowInvalid as error:
        raise ValueError(f"{pattern}: {error}. Write other groups as (?:...)") from error
    if not groups or not groups <= set(URL_TARGETS):
        raise ValueError(
            f"{pattern} needs groups such as (?P<store>[^/]+), named from: {', '.join(URL_TARGETS)}"
        )
    return pattern


WrittenShape = Annotated[str, AfterValidator(lambda text: str(Shape.read(text)))]


def _parameter_names(title: str, *names: str) -> list[str]:
    description = "URL parameters that hold it. Case and punctuation do not count."
    return Field(default=list(names), title=title, description=description)


class ImportSettings(Section):
    """How addresses and URLs are read. A change holds for later imports."""

    section = "import"

    trusted_proxies: list[IPvAnyNetwork] = Field(
        default=[],
        title="Trusted proxies",
        description="Your own proxies and load balancers. Only they are believed when a log's "
        "forwarded-for field names another visitor.",
    )
    network_files: list[Path] = Field(
        default=[],
        title="Network databases",
        description="MMDB files, such as GeoLite2 ASN and Country, to use before the "
        "bundled network data.",
    )
    url_patterns: list[Annotated[str, AfterValidator(_url_pattern)]] = Field(
        default=[],
        title="URL patterns for clicks",
        description="Regular expressions whose groups name a click's store, product, offer, "
        "category and top_category. The first that fits is used. With none, the path names them.",
    )
    click_shapes: list[WrittenShape] = Field(
        default=[],
        title="URL shapes that are clicks",
        description="Such as /product/*, /go/{store}/* or /away?shop={store}. The Import page "
        "offers those of your logs, and applies them to the stored clicks too.",
    )
    skipped_shapes: list[WrittenShape] = Field(
        default=[],
        title="URL shapes that are no clicks",
        description="Such as /feed. Of the shapes that a URL fits, the narrowest holds.",
    )
    only_matching_urls: bool = Field(
        default=False,
        title="Skip other URLs",
        description="Count a page request as a click only if it fits one of the URL patterns, or a "
        "shape that is a click.",
    )
    action_names: dict[Annotated[str, AfterValidator(_regular_expression)], str] = Field(
        default={},
        title="Action names",
        description="Regular expressions for a request's path and query, each with the action's "
        "name. Other requests are named by their path, with ids folded.",
    )
    secret_parameters: list[str] = Field(
        default=[
            *(
                "token",
                "access_token",
                "id_token",
                "refresh_token",
                "auth",
                "auth_token",
                "api_key",
            ),
            *("secret", "client_secret", "password", "passwd", "pwd", "signature", "sig"),
            *("session", "session_id", "jsessionid", "phpsessid", "email", "phone"),
        ],
        title="Secret parameters",
        description="URL parameters whose values are stored only as keyed hashes. Case and "
        "punctuation do not count.",
    )
    lat_parameters: list[str] = _parameter_names(
        "User's latitude", "lat", "latitude", "user_lat", "my_lat"
    )
    lon_parameters: list[str] = _parameter_names(
        "User's longitude", "lon", "lng", "longitude", "user_lon", "user_lng", "my_lng"
    )
    point_parameters: list[str] = _parameter_names(
        "User's geohash or lat,lon", "geohash", "user_geohash", "ll", "latlng", "location"
    )
    place_lat_parameters: list[str] = _parameter_names(
        "Place's latitude", "place_lat", "place_latitude", "poi_lat", "poi_latitude"
    )
    place_lon_parameters: list[str] = _parameter_names(
        "Place's longitude",
        *(f"{place}_{lon}" for place in ("place", "poi") for lon in ("lon", "lng", "longitude")),
    )
    place_point_parameters: list[str] = _parameter_names(
        "Place's geohash or lat,lon", "place_geohash", "poi_geohash"
    )
    place_id_parameters: list[str] = _parameter_names(
        "Place's id", "place_id", "poi_id", "venue_id", "place", "poi"
    )
    topic_parameters: list[str] = _parameter_names(
        "Place's category", "topic", "category", "poi_category", "place_category"
    )

    @property
    def shapes(self) -> dict[Shape, bool]:
        """The chosen shapes, and whether each is a click."""
        clicks = dict.fromkeys(map(Shape.read, self.click_shapes), True)
        return clicks | dict.fromkeys(map(Shape.read, self.skipped_shapes), False)

    @property
    def other_pages_count(self) -> bool:
        return not (self.only_matching_urls and (self.url_patterns or self.click_shapes))
