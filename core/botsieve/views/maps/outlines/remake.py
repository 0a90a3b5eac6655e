"""Remake natural-earth.npz from the npm package world-atlas 2.0.2.

    npm pack world-atlas@2.0.2 && tar xzf world-atlas-2.0.2.tgz
    python -m botsieve.views.maps.outlines.remake package

The outlines are Natural Earth's (naturalearthdata.com) and in the public domain. world-atlas, by
Michael Bostock (ISC licence), holds them as TopoJSON.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from botsieve.views.maps.outlines import FILE, SCALES, STEP_DEGREES, Line


def remake(package: Path) -> None:
    arrays: dict[str, Any] = {}
    for scale in SCALES:
        topology = json.loads((package / f"countries-{scale}.json").read_bytes())
        for kind, lines in _lines(topology).items():
            steps = np.rint(np.concatenate(lines) / STEP_DEGREES).astype(np.int32)
            # Differences between neighbours are small numbers, which compress well.
            arrays[f"{kind}-{scale}"] = np.diff(steps, axis=0, prepend=0).T.astype("<i4", order="C")
            arrays[f"{kind}-{scale}-lengths"] = np.array([len(line) for line in lines], np.int32)
    np.savez_compressed(FILE, **arrays)


def _lines(topology: dict[str, Any]) -> dict[str, list[Line]]:
    scale, shift = topology["transform"]["scale"], topology["transform"]["translate"]
    arcs = [np.cumsum(arc, axis=0) * scale + shift for arc in topology["arcs"]]
    shapes = [
        [_ring(arcs, ring) for ring in rings] for rings in _polygons(topology["objects"]["land"])
    ]
    # At one scale Antarctica is a ring on the pole itself, with its coast as a hole.
    land = [[ring for ring in rings if ring[:, 1].max() > -89] for rings in shapes]
    countries = _polygons(topology["objects"]["countries"])
    uses = Counter(max(arc, ~arc) for rings in countries for ring in rings for arc in ring)
    return {
        "land": [rings[0] for rings in land if rings],
        "water": [hole for rings in land for hole in rings[1:]],
        "borders": [_unbroken(arcs[arc]) for arc, count in uses.items() if count > 1],
    }


def _polygons(collection: dict[str, Any]) -> list[list[list[int]]]:
    return [
        polygon
        for shape in collection["geometries"]
        for polygon in (shape["arcs"] if shape["type"] == "MultiPolygon" else [shape["arcs"]])
    ]


def _ring(arcs: list[Line], numbers: list[int]) -> Line:
    ring = _unbroken(np.concatenate([arcs[n] if n >= 0 else arcs[~n][::-1] for n in numbers]))
    if abs(ring[0, 0] - ring[-1, 0]) > 180:  # Antarctica's coast goes round the pole
        return np.vstack([ring, [ring[-1, 0], -90], [ring[0, 0], -90]])
    return ring


def _unbroken(line: Line) -> Line:
    """Let longitudes run past 180°, so that Russia and Fiji stay in one piece."""
    return np.column_stack([np.unwrap(line[:, 0], period=360), line[:, 1]])


if __name__ == "__main__":
    remake(Path(sys.argv[1]))
