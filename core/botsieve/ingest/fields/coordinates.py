"""Points on the map, from degrees, geohashes or "lat,lon"."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.fields.numbers import parse_degrees
from botsieve.ingest.vectors import Column, only

Point = tuple[Column, Column]

_GEOHASH_DIGITS = b"0123456789bcdefghjkmnpqrstuvwxyz"
_GEOHASH_LENGTH = 12


def read_points(lats: Column, lons: Column, points: Column) -> Point:
    """Each row's latitude and longitude: from its degrees, or else from its point in one text."""
    lat, lon = _on_the_map(parse_degrees(lats), parse_degrees(lons))
    points = only(lat.is_null(), points)
    if points.null_count == len(points):
        return lat, lon
    pair = pc.extract_regex(points, r"^(?P<lat>-?\d+\.\d+), ?(?P<lon>-?\d+\.\d+)$")
    paired = _on_the_map(*(parse_degrees(pc.struct_field(pair, half)) for half in (0, 1)))
    hashed = _geohash_centres(points)
    return pc.coalesce(lat, paired[0], hashed[0]), pc.coalesce(lon, paired[1], hashed[1])


def _on_the_map(lat: Column, lon: Column) -> Point:
    # A device with no fix reports 0,0.
    placed = pc.and_(
        pc.and_(pc.less_equal(pc.abs(lat), 90), pc.less_equal(pc.abs(lon), 180)),
        pc.or_(pc.not_equal(lat, 0), pc.not_equal(lon, 0)),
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
