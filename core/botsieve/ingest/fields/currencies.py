"""Notice an amount that is in another currency than the workspace's. Nothing is converted."""

import re

_SIGNS = {
    "€": "EUR",
    "£": "GBP EGP",
    "US$": "USD",
    "$": "USD CAD AUD NZD HKD SGD TWD MXN ARS CLP COP",
    "¥": "JPY CNY",
    "kr": "SEK NOK DKK ISK",
    "zł": "PLN",
    "kč": "CZK",
}
# In a heading, three capitals are as likely to be CPC or VAT.
_CODES = {*" ".join(_SIGNS.values()).split(), "CHF", "HUF", "RON", "TRY", "INR", "BRL", "ZAR"}
CURRENCY = r"[$€£¥]|US\$|[A-Z]{3}|[Kk][Rr]|zł|Kč"
"""A pattern for a currency beside an amount."""


def is_foreign(written: str, currency: str) -> bool:
    """Whether a code or a sign cannot stand for the currency."""
    codes = _SIGNS.get(written) or _SIGNS.get(written.lower()) or written.upper()
    return currency not in codes.split()


def currency_in_name(column: str) -> str | None:
    """That of "Price (EUR)", "Rate in €" or cpc_usd."""
    words = re.findall(r"US\$|[$€£¥]|[^\W\d_]+", column)
    named = (word for word in words if word.upper() in _CODES or word in _SIGNS)
    return next(named, None)
