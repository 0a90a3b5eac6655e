"""One JSON object a line: exports, and the access logs of nginx, Caddy and Traefik."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.formats.batches import Batch, Recogniser, Unreadable, column_names
from botsieve.ingest.sources.files import Block

_MAX_DEPTH = 3
_MOST_KEYS = 200


def read_json_lines(blocks: Iterable[Block], recognises: Recogniser) -> Iterator[Batch]:
    """Nested keys become dotted names, such as request.headers.User-Agent."""
    with duckdb.connect() as connection:
        for block in blocks:
            yield _read_block(connection, block, recognises)


def _read_block(
    connection: duckdb.DuckDBPyConnection, block: Block, recognises: Recogniser
) -> Batch:
    lines = block.lines()
    connection.register("lines", pa.table({"line": pa.array(lines, pa.string())}))
    checked = connection.sql(
        "SELECT coalesce(try(len(json_keys(line))) > 0, false) FROM lines"
    ).to_arrow_table()[0]
    valid = checked.to_numpy()
    unreadable = [
        Unreadable(block.first_line + index, "The line is not a whole JSON object", lines[index])
        for index in np.flatnonzero(~valid).tolist()
        if lines[index].strip()
    ]
    connection.register("objects", pa.table({"line": pa.array(lines, pa.string())}).filter(checked))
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
        cells = pa.table(columns, names=names)
    numbers = block.first_line + np.flatnonzero(valid)
    return Batch(cells, numbers, block.share_read, unreadable)


def _leaves(shape: Any, keys: tuple[str, ...], pointer: str) -> Iterator[tuple[str, str]]:
    """The JSON pointer and dotted name of each value. A list stands for its first item."""
    if isinstance(shape, dict) and len(keys) < _MAX_DEPTH:
        for key, inner in shape.items():
            step = key.replace("~", "~0").replace("/", "~1")
            yield from _leaves(inner, (*keys, key), f"{pointer}/{step}")
    elif keys:
        yield pointer + "/0" * isinstance(shape, list), ".".join(keys)
