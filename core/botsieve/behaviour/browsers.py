"""What a user agent claims to be, and whether a person could be behind it on a given day."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import ua_parser

# Some major versions with the year of their release. Those between came at an even pace.
_RELEASES = {
    "Chrome": {1: 2008.9, 5: 2010.4, 10: 2011.2, 30: 2013.8, 50: 2016.3, 70: 2018.8, 94: 2021.7}
    | {120: 2023.9, 140: 2025.7},
    "Firefox": {1: 2004.9, 3: 2008.5, 4: 2011.2, 30: 2014.4, 60: 2018.4, 71: 2019.9, 100: 2022.3}
    | {140: 2025.5},
    "IE": {4: 1997.7, 6: 2001.6, 7: 2006.8, 8: 2009.2, 9: 2011.2, 10: 2012.8, 11: 2015.6},
    "Safari": {3: 2007.5, 5: 2010.4, 6: 2012.6, 18: 2024.7, 26: 2025.7},
    "Opera": {7: 2003.1, 9: 2006.5, 10: 2009.7, 12: 2012.5},
}
# Most browsers are built on one of these, and name its version beside their own.
_ENGINES = {
    "Chrome": r"(?:Chrome|CriOS)/(\d+)",
    "Firefox": r"Firefox/(\d+)",
    "IE": r"(?:MSIE |Trident/7.*rv:)(\d+)",
    "Opera": r"^Opera/.*Presto.*Version/(\d+)",
    "Safari": r"Version/(\d+).*Safari/",
}
_BROWSER = re.compile(r"Mozilla/\d\.\d+ ?[(\[]|Opera/|UCWEB/|Lynx/|w3m/|E?Links ")
_APP = re.compile(r"Dalvik/|CFNetwork/|okhttp/|Android|iPhone|iOS")
_NAMES_ITSELF = re.compile(r"https?://|www\.|\w@\w|(?<!cu)bot\b|spider|crawl|headless", re.I)
_IMPOSSIBLE = re.compile(
    r"Windows NT [56]\.[01].*Chrome/1[1-9]\d"  # Chrome left Windows 7 at version 109
    r"|Chrome/(?:[3-9]\d|1\d\d)\.\d+\.\d{1,3}\.[1-9]"  # its builds passed 1000 in version 19
    r"|Chrome/\d+\.\d+\.\d+ |Safari/537\.3$|\)Gecko|AppleWebKit/[\d.]+\(|Mozlila|Moblie"
)


@dataclass(frozen=True)
class Browser:
    name: str
    """Such as "Chrome 71"."""
    is_tool: bool
    """No browser and no phone's app: a script, a library, or nothing at all."""
    is_impossible: bool
    """Misspelt, or a version that never ran on its system."""
    released: float
    """The year of its version, or NaN where that is unknown."""


@lru_cache(maxsize=2**17)
def browser_of(agent: str) -> Browser:
    parsed = ua_parser.parse_user_agent(agent)
    name = f"{parsed.family} {parsed.major or ''}".strip() if parsed else agent[:40] or "No agent"
    known = _BROWSER.match(agent) or _APP.search(agent)
    is_tool = not known or bool(_NAMES_ITSELF.search(agent))
    return Browser(name, is_tool, bool(_IMPOSSIBLE.search(agent)), _released(agent))


def _released(agent: str) -> float:
    for engine, pattern in _ENGINES.items():
        if found := re.search(pattern, agent):
            versions, years = zip(*_RELEASES[engine].items(), strict=True)
            return float(np.interp(int(found[1][:4]), versions, years, right=np.nan))
    return np.nan
