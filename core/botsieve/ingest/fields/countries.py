"""Countries, however a file spells them."""

import re
from dataclasses import dataclass
from functools import cache

import pyarrow.parquet

from botsieve.ingest.lookups.places import COUNTRIES


@dataclass(frozen=True)
class Country:
    code: str
    iso3: str
    name: str
    currency: str
    zones: list[str]


@cache
def countries() -> dict[str, Country]:
    """By two-letter code."""
    rows = pyarrow.parquet.read_table(COUNTRIES).to_pylist()
    return {row["code"]: Country(**row) for row in rows}


def country_code(text: str) -> str | None:
    """The two-letter code, from itself, the three-letter code or the English name."""
    if re.fullmatch("[A-Za-z]{2}", text):
        return {"UK": "GB", "ZZ": None, "XX": None}.get(text.upper(), text.upper())
    return _by_name().get(text.lower())


@cache
def _by_name() -> dict[str, str]:
    known = countries().values()
    return {
        name.lower(): country.code for country in known for name in (country.name, country.iso3)
    }
