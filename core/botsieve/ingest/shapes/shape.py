"""A URL's shape: its path with * for each part that varies, and {store} where the store is named.

/product/*, /go/{store}/* and /away?shop={store} are shapes. Only the path decides what fits one.
"""

import re
from dataclasses import dataclass, replace
from typing import Self

ANY, STORE = "*", "{store}"
_WRITTEN = re.compile(r"(/[^?#\s]*)(?:\?([^=&{}\s]+)=\{store\})?")


@dataclass(frozen=True)
class Shape:
    parts: tuple[str, ...]
    store: int | str | None = None
    """The index of the part that names the store, or the name of the parameter that does."""

    @classmethod
    def read(cls, text: str) -> Self:
        written = _WRITTEN.fullmatch(text.strip())
        parts = [part for part in written[1].split("/") if part] if written else []
        mixed = any(set(part) & set("*{}") for part in parts if part not in (ANY, STORE))
        if not written or mixed or text.count(STORE) > 1:
            raise ValueError(
                f"{text} is not a URL shape. Write a path with * for each whole part that varies, "
                "and {store} at most once: /product/*, /go/{store}/* or /away?shop={store}"
            )
        store = parts.index(STORE) if STORE in parts else written[2]
        return cls(tuple(parts)).naming(store)

    def __str__(self) -> str:
        parts = (STORE if index == self.store else part for index, part in enumerate(self.parts))
        return "/" + "/".join(parts) + f"?{self.store}={STORE}" * isinstance(self.store, str)

    def naming(self, store: int | str | None) -> Self:
        parts = tuple(ANY if index == store else part for index, part in enumerate(self.parts))
        return replace(self, parts=parts, store=store)

    @property
    def breadth(self) -> tuple[int, list[bool]]:
        """Of the shapes that a URL fits, the narrowest holds: that with the fewest and last *."""
        return self.parts.count(ANY), [part == ANY for part in self.parts]

    @property
    def pattern(self) -> str:
        """A regular expression for the path, with the group `store` if a part names it."""
        parts = [
            "(?P<store>[^/]+)" if index == self.store else "[^/]+" if part == ANY else _exact(part)
            for index, part in enumerate(self.parts)
        ]
        return "^/+" + "/+".join(parts) + "/*$"

    def covers(self, other: "Shape") -> bool:
        return len(self.parts) == len(other.parts) and all(
            mine in (ANY, theirs) for mine, theirs in zip(self.parts, other.parts, strict=True)
        )


def _exact(part: str) -> str:
    return "".join(c if c.isascii() and c.isalnum() else f"\\x{{{ord(c):x}}}" for c in part)
