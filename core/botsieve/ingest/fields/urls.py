"""What a URL says: what kind of thing was fetched, the action, the targets and the parameters."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, partial
from urllib.parse import unquote, unquote_plus

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.fields.column_names import name_key
from botsieve.ingest.settings import URL_TARGETS
from botsieve.ingest.shapes.shape import Shape
from botsieve.ingest.vectors import Column, coded, first_of, map_distinct, may_contain, only

ASSET_TYPES = {
    "image": r"\.(png|jpe?g|gif|svg|webp|avif|ico|bmp|tiff?)$",
    "script": r"\.(m?js|map|wasm)$",
    "style": r"\.css$",
    "font": r"\.(woff2?|ttf|otf|eot)$",
    "media": r"\.(mp[34]|webm|ogg|wav|mov|m3u8|swf)$",
    "static": r"^/(static|assets|_next/static|images?|img|fonts|css|js)/",
}
_OTHER_TYPES = {
    "api": r"(^|/)(api|graphql|rest|ajax|wp-json|v\d)(/|$)|\.json$",
    "file": r"\.(txt|xml|pdf|zip|gz|csv)$",
}
# In order. A segment such as v2 is a version and no id.
_FOLDS = {
    r"/[^/]*\.(png|jpe?g|gif|svg|webp|ico|m?js|css|woff2?|ttf)$": r"/*.\1",
    r"/([^/]*%[^/]*|[^/-]*(-[^/-]*){3,})": "/{slug}",
    r"/(\d|[^/v][^/]*\d|v[^/\d][^/]*\d|v\d[^/]*\d)[^/]*": "/{id}",
    r"(.)/+$": r"\1",
}
_TOPIC = r"^(?:/(?:api|rest|m|v\d+))*/(?P<topic>[^/]+)"
_TARGET_WORDS = {
    "store": "store|shop|merchant|ftgid",
    "product": "product|item",
    "offer": "offer|pris",
    "category": "category",
    "top_category": "top_category",
}


class Urls:
    """A column of URLs. Paths repeat, so each distinct one is read once."""

    def __init__(self, urls: Column) -> None:
        local = urls
        if pc.all(pc.starts_with(urls, "/")).as_py() is False:
            local = pc.replace_substring_regex(urls, r"^[A-Za-z]+://[^/?#]*/?", "/")
        if may_contain(local, "#"):
            local = _halves(local, "#")[0]
        self._local = local
        paths, self._queries = _halves(local, "?")
        self._paths = paths.dictionary_encode()

    def request_types(self) -> Column:
        """page, api, file, or one of `ASSET_TYPES`."""
        kinds = _first_fit(
            pc.ascii_lower(self._paths.dictionary), _by_pattern(ASSET_TYPES | _OTHER_TYPES)
        )
        return self._by_row(kinds.fill_null("page"))

    def path_fits(self, pattern: str) -> Column:
        """Whether the pattern is found in the path, taken in lower case."""
        found = pc.match_substring_regex(pc.ascii_lower(self._paths.dictionary), pattern)
        return found.take(self._paths.indices).fill_null(False)

    def paths(self) -> Column:
        return self._paths.cast(pa.string())

    def narrowest(self, shapes: Sequence[Shape]) -> Column:
        """For each URL, the index of the narrowest shape that it fits, or null."""
        paths = self._paths.dictionary
        found = pa.nulls(len(paths), pa.int32())
        for index in sorted(range(len(shapes)), key=lambda i: shapes[i].breadth, reverse=True):
            fits = pc.match_substring_regex(paths, shapes[index].pattern)
            found = pc.if_else(fits, pa.scalar(index, pa.int32()), found)
        return found.take(self._paths.indices)

    def store_by(self, shape: Shape) -> Column:
        """What stands where the shape names the store."""
        if isinstance(shape.store, str):
            return self.parameter([shape.store])
        names = map_distinct(_group(self._paths.dictionary, shape.pattern), unquote)
        return names.take(self._paths.indices)

    def actions(self, names: Mapping[str, str]) -> Column:
        """The name of the first pattern that fits, or else the path with its ids folded."""
        return first_of(_first_fit(self._local, names), lambda: self._by_row(self._folded))

    def sections(self) -> Column:
        """The first telling segment of the path."""
        return self._by_row(_group(self._folded, _TOPIC).fill_null("/"))

    def place_ids(self) -> Column:
        pattern = (
            r"/(?:place|poi|venue|shop|store|restaurant|hotel)s?/(?:[a-z]+/)?(?P<id>[^/]*\d[^/]*)"
        )
        return self._by_row(_group(self._paths.dictionary, pattern))

    def targets(self, patterns: Sequence[str]) -> tuple[dict[str, Column], Column]:
        """Each click's `URL_TARGETS`, and whether any pattern fits its URL."""
        if not patterns:
            return self._default_targets(), self._local.is_valid()
        targets = dict.fromkeys(URL_TARGETS, pa.nulls(len(self._local), pa.string()))
        left = self._local
        for pattern in patterns:
            groups = pc.extract_regex(left, pattern)
            for group in groups.type:
                value = _decoded(pc.struct_field(groups, group.name))
                value = only(pc.not_equal(value, ""), value)
                targets[group.name] = pc.coalesce(targets[group.name], value)
            left = only(groups.is_null(), left)
        return targets, pc.and_(self._local.is_valid(), left.is_null())

    def parameters(self) -> Column:
        """Each URL's decoded keys and values, in order. A row with no URL has an empty list."""
        rows, keys, values = self._pairs
        offsets = np.searchsorted(rows, np.arange(len(self._local) + 1)).astype(np.int32)
        pairs = pa.StructArray.from_arrays([keys.cast(pa.string()), values], ["key", "value"])
        return pa.ListArray.from_arrays(offsets, pairs)

    def parameter(self, names: Collection[str]) -> Column:
        """The value of each URL's first parameter that has one of the names."""
        rows, keys, values = self._pairs
        wanted = {name_key(name) for name in names}
        fitting = [
            i for i, key in enumerate(keys.dictionary.to_pylist()) if name_key(key) in wanted
        ]
        if not fitting:
            return pa.nulls(len(self._local), pa.string())
        found = np.flatnonzero(
            np.isin(keys.indices, fitting) & np.asarray(pc.not_equal(values, ""))
        )
        position = np.full(len(self._local), -1)
        position[rows[found[::-1]]] = found[::-1]
        return values.take(pa.array(position, mask=position < 0))

    def _by_row(self, by_path: Column) -> Column:
        return coded(by_path).take(self._paths.indices)

    @cached_property
    def _pairs(self) -> tuple[np.ndarray, Column, Column]:
        """For every parameter: its row, its key and its value."""
        lists = pc.split_pattern(self._queries, "&")
        filled = pc.not_equal(lists.flatten(), "")
        keys, values = _halves(lists.flatten().filter(filled), "=")
        rows = pc.list_parent_indices(lists).filter(filled).to_numpy()
        return rows, _decoded(keys).dictionary_encode(), _decoded(values.fill_null(""))

    @cached_property
    def _folded(self) -> Column:
        folded = self._paths.dictionary
        for pattern, replacement in _FOLDS.items():
            folded = pc.replace_substring_regex(folded, pattern, replacement)
        return folded

    def _default_targets(self) -> dict[str, Column]:
        """Take /store/12 or ?store=12 where the URL has it, and else let the path stand in."""
        paths = self._paths.dictionary
        section = _group(paths, r"^(?P<one>/[^/]*)")
        stand_ins = {
            "store": section,
            "product": pc.replace_substring_regex(paths, r"(.)/+$", r"\1"),
            "offer": pa.nulls(len(paths), pa.string()),
            "category": _group(paths, r"^(?P<two>/[^/]*(?:/[^/]+)?)"),
            "top_category": section,
        }
        targets = {}
        for target, words in _TARGET_WORDS.items():
            named = _group(paths, rf"/(?:{words})/(?P<value>[^/]+)")
            from_path = map_distinct(pc.coalesce(named, stand_ins[target]), unquote)
            from_query = self.parameter(_keys(words))
            targets[target] = first_of(from_query, partial(self._by_row, from_path))
        return targets


def _keys(words: str) -> list[str]:
    return [word + ending for word in words.split("|") for ending in ("", "id")]


def split_request_lines(lines: Column) -> tuple[Column, Column, Column]:
    """The method, URL and protocol of "GET /a HTTP/1.1". All are null for "-" and for noise."""
    parts = pc.extract_regex(
        lines, r"^(?P<method>[A-Z][A-Z_-]*) +(?P<url>[^ ].*?)(?: (?P<protocol>HTTP/[\d.]+))?$"
    )
    method, url, protocol = (pc.struct_field(parts, index) for index in range(3))
    return method, pc.coalesce(url, only(pc.starts_with(lines, "/"), lines)), protocol


def _halves(texts: Column, separator: str) -> tuple[Column, Column]:
    """The text before the first separator, and the text after it or null."""
    pieces = pc.split_pattern(texts, separator, max_splits=1)
    offsets = pieces.offsets.to_numpy()
    counts = np.diff(offsets)
    first, second = (
        pieces.values.take(pa.array(offsets[:-1] + i, mask=counts <= i)) for i in (0, 1)
    )
    return first, second


def _decoded(texts: Column) -> Column:
    if not may_contain(texts, "%", "+"):
        return texts
    encoded = pc.match_substring_regex(texts, "[%+]")
    return pc.coalesce(map_distinct(only(encoded, texts), unquote_plus), texts)


def _group(texts: Column, pattern: str) -> Column:
    return pc.struct_field(pc.extract_regex(texts, pattern), 0)


def _by_pattern(patterns: Mapping[str, str]) -> dict[str, str]:
    return {pattern: name for name, pattern in patterns.items()}


def _first_fit(texts: Column, names: Mapping[str, str]) -> Column:
    """The name of the first pattern that each text fits."""
    found = pa.nulls(len(texts), pa.string())
    for pattern, name in reversed(list(names.items())):
        found = pc.if_else(pc.match_substring_regex(texts, pattern), name, found)
    return found
