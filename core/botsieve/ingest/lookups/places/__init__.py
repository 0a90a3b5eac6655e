"""Countries, capitals and cities from 15,000 people, by GeoNames (geonames.org, CC BY 4.0)."""

from pathlib import Path

COUNTRIES = Path(__file__).with_name("countries.parquet")
"""code, iso3, name, currency, and zones with the most populous first"""
CITIES = Path(__file__).with_name("cities.parquet")
"""name, country, lat, lon, population. The largest first."""
