"""A click's publisher, campaign and UTM fields: from their own columns, or else from its URLs."""

from collections.abc import Mapping
from functools import partial

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.columns.tables import TAGS
from botsieve.columns.tags import ANY_TAG, tagged_url, tags_in
from botsieve.ingest.vectors import Column, coded, first_of, plain


def read_tags(columns: Mapping[str, Column], landing_url: Column) -> dict[str, Column]:
    """`columns` has the URL, the referrer and what the file itself says of each tag."""
    tags = {tag.name: columns[tag.name] for tag in TAGS}
    tags["campaign"] = first_of(tags["campaign"], lambda: tags["utm_campaign"])
    urls = {"url": columns["url"], "landing_url": landing_url, "referrer": columns["referrer"]}
    if not any(map(_has_tags, urls.values())):
        return tags
    with duckdb.cursor() as cursor:
        given = cursor.from_arrow(pa.table({name: plain(each) for name, each in urls.items()}))
        chosen = f"coalesce({tagged_url('landing_url', 'NULL')}, {tagged_url('url', 'referrer')})"
        tagged = coded(given.select(chosen).to_arrow_table()[0])
        values = ", ".join(f"{value} AS {name}" for name, value in tags_in("url").items())
        distinct = cursor.from_arrow(pa.table({"url": tagged.dictionary}))
        found = distinct.select(values).to_arrow_table()
    return {
        name: first_of(column, partial(coded(found[name]).take, tagged.indices))
        for name, column in tags.items()
    }


def _has_tags(urls: Column) -> bool:
    distinct = getattr(urls, "dictionary", urls)
    return bool(pc.any(pc.match_substring_regex(distinct, ANY_TAG)).as_py())
