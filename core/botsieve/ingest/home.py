"""Where a site seems to be at home, to suggest its settings before the first import."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pyarrow.compute as pc

from botsieve.ingest.fields.addresses import visitor_addresses
from botsieve.ingest.fields.countries import countries, country_code
from botsieve.ingest.fields.rows import Rows
from botsieve.ingest.fields.tables import TableFile
from botsieve.ingest.lookups.networks import Networks
from botsieve.ingest.vectors import map_distinct, tally

_ROWS_JUDGED = 20_000
_OFFSET = re.compile(r":\d\d(?:\.\d+)? ?([+-])(\d\d):?(\d\d)$")


@dataclass(frozen=True)
class Home:
    country: str
    time_zone: str
    currency: str


def suggested_home(file: TableFile) -> Home | None:
    """By the country of most visitors outside data centres, and the offset of the file's times."""
    batch = next((batch for batch in file.source.batches() if batch.cells.num_columns), None)
    if batch is None:
        return None
    rows = file.rows(batch)
    country = countries().get(_commonest_country(rows) or "")
    if not (country and country.zones and country.currency):
        return None
    return Home(country.code, _zone_among(country.zones, rows), country.currency)


def _commonest_country(rows: Rows) -> str | None:
    seen = tally(map_distinct(rows["country"][:_ROWS_JUDGED], country_code))
    if not seen:
        peers, forwarded = rows["ip"][:_ROWS_JUDGED], rows["forwarded_for"][:_ROWS_JUDGED]
        networks = Networks().look_up(
            pc.unique(visitor_addresses(peers, forwarded, [])).drop_null()
        )
        homes = networks.filter(~pc.field("hosting") & pc.field("network_kind").is_null())
        seen = tally(homes["country"])
    return max(seen, key=seen.__getitem__, default=None)


def _zone_among(zones: list[str], rows: Rows) -> str:
    written = _OFFSET.search("".join(rows["time"].drop_null()[:1].to_pylist()))
    if not written:
        return zones[0]
    sign, hours, minutes = written.groups()
    offset = timedelta(hours=int(hours), minutes=int(minutes)) * int(f"{sign}1")
    seasons = [datetime(datetime.now().year, month, 1) for month in (1, 7)]
    fitting = (zone for zone in zones if offset in map(ZoneInfo(zone).utcoffset, seasons))
    return next(fitting, zones[0])
