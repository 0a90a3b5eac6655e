"""Simulated logs, lists and rates of the sizes that are measured."""

from datetime import date, timedelta
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from benchmarks.scale.logs import rewritten
from botsieve.workspace import Workspace

_FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
_NINE_COLUMNS = """
    SELECT click_id, tidpunkt, from_ip_int::UINTEGER AS number, ftgid, pris_id, product_id,
        category_id, price, user_id
    FROM clicks
"""
_DOTTED = "concat_ws('.', {0} >> 24, {0} >> 16 & 255, {0} >> 8 & 255, {0} & 255)"


def days_of(month: Path, folder: Path) -> list[Path]:
    """A month's clicks as a CSV file for each day."""
    folder.mkdir()
    with duckdb.connect() as database:
        database.read_csv(str(month)).create("clicks")
        day = "(tidpunkt AT TIME ZONE 'Europe/Stockholm')::DATE"
        for (each,) in database.sql(f"SELECT DISTINCT {day} FROM clicks").fetchall():
            database.sql(f"FROM clicks WHERE {day} = '{each}'").write_csv(
                str(folder / f"{each}.csv")
            )
    return sorted(folder.iterdir())


def nine_columns(month: Path, target: Path) -> Path:
    query = f"SELECT * EXCLUDE (number), {_DOTTED.format('number')} AS ip FROM ({_NINE_COLUMNS})"
    return rewritten(month, query, target)


def access_log(month: Path, lines: int, target: Path) -> Path:
    """In the combined format: each click is a page, with a style sheet and an image."""
    query = f"""
        SELECT format('{{}} - - [{{}} +0000] "GET {{}} HTTP/1.1" 200 {{}} "{{}}" "{_FIREFOX}"',
            {_DOTTED.format("from_ip_int")},
            strftime(tidpunkt AT TIME ZONE 'UTC', '%d/%b/%Y:%H:%M:%S'),
            ['/shop/' || ftgid || '/product/' || product_id, '/site.css',
                '/images/' || product_id || '.jpg'][part],
            1000 + click_id % 9000,
            if(part = 1, 'https://search.example/', 'https://site.example/shop/' || ftgid))
        FROM (FROM read_csv($month) LIMIT {lines // 3}), range(1, 4) AS parts(part)
        ORDER BY tidpunkt, click_id, part
    """
    with duckdb.connect() as database:
        rows = database.sql(query, params={"month": str(month)})
        rows.write_csv(str(target), header=False, quotechar="", sep="\t")
    return target


def small_months(months: int, target: Path) -> Path:
    """Fifty clicks a month."""
    draw, count = np.random.default_rng(0), 50 * months
    firsts = pd.date_range("2020-01-02", periods=months, freq=pd.DateOffset(months=1))
    pd.DataFrame(
        {
            "time": firsts.repeat(50)
            + pd.to_timedelta(draw.integers(26 * 86_400, size=count), "s"),
            "ip": [f"192.0.2.{number}" for number in draw.integers(250, size=count)],
            "store_id": draw.integers(5, size=count),
            "price": 2,
        }
    ).to_csv(target, index=False)
    return target


def list_many(workspace: Workspace, entries: int) -> None:
    """Addresses and ranges on both lists, in one write. Few of them have clicked."""
    with workspace.write("add to list") as change:
        change.execute(
            f"""
            INSERT INTO list_entries
            SELECT n + 1, if(n % 4 < 2, 'deny', 'allow'), if(n % 2 = 0, 'address', 'range'),
                concat_ws('.', 78 + n % 7, n // 256 % 256, n % 256, if(n % 2 = 0, '7', '0/24')),
                'Listed', NULL, false, 'benchmark', now()::TIMESTAMP, NULL
            FROM range({entries}) AS numbers(n)
            """
        )


def dated_rates(stores: list[str], first: date, rates: int, target: Path) -> Path:
    """A tenth are daily rates for all stores, and the others daily rates of a hundred stores."""
    rows = [("", first - timedelta(number - 30)) for number in range(rates // 10)]
    days = (rates - len(rows)) // 100
    rows += [(store, first - timedelta(n - 30)) for store in stores[:100] for n in range(days)]
    table = pd.DataFrame(rows, columns=["store_id", "valid_from"])
    table.assign(rate=1 + table.index % 7 / 4).to_csv(target, index=False)
    return target
