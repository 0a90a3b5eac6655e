"""Hash the values of URL parameters that the settings name as secret."""

import re
from collections.abc import Callable, Collection

import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.fields.column_names import name_key
from botsieve.ingest.vectors import Column, map_distinct, only


class Secrets:
    """Equal values get equal hashes, so a token that never changes still shows."""

    def __init__(self, names: Collection[str], hashed: Callable[[str], str]) -> None:
        spellings = ("[-_.]?".join(key) for name in names if (key := name_key(name)))
        # A parameter's value may be a whole URL, escaped, with secrets of its own.
        self._start = rf"(?i)(?:^|[?&;#,\s\x22]|%3F|%26)_?(?:{'|'.join(spellings) or '$'})(?:=|%3D)"
        self._pair = re.compile(rf'({self._start.removeprefix("(?i)")})([^?&#\s"]+)', re.IGNORECASE)
        self._hashed = hashed

    def hide(self, texts: pa.Array) -> Column:
        """URLs, or lines that hold some."""
        if not pc.any(pc.match_substring_regex(texts, self._start)).as_py():
            return texts
        # Whole URLs seldom repeat, but their pieces do.
        pieces = pc.split_pattern(texts, "&")
        secret = only(pc.match_substring_regex(pieces.values, self._start), pieces.values)
        hidden = pc.coalesce(map_distinct(secret, self.hide_in), pieces.values)
        return pc.binary_join(
            pa.ListArray.from_arrays(pieces.offsets, hidden, mask=texts.is_null()), "&"
        )

    def hide_in(self, text: str) -> str:
        return self._pair.sub(lambda found: found[1] + self._hashed(found[2]), text)
