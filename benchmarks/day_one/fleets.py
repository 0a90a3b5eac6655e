"""Simulated fleets, planted in a real log: home addresses that ask for a page or two each."""

import ipaddress
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.day_one.disguises import SEARCH_ENGINE, Trial, browsers_of
from benchmarks.day_one.lines import TIME_FORMAT
from botsieve.ingest.lookups.networks import Networks

ADDRESSES = 900

Browsers = Callable[[list[str], np.random.Generator], list[str]]
"""From the browsers of the site's people to one for each address of the fleet."""


def _one_browser(own: list[str], rng: np.random.Generator) -> list[str]:
    return [own[rng.integers(len(own))]] * ADDRESSES


def _made_up(_: list[str], rng: np.random.Generator) -> list[str]:
    systems = ["Windows NT 6.1", "Windows NT 5.1", "X11; Linux i686", "Macintosh; Intel Mac OS X"]
    return [
        f"Mozilla/5.0 ({rng.choice(systems)}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/"
        f"{rng.integers(13, 64)}.0.{rng.integers(800, 3300)}.{rng.integers(200)} Safari/537.36"
        for _ in range(ADDRESSES)
    ]


def _own_mix(own: list[str], rng: np.random.Generator) -> list[str]:
    return list(rng.choice(own, ADDRESSES))


FLEETS: dict[str, Browsers] = {
    "one browser": _one_browser,
    "made-up browsers": _made_up,
    "the site's own mix": _own_mix,
}


def with_fleet(trial: Trial, browsers: Browsers, seed: int, *, from_search: bool = False) -> Trial:
    """The fleet takes the place of the trial's bots. It is spread over the whole log, at the
    hours of the site's people, and asks for pages that the site has."""
    rng, lines = np.random.default_rng(seed), trial.lines
    members = pd.DataFrame(
        {
            "ip": _home_addresses(rng),
            "agent": browsers(browsers_of(lines, trial.people), rng),
            "time": rng.choice(lines.loc[lines["ip"].isin(trial.people), "time"], ADDRESSES),
        }
    )
    asked = members.loc[members.index.repeat(rng.integers(1, 3, ADDRESSES))]
    time = pd.to_datetime(asked["time"], utc=True)
    time += pd.to_timedelta(rng.integers(0, 120, len(asked)), "s")
    served = lines["request"].str.startswith("GET ") & (lines["status"] == "200")
    pages = lines.loc[served & ~lines["is_file"], "path"].unique()
    planted = asked.assign(
        time=time,
        stamp=time.dt.strftime(TIME_FORMAT),
        request=[f"GET {page} HTTP/1.1" for page in rng.choice(pages, len(asked))],
        status="200",
        size="20000",
        referrer=SEARCH_ENGINE if from_search else "-",
        is_file=False,
    )
    return Trial(pd.concat([lines, planted]), pd.Index(members["ip"]), trial.people)


def _home_addresses(rng: np.random.Generator) -> list[str]:
    """Drawn from all routed addresses that are no data centre's."""
    numbers = rng.integers(1 << 24, 224 << 24, 10 * ADDRESSES).tolist()
    drawn = pd.Series([str(ipaddress.ip_address(number)) for number in numbers])
    networks = Networks().look_up(pa.array(drawn, pa.string())).to_pandas()
    return list(drawn[networks["asn"].notna() & networks["hosting"].ne(True)][:ADDRESSES])
