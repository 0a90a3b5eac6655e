"""One JSON object a line: exports, and the access logs of servers and clouds."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.formats import w3c
from botsieve.ingest.formats.batches import Batch, Recogniser, Unreadable, column_names
from botsieve.ingest.sources.files import Block
from botsieve.ingest.vectors import Column

_MAX_DEPTH = 3
_MOST_KEYS = 200
_MOST_NESTED = 100
_CADDY = {"ts", "request.uri"}


def read_json_lines(blocks: Iterable[Block], recognises: Recogniser) -> Iterator[Batch]:
    """Nested keys become dotted names, such as request.headers.User-Agent."""
    with duckdb.connect() as connection:
        for block in blocks:
            yield _read_block(connection, block, recognises)


def _read_block(
    connection: duckdb.DuckDBPyConnection, block: Block, recognises: Recogniser
) -> Batch:
    lines = block.lines()
    texts = pa.array(lines, pa.string())
    connection.register("lines", pa.table({"line": texts}))
    checked = connection.sql(
        "SELECT coalesce(try(len(json_keys(line))) > 0, false) FROM lines"
    ).to_arrow_table()[0]
    valid = checked.to_numpy(zero_copy_only=False).copy()
    brackets = sum(pc.count_substring(texts, bracket).to_numpy() for bracket in "[{")
    for index in np.flatnonzero(valid & (brackets > _MOST_NESTED)):
        valid[index] = _depth(lines[index]) <= _MOST_NESTED
    unreadable = [
        Unreadable(block.first_line + index, "The line is not a whole JSON object", lines[index])
        for index in np.flatnonzero(~valid).tolist()
        if lines[index].strip()
    ]
    connection.register("objects", pa.table({"line": texts}).filter(valid))
    # Keys are gathered from every line: a label may first appear late in the file.
    [(structure,)] = connection.sql(
        "SELECT json_group_structure(line::JSON) FROM objects"
    ).fetchall()
    pointers = dict(_leaves(json.loads(structure or "{}"), (), ""))
    if len(pointers) > _MOST_KEYS:  # a server logs whatever headers its visitors make up
        pointers = {pointer: name for pointer, name in pointers.items() if recognises(name)}
    names = column_names(pointers.values())
    cells = pa.table({})
    if pointers:
        values = connection.sql(
            "SELECT json_extract_string(line, $pointers) FROM objects",
            params={"pointers": list(pointers)},
        ).to_arrow_table()[0]
        columns = [pc.list_element(values, index) for index in range(len(names))]
        cells = pa.table(list(map(_as_list_of_hops, names, columns)), names=names)
    numbers = block.first_line + np.flatnonzero(valid)
    zone = "UTC" if _CADDY.issubset(names) else None
    cells = w3c.decoded(cells) if "c-ip" in names else cells
    return Batch(cells, numbers, block.share_read, unreadable, usual_zone=zone)


def _depth(line: str) -> int:
    brackets = re.findall(r"[][{}]", re.sub(r'"(?:[^"\\]|\\.)*"', "", line))
    return max(itertools.accumulate(1 if bracket in "[{" else -1 for bracket in brackets))


def _as_list_of_hops(name: str, values: Column) -> Column:
    return pc.replace_substring_regex(values, r'^\["|"\]$|"', "") if _lists_hops(name) else values


def _lists_hops(name: str) -> bool:
    """Of this header's lines only the last is the proxy's own, so all of them are kept."""
    return name.lower().endswith("x-forwarded-for")


def _leaves(shape: Any, keys: tuple[str, ...], pointer: str) -> Iterator[tuple[str, str]]:
    """The JSON pointer and dotted name of each value. A list stands for its first item."""
    if isinstance(shape, dict) and len(keys) < _MAX_DEPTH:
        for key, inner in shape.items():
            step = key.replace("~", "~0").replace("/", "~1")
            yield from _leaves(inner, (*keys, key), f"{pointer}/{step}")
    elif keys:
        yield (
            pointer + "/0" * (isinstance(shape, list) and not _lists_hops(keys[-1])),
            ".".join(keys),
        )
