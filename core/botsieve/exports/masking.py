"""Take out of free text what a store must not be told: addresses, other stores and notes."""

import ipaddress
import re
from collections.abc import Callable, Iterable

from botsieve.causes.deny_list import SENTENCE
from botsieve.review.standing import DENIAL_REASON
from botsieve.workspace import Snapshot

_IPV4 = re.compile(r"(?<!\d)(\d{1,3})([.-])(\d{1,3})\2\d{1,3}\2\d{1,3}(?!\d)")
_IPV6 = re.compile(r"(?<![0-9a-z])[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,8}", re.IGNORECASE)
_HIDDEN = "[another store]"
_BEFORE_A_NOTE = [text.removesuffix(": {}") for text in (SENTENCE, DENIAL_REASON)]


def mask_address(address: str) -> str:
    """198.51.100.7 becomes 198.51.x.x, and 2001:db8:1::7 becomes 2001:db8:x."""
    masked = _mask_addresses(address)
    return "[host name]" if re.search(r"[g-wyz]", masked) or masked == address else masked


def masker(
    own: tuple[str, str | None], stores: Iterable[tuple[str, str | None]], hosts: Iterable[str]
) -> Callable[[str], str]:
    """A function that makes text fit for the store `own`. A store is its id and its name.

    `hosts` are the host names that the log has in place of addresses.
    """
    others = [store for store in stores if store[0] != own[0]]
    ids = [store_id for store_id, _ in others]
    # A bare number or letter is more likely a count or a word than a store's id.
    names = [name for store in others for name in store if name and name[2:] and not name.isdigit()]
    swaps = dict.fromkeys(map(str.lower, names), _HIDDEN)
    swaps |= dict.fromkeys(map(str.lower, hosts), "[host name]")
    swaps |= {name.lower(): name for name in own if name}  # it may hold another store's name
    named = re.compile(rf"(?<!\w)(?:{_any_of(swaps)})(?!\w)", re.IGNORECASE)
    listed = re.compile(
        r"(?<!\[another )\b((?:store|shop|merchant|ftgid|butik)s?(?:[ _]id)?\W{1,3})"
        r"(\w+(?:(?:, | and | & |/)\w+)*)",
        re.IGNORECASE,
    )
    numbered = re.compile(rf"(?<!\w)(?:{_any_of(ids)})(?!\w)")

    def mask(text: str) -> str:
        text = named.sub(lambda found: swaps.get(found[0].lower(), _HIDDEN), text)
        text = _mask_addresses(text)
        return listed.sub(lambda found: found[1] + numbered.sub(_HIDDEN, found[2]), text)

    return mask


def without_notes(snapshot: Snapshot) -> Callable[[str], str]:
    """A function that cuts a list entry's note from the reason or sentence that quotes it."""
    # Evidence is kept a sentence a line, so the later lines of a note come by themselves.
    notes = snapshot.rows("SELECT note FROM list_entries")
    later_lines = {line for (note,) in notes for line in note.split("\n")[1:]}

    def cut(text: str) -> str:
        opening = text.partition(": ")[0]
        return opening if opening in _BEFORE_A_NOTE else "" if text in later_lines else text

    return cut


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"


def _mask_addresses(text: str) -> str:
    return _IPV6.sub(_mask_ipv6, _IPV4.sub(r"\1\2\3\2x\2x", text))


def _mask_ipv6(found: re.Match[str]) -> str:
    """The pattern also finds clock times, and takes in the colons of the sentence around it."""
    text = found[0]
    for candidate in (text, text.removesuffix(":"), text.removeprefix(":"), text.partition(":")[2]):
        try:
            groups = ipaddress.IPv6Address(candidate).exploded.split(":")
        except ValueError:
            continue
        return text.replace(candidate, f"{int(groups[0], 16):x}:{int(groups[1], 16):x}:x")
    return text if text.count(":") < 4 and "::" not in text else "[address]"
