"""Stand-in labels for a log that has none: disguised crawlers against evident people."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

SEARCH_ENGINE = "https://www.google.com/"
_SEARCH_ENGINES = r"^https?://(?:[\w-]+\.)*(?:google|bing|yahoo|duckduckgo|yandex|baidu)\."


@dataclass(frozen=True)
class Trial:
    """A log, and the addresses in it that are judged. Everyone else stays in and is not."""

    lines: pd.DataFrame
    bots: pd.Index
    people: pd.Index


def disguised(lines: pd.DataFrame, seed: int, *, warm_and_bookmarked: bool = False) -> Trial:
    """Crawlers get the browsers of the site's people, and a third a search engine as referrer.

    A third of the people lose their files, as with a warm cache, and another third their outside
    referrer, as with a bookmark. With `warm_and_bookmarked` the same third loses both, which
    leaves nothing in their lines that speaks for a person.
    """
    rng, ip = np.random.default_rng(seed), lines["ip"]
    searched = lines["referrer"].str.contains(_SEARCH_ENGINES)
    addresses = (
        lines.assign(searched=searched)
        .groupby("ip")
        .agg({"declared": "mean", "searched": "any", "is_code": "any", "is_file": "sum"})
    )
    bots = addresses.query("declared == 1").index
    people = addresses.query("declared == 0 and searched and is_code and is_file >= 3").index

    browsers = browsers_of(lines, people)
    disguise = pd.Series(rng.choice(browsers, len(bots)), index=bots)
    from_search = ip.isin(_thirds(bots, rng)[0]) & ~lines["is_file"]
    warm, bookmarked, _ = _thirds(people, rng)
    bookmarked = warm if warm_and_bookmarked else bookmarked
    referrer = lines["referrer"].mask(from_search, SEARCH_ENGINE)
    changed = lines.assign(
        agent=ip.map(disguise).fillna(lines["agent"]),
        referrer=referrer.mask(ip.isin(bookmarked) & searched, "-"),
    )
    return Trial(changed[~(ip.isin(warm) & lines["is_file"])], bots, people)


def password_guessers(lines: pd.DataFrame, people: pd.Index) -> Trial:
    """The log as it is. The guessers name no crawler, post to WordPress's sign-in and load no
    file."""
    posts = lines["request"].str.contains(r"^POST \S*/(?:wp-login|xmlrpc)\.php")
    others = lines.loc[lines["is_file"] | lines["declared"], "ip"]
    guessers = lines.loc[posts & ~lines["ip"].isin(others), "ip"]
    return Trial(lines, pd.Index(guessers.unique()), people)


def browsers_of(lines: pd.DataFrame, people: pd.Index) -> list[str]:
    """One user agent for each of them."""
    return list(lines[lines["ip"].isin(people)].drop_duplicates("ip")["agent"])


def _thirds(addresses: pd.Index, rng: np.random.Generator) -> list[np.ndarray]:
    return np.array_split(rng.permutation(addresses), 3)
