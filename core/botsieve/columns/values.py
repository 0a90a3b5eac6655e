"""From a cell's text to a small value: a label, a flag, an AS number or a term of HTTP."""

import re

_TRUE = {"true", "t", "yes", "y", "ja", "sant", "wahr", "vrai"}
_FALSE = {"false", "f", "no", "n", "nej", "nein", "falskt", "falsch", "faux"}
_SPAM = _TRUE | {"spam", "bot", "crawler", "fraud", "invalid"}
_HAM = _FALSE | {"ham", "human", "ok", "valid", "normal", "legit", "not spam"}

UNKNOWN_LABEL = -1


def label(text: str) -> int | None:
    """1 for spam, 0 for ham, `UNKNOWN_LABEL`, or None if the text is no label.

    The thesis's site writes the id of the removal, so any number above 0 is spam.
    """
    word = text.lower()
    if word in _SPAM or word in _HAM:
        return int(word in _SPAM)
    if word in ("unknown", "unreviewed", "?", "-1", "-1.0"):
        return UNKNOWN_LABEL
    number = _whole_number(text)
    return None if number is None else int(number > 0)


def flag(text: str) -> bool | None:
    word = text.lower()
    number = _whole_number(text)
    return word in _TRUE if word in _TRUE | _FALSE else None if number is None else number > 0


def as_number(text: str) -> int | None:
    """3301, AS3301 or "AS3301 Telia". 0 is how databases say unknown."""
    found = re.match(r"ASN? ?([0-9]+)", text, re.IGNORECASE)
    number = _whole_number(found[1] if found else text)
    return number if number and number < 2**32 else None


def status_code(text: str) -> int | None:
    number = _whole_number(text)
    return number if number and 100 <= number <= 999 else None


def protocol(text: str) -> str | None:
    """Such as HTTP/1.1. A column of this name may hold the scheme, which is something else."""
    return text.upper() if re.fullmatch(r"HTTP/[0-9](\.[0-9])?", text, re.IGNORECASE) else None


def _whole_number(text: str) -> int | None:
    """Also as spreadsheets and pandas write it: 12.0, 12,00 or 1 200."""
    if re.fullmatch(r"[1-9][0-9]{0,2}([\s,.'][0-9]{3}){1,5}", text):
        return int(re.sub(r"[^0-9]", "", text))
    found = re.fullmatch(r"\+?([0-9]{1,30})([.,]0+)?", text)
    return int(found[1]) if found else None
