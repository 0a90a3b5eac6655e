"""User agents. Simulated clicks refer to them by position in `AGENTS`."""

from numpy.random import Generator

from botsieve.simulate.draws import Ints, Lottery, zipf

_BLINK = "AppleWebKit/537.36 (KHTML, like Gecko)"
_WEBKIT = "AppleWebKit/605.1.15 (KHTML, like Gecko)"
_WINDOWS = "Windows NT 10.0; Win64; x64"
_MAC = "Macintosh; Intel Mac OS X 10_15_7"
_VERSIONS = ((140, "18.6"), (139, "18.5"), (138, "18.3"), (131, "17.6"), (120, "16.6"))

_DESKTOP = [
    f"Mozilla/5.0 {agent}"
    for major, safari in _VERSIONS
    for agent in (
        f"({_WINDOWS}) {_BLINK} Chrome/{major}.0.0.0 Safari/537.36",
        f"({_WINDOWS}) {_BLINK} Chrome/{major}.0.0.0 Safari/537.36 Edg/{major}.0.0.0",
        f"({_MAC}) {_WEBKIT} Version/{safari} Safari/605.1.15",
        f"({_MAC}) {_BLINK} Chrome/{major}.0.0.0 Safari/537.36",
        f"({_WINDOWS}; rv:{major}.0) Gecko/20100101 Firefox/{major}.0",
        f"(X11; Linux x86_64) {_BLINK} Chrome/{major}.0.0.0 Safari/537.36",
    )
]
_PHONE = [
    f"Mozilla/5.0 {agent}"
    for major, safari in _VERSIONS
    for agent in (
        f"(iPhone; CPU iPhone OS {safari.replace('.', '_')} like Mac OS X) {_WEBKIT} "
        f"Version/{safari} Mobile/15E148 Safari/604.1",
        f"(Linux; Android 10; K) {_BLINK} Chrome/{major}.0.0.0 Mobile Safari/537.36",
    )
]
# Real crawlers' product tokens, so that lists of known crawlers recognise them.
_DECLARED = [
    f"Mozilla/5.0 (compatible; {token}; +https://crawler.example/about)"
    for token in (
        "Googlebot/2.1",
        "bingbot/2.0",
        "AhrefsBot/7.0",
        "YandexBot/3.0",
        "MJ12bot/v1.4.8",
    )
]

_STALE = [
    f"Mozilla/5.0 (Windows NT 6.1; Win64; x64) {_BLINK} Chrome/{version} Safari/537.36"
    for version in ("49.0.2623.112", "58.0.3029.110", "74.0.3729.169", "87.0.4280.88")
]
# As a generator of random agents makes them: any system with any version and build.
_MADE_UP = [
    f"Mozilla/5.0 ({system}) {_BLINK} Chrome/{major}.0.{800 + major * 37 % 99}.0 Safari/537.36"
    for system in ("Windows NT 5.1", "Windows 98", _WINDOWS, _MAC, "X11; Linux i686")
    for major in range(13, 133)
]

AGENTS = (*_DESKTOP, *_PHONE, *_STALE, *_MADE_UP, *_DECLARED)


def desktop_agents(rng: Generator, count: int) -> Ints:
    """Draw desktop browsers, mostly recent ones."""
    return Lottery(zipf(len(_DESKTOP), 1.3)).draw(rng, count)


def phone_agents(rng: Generator, count: int) -> Ints:
    """Draw phone browsers, mostly recent ones."""
    return len(_DESKTOP) + Lottery(zipf(len(_PHONE), 1.3, head=2)).draw(rng, count)


def borrowed_agents(rng: Generator, count: int) -> Ints:
    """Draw the browsers that a bot poses as: one for good, or a list that it rotates."""
    disguises = rng.integers(len(_DESKTOP) + len(_PHONE), size=rng.choice([1, 1, 1, 4, 20]))
    return rng.choice(disguises, count)


def stale_agent(rng: Generator) -> int:
    """Draw a browser that was current years ago, and that none of the site's people use."""
    return AGENTS.index(_STALE[0]) + int(rng.integers(len(_STALE)))


def made_up_agents(rng: Generator, count: int) -> Ints:
    """Draw browsers that were never released."""
    return AGENTS.index(_MADE_UP[0]) + rng.integers(len(_MADE_UP), size=count)


def declared_agent(rng: Generator) -> int:
    """Draw a crawler that says what it is."""
    return len(AGENTS) - 1 - int(rng.integers(len(_DECLARED)))
