"""Countries, however a file spells them."""

import re
from functools import cache

import pyarrow.parquet

from botsieve.ingest.lookups.places import COUNTRIES


def country_code(text: str) -> str | None:
    """The two-letter code, from itself, the three-letter code or the English name."""
    if re.fullmatch("[A-Za-z]{2}", text):
        return {"UK": "GB", "ZZ": None, "XX": None}.get(text.upper(), text.upper())
    return _countries().get(text.lower())


@cache
def _countries() -> dict[str, str]:
    countries = pyarrow.parquet.read_table(COUNTRIES).to_pylist()
    return {c[key].lower(): c["code"] for c in countries for key in ("name", "iso3")}
