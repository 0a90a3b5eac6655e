"""Large simulated logs as CSV files."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

import duckdb
import pyarrow.parquet

from botsieve.installation import CONSOLE_FOLDER
from botsieve.simulate.files import write_world
from botsieve.simulate.world import World

# The simulator's 10.0.0.0/8 is spread over eight public /8s, a /19 at a time, and its network
# columns are dropped, so that every address has to be looked up.
_PUBLIC = """
    SELECT * EXCLUDE (asn, host, range, country) REPLACE (
        from_ip_int + if(from_ip_int >> 24 = 10, (68 + (from_ip_int >> 13) % 8) << 24, 0)
            AS from_ip_int
    )
    FROM clicks
"""
AWKWARD = {
    "One address with half of all clicks": (
        "if(click_id % 2 = 0, 1311768467, from_ip_int) AS from_ip_int"
    ),
    "A fifth of the clicks in one second": (
        "if(click_id % 5 = 0, (SELECT median(tidpunkt) FROM clicks), tidpunkt) AS tidpunkt"
    ),
    "Every click from a new address": "(78::BIGINT << 24) + click_id * 23 AS from_ip_int",
}


def click_months(
    folder: Path, months: int, clicks_per_month: int, start: date = World.start
) -> Iterator[Path]:
    world = World(seed=302, start=start, months=months, clicks_per_month=clicks_per_month)
    for file in write_world(world, folder):
        yield rewritten(file, _PUBLIC, file.with_suffix(".csv"))
        file.unlink()


def rewritten(source: Path, query: str, target: Path) -> Path:
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        read = database.read_csv if source.suffix == ".csv" else database.read_parquet
        read(str(source)).create_view("clicks")
        database.sql(query).write_csv(str(target))
    return target


def request_month(folder: Path, requests: int) -> Path:
    """The sample's last month, with each of its users repeated under new names."""
    sample = CONSOLE_FOLDER / "sample_data/requests-2025-11.parquet"
    copies = round(requests / pyarrow.parquet.read_metadata(sample).num_rows)
    repeated = f"""
        SELECT * EXCLUDE (copy) REPLACE (user_id || '-' || copy AS user_id,
            time + to_seconds(copy) AS time, url || '&client=' || copy AS url)
        FROM clicks, range({copies}) AS copies(copy) ORDER BY 1
    """
    return rewritten(sample, repeated, folder / "requests.csv")
