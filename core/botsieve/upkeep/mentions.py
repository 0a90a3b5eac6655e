"""Find an address or a user id in text, as a whole word and however it is spelled."""

import ipaddress
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any
from urllib.parse import quote, quote_plus

# Where a word begins: not inside one, nor after a number's point, but also after %2F or \n.
_START = re.compile(r"(?:(?<![^\W_])(?<!\d\.)|(?<=\d\.)(?!\d)|(?<=%[0-9a-f]{2})|(?<=\\[nt]))(?=\S)")
_END = re.compile(r"(?![^\W_])(?!(?<=\d)\.\d)")
_IPV6 = re.compile(r"(?:[0-9a-f]{0,4}:){2,7}(?:[0-9a-f]{1,4}|(?<=::))")
_USER = r"""(?:user|uid)s?(?:[ _-]?id)?["']?[ :=/]{1,2}["']?"""
_AFTER_USER = re.compile(f"{_USER}$")
_IN_A_FILTER = re.compile(r'user_id (?:!?= |(?:not )?in \((?:[^()]*, )?)"?$')
# A key, a feature's name or the like, which a program reads. A user may be called "store".
_PROGRAM_WORD = re.compile(r"[a-z]+(?:_[a-z0-9]+)*(?::|$)")


class Mentions:
    """Strikes names from text. A short id such as 42 is a name only after the word "user".

    The names in `typed` are looked for in every spelling; the `stored` ones, which may be
    millions, only as Botsieve writes them.
    """

    def __init__(
        self, typed: Iterable[str], stored: Iterable[str], stand_in: Callable[[str], str]
    ) -> None:
        spelled = {_lower(text): name for name in typed for text in _spellings(name)}
        self._names = {_lower(name): name for name in stored} | spelled
        self._lengths = sorted({len(text) for text in self._names}, reverse=True)
        self._initials = {text[:1] for text in self._names}
        self._stand_in = stand_in
        self.redact = cache(self._redact)
        patterns = [_USER * _is_short(text) + _escaped(text) for text in spelled]
        patterns += [":[0-9a-f]*:"] * any(":" in text for text in spelled)
        self.prefilter = f"(?i){'|'.join(patterns)}" if spelled else None
        """A regular expression that every text with a typed name in it matches."""

    def anywhere_in(self, text: str) -> bool:
        """Also where a short id might be something else, as in a log's raw line."""
        return any(self._found(text, doubtful=True))

    def redact_json(self, document: str) -> str:
        """JSON with the names struck from its texts, and the very same where it has none."""
        before = json.loads(document)
        after = self._redact_value(before)
        return document if after == before else json.dumps(after, ensure_ascii=False)

    def _redact_value(self, value: Any) -> Any:
        match value:
            case str():
                kept = word.end() if (word := _PROGRAM_WORD.match(value)) else 0
                return value[:kept] + self.redact(value[kept:])
            case list():
                return [self._redact_value(item) for item in value]
            case dict():
                return {self._redact_value(k): self._redact_value(v) for k, v in value.items()}
        return value

    def _redact(self, text: str) -> str:
        pieces, done = [], 0
        for start, end, name in self._found(text, doubtful=False):
            if start >= done:
                pieces += [text[done:start], self._stand_in(name)]
                done = end
        return "".join([*pieces, text[done:]])

    def _found(self, text: str, *, doubtful: bool) -> Iterator[tuple[int, int, str]]:
        text = _lower(text)
        for start in (found.start() for found in _START.finditer(text)):
            if (run := _IPV6.match(text, start)) and (address := _address(run[0])):
                if str(address) in self._names:  # its zeros can be spelled in too many ways
                    yield start, run.end(), self._names[str(address)]
                continue
            if text[start] not in self._initials:
                continue
            for word in (text[start : start + length] for length in self._lengths):
                end = start + len(word)
                if word in self._names and _END.match(text, end):
                    called_user = _AFTER_USER.search(text, max(start - 16, 0), start)
                    called_user = called_user or _IN_A_FILTER.search(text, 0, start)
                    if doubtful or called_user or not _is_short(word):
                        yield start, end, self._names[word]
                        break


def _spellings(name: str) -> set[str]:
    texts = {name, json.dumps(name)[1:-1]}
    if address := _address(name):
        texts |= {address.exploded, str(int(address))}
        if address.version == 4:
            texts |= {
                name.replace(".", "-"),
                ".".join(f"{octet:03}" for octet in address.packed),
                str(int.from_bytes(address.packed, signed=True)),
            }
    return {each for text in texts for each in (text, quote(text, safe=""), quote_plus(text))}


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_short(word: str) -> bool:
    return len(word) < (5 if word.isdigit() else 3)


def _lower(text: str) -> str:
    """Of the same length, so that positions carry over. Only İ would grow."""
    return text.replace("İ", "i").lower()


def _escaped(text: str) -> str:
    """For DuckDB's regular expressions, which refuse some of Python's escapes."""
    return "".join(char if char.isalnum() else rf"\x{{{ord(char):x}}}" for char in text)
