"""Points on the map, from degrees, geohashes, "lat,lon" or WKT."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.fields.numbers import parse_degrees
from botsieve.ingest.vectors import Column, only

Point = tuple[Column, Column]

_GEOHASH_DIGITS = b"0123456789bcdefghjkmnpqrstuvwxyz"
_GEOHASH_LENGTH = 12
_DEGREES = r"-?\d+\.\d+"
_PAIR = rf"^(?P<lat>{_DEGREES}), ?(?P<lon>{_DEGREES})$"
_WKT = r"(?i)^(?:SRID=4326;)?POINT ?Z? ?\( ?(?P<lon>[\d.-]+) (?P<lat>[\d.-]+)(?: [\d.-]+)? ?\)$"
_NO_FIX = 1e-7


def read_points(lats: Column, lons: Column, points: Column) -> Point:
    """Each row's latitude and longitude: from its degrees, or else from its point in one text."""
    lat, lon = _on_the_map(parse_degrees(lats), parse_degrees(lons))
    points = only(lat.is_null(), points)
    if points.null_count == len(points):
        return lat, lon
    found = [(lat, lon), _written(points, _PAIR), _written(points, _WKT), _geohash_centres(points)]
    return pc.coalesce(*(each[0] for each in found)), pc.coalesce(*(each[1] for each in found))


def plain_points(texts: Column) -> Column:
    """Those that cannot be a town or a postcode: "denver" and "10115" are geohashes too."""
    long_and_mixed = pc.and_(
        pc.greater_equal(pc.utf8_length(texts), 8),
        pc.match_substring_regex(texts, r"\d[a-zA-Z]|[a-zA-Z]\d"),
    )
    return only(pc.or_(long_and_mixed, pc.match_substring_regex(texts, _PAIR)), texts)


def _written(points: Column, pattern: str) -> Point:
    found = pc.extract_regex(points, pattern)
    return _on_the_map(*(parse_degrees(pc.struct_field(found, axis)) for axis in ("lat", "lon")))


def _on_the_map(lat: Column, lon: Column) -> Point:
    # A device with no fix reports 0,0, or the smallest number above that.
    placed = pc.and_(
        pc.and_(pc.less_equal(pc.abs(lat), 90), pc.less_equal(pc.abs(lon), 180)),
        pc.greater(pc.add(pc.abs(lat), pc.abs(lon)), _NO_FIX),
    )
    return only(placed, lat), only(placed, lon)


def _geohash_centres(texts: Column) -> Point:
    # Anything shorter than four characters is a region, and more likely a word.
    valid = pc.match_substring_regex(texts, r"^[0-9b-hjkmnp-zB-HJKMNP-Z]{4,12}$")
    distinct = pc.ascii_lower(only(valid, texts)).dictionary_encode()
    hashes = np.array(distinct.dictionary.to_pylist(), f"S{_GEOHASH_LENGTH}")
    characters = hashes.view(np.uint8).reshape(-1, _GEOHASH_LENGTH)
    digits = np.searchsorted(np.frombuffer(_GEOHASH_DIGITS, np.uint8), characters)

    # Each bit halves the cell, in longitude and latitude by turns.
    centre = np.zeros((2, len(hashes)))
    step = [90.0, 45.0]
    for bit in range(5 * _GEOHASH_LENGTH):
        upper_half = digits[:, bit // 5] >> (4 - bit % 5) & 1
        centre[bit % 2] += (2 * upper_half - 1) * step[bit % 2] * (characters[:, bit // 5] > 0)
        step[bit % 2] /= 2
    lon, lat = (pa.array(axis).take(distinct.indices) for axis in centre)
    return _on_the_map(lat, lon)
